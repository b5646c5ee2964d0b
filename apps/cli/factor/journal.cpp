#include "factor/journal.hpp"

#include <fmt/format.h>

#include <iterator>
#include <sstream>
#include <utility>

#include "factor/state.hpp"

namespace modlane::cli {
namespace {

using Partial = Factorizer::Partial;

constexpr std::size_t part_bytes = std::size_t{4} << 20;

[[noreturn]] void damaged(const Checkpoint& file, std::string_view how = "is damaged") {
  throw Error(fmt::format("the checkpoint {} {}; remove it to start afresh", file.name(), how));
}

}  // namespace

Journal::Journal(const std::string& path, const Effort& effort)
    : path_(path),
      job_(fmt::format("factor 1 effort {} seconds {}", effort.digits, effort.seconds)),
      file_(path, job_) {
  if (!file_.found()) return;
  std::optional<SavedFactoring> saved = decode_factoring(*file_.found());
  if (!saved) damaged(file_);
  parts_ = saved->parts;
  lines_ = std::move(saved->lines);
  open_.assign(std::move_iterator(saved->open.begin()), std::move_iterator(saved->open.end()));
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
  std::string text = encode({parts_, lines_, factorizer.snapshot()});
  next_ = start + 50 * (Clock::now() - start);
  return text;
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
