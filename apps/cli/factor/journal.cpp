#include "factor/journal.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace modlane::cli {
namespace {

using Partial = Factorizer::Partial;
using Cofactor = Factorizer::Cofactor;

constexpr std::size_t part_bytes = std::size_t{4} << 20;
constexpr std::string_view open_mark = "open ";

void write(std::ostream& out, const Power& each) {
  out << ' ' << each.base << ' ' << each.exponent;
}
void read(std::istream& in, Power& each) { in >> each.base >> each.exponent; }

void write(std::ostream& out, const Cofactor& each) {
  write(out, each.power);
  out << ' ' << each.level << ' ' << each.curves << ' ' << each.sigma;
}
void read(std::istream& in, Cofactor& each) {
  read(in, each.power);
  in >> each.level >> each.curves >> each.sigma;
}

template <class T>
void write(std::ostream& out, const std::vector<T>& list) {
  out << ' ' << list.size();
  for (const T& each : list) write(out, each);
}
template <class T>
void read(std::istream& in, std::vector<T>& list) {
  std::size_t count = 0;
  for (in >> count; in && count != 0; --count) read(in, list.emplace_back());
}

[[noreturn]] void damaged(const Checkpoint& file, std::string_view how = "is damaged") {
  throw Error(fmt::format("the checkpoint {} {}; remove it to start afresh", file.name(), how));
}

}  // namespace

Journal::Journal(const std::string& path, const Effort& effort)
    : path_(path),
      job_(fmt::format("factor 1 effort {} seconds {}", effort.digits, effort.seconds)),
      file_(path, job_) {
  if (!file_.found()) return;
  std::istringstream state(*file_.found());
  if (!(state >> parts_) || state.get() != '\n') damaged(file_);
  for (std::string line; std::getline(state, line);) {
    if (!line.starts_with(open_mark)) {
      record(line);
      continue;
    }
    std::istringstream in(line.substr(open_mark.size()));
    Partial& partial = open_.emplace_back();
    in >> partial.known.n >> partial.seconds;
    read(in, partial.known.primes);
    read(in, partial.known.composites);
    read(in, partial.open);
    if (!in) damaged(file_);
  }
  load_next();
}

Checkpoint Journal::part(std::size_t index) const {
  return {fmt::format("{}.{}", path_, index), fmt::format("{} part {}", job_, index)};
}

void Journal::load_next() {
  for (; replay_.empty() && loaded_ <= parts_; ++loaded_) {
    const std::optional<std::string> text = loaded_ < parts_ ? part(loaded_ + 1).found() : lines_;
    if (!text) damaged(file_, fmt::format("lacks its part .{}", loaded_ + 1));
    std::istringstream lines(*text);
    for (std::string line; std::getline(lines, line);) replay_.push_back(std::move(line));
  }
}

std::variant<std::string, Partial> Journal::recall(const Integer& n) {
  if (replay_.empty()) {
    if (open_.front().known.n != n) refuse_input();
    Partial partial = std::move(open_.front());
    open_.pop_front();
    return partial;
  }
  if (!replay_.front().starts_with(n.get_str() + ":")) refuse_input();
  std::string line = std::move(replay_.front());
  replay_.pop_front();
  load_next();
  return line;
}

void Journal::refuse_input() const {
  throw Error(file_.name() +
              " is a checkpoint of another job, with other numbers; name another file");
}

void Journal::start_part() {
  try {
    part(parts_ + 1).save(lines_);
  } catch (const std::runtime_error&) {
    return;  // The name is taken or the disk is full, so the lines stay in the main file.
  }
  ++parts_;
  lines_.clear();
}

std::string Journal::state(const Factorizer& factorizer) {
  if (lines_.size() >= part_bytes) start_part();
  const Clock::time_point start = Clock::now();
  std::ostringstream out;
  out << parts_ << '\n' << lines_;
  for (const Partial& each : factorizer.snapshot()) {
    out << open_mark << each.known.n << ' ' << each.seconds;
    write(out, each.known.primes);
    write(out, each.known.composites);
    write(out, each.open);
    out << '\n';
  }
  next_ = start + 50 * (Clock::now() - start);
  return std::move(out).str();
}

std::string Journal::try_save(const Factorizer& factorizer) {
  return replaying() ? "" : file_.try_save(state(factorizer));
}

void Journal::save(const Factorizer& factorizer) {
  if (!replaying()) file_.save(state(factorizer));
}

void Journal::remove() const {
  file_.remove();
  for (std::size_t index = 1; index <= parts_; ++index) part(index).remove();
}

}  // namespace modlane::cli
