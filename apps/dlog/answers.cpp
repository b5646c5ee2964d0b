// A record is a line "LEAST STRIDE MISS STEPS". A stride of 0 marks a finished unknown, whose LEAST
// is its logarithm, or -1 if it has none.
#include "apps/dlog/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "apps/dlog/distinguished_points.hpp"
#include "modlane/interrupt.hpp"

namespace modlane::dlog {

Answers::Answers(const CheckedInstance& instance, const std::vector<Target>& targets,
                 const Settings& settings)
    : instance_(instance), journal_(settings.journal) {
  const Point to_low = instance.group().times(-instance.low(), instance.base());
  for (const Target& target : targets) {
    Interrupter::poll();
    add(target, to_low, settings.miss_chance);
  }
}

void Answers::add(const Target& target, const Point& to_low, double miss_chance) {
  Outcome& outcome = targets_.emplace_back();
  Point point;
  try {
    point = instance_.image(target);
  } catch (const Error& error) {
    outcome.failure = error.what();
    ++answered_;
    return;
  }
  const Group& group = instance_.group();
  const std::size_t first = unknowns_.size();
  const unsigned signs = outcome.open = target.either_sign ? 2 : 1;
  for (unsigned sign = 0; sign < signs; ++sign) {
    if (sign == 1) point = group.negate(point);
    unknowns_.push_back({.least = instance_.low(),
                         .rest = group.add(point, to_low),
                         .target = targets_.size() - 1});
    if (signs == 2) unknowns_.back().other_sign = first + 1 - sign;
    if (journal_ == nullptr) continue;
    names_.push_back(fmt::format("answer {} {}", sign, instance_.line(target)));
    resume(first + sign, point, miss_chance);
  }
}

// Of several records, the one that says most counts. A miss counts only if it was unlikely enough.
void Answers::resume(std::size_t unknown, const Point& point, double miss_chance) {
  Unknown& known = unknowns_[unknown];
  std::uint64_t most_steps = 0;
  journal_->read(names_[unknown], [&](std::string_view record) {
    Integer least;
    Integer stride;
    Answer answer;
    std::istringstream numbers{std::string(record)};
    if (!(numbers >> least >> stride >> answer.miss_chance >> answer.steps))
      throw Error("not a record of an answer");
    if (known.answer.k || (stride == 0 ? answer.miss_chance > miss_chance : stride <= known.stride))
      return;
    most_steps = std::max(most_steps, answer.steps);
    if (stride == 0 && least < 0) {
      known.finished = true;
      known.answer.miss_chance = answer.miss_chance;
      return;
    }
    const Group& group = instance_.group();
    known.rest = group.add(point, group.times(-least, instance_.base()));
    known.least = least;
    known.stride = std::max(stride, Integer(1));
    if (stride != 0) return;
    if (known.rest) throw Error("the journal has a wrong logarithm");
    known.finished = true;
    known.answer = {least};
  });
  count_steps(unknown, most_steps);
  if (known.finished) close(unknown);
}

const Answer& Answers::answer(std::size_t target) const {
  if (!finished(target)) throw Error("the solver has not finished");
  if (!targets_[target].failure.empty()) throw Error(targets_[target].failure);
  return targets_[target].answer;
}

void Answers::count_steps(std::size_t unknown, std::uint64_t steps) {
  add_steps(unknowns_[unknown].answer.steps, steps);
  add_steps(steps_, steps);
}

void Answers::narrow(std::size_t unknown, const Integer& t, const Integer& radix, Point rest) {
  Unknown& known = unknowns_[unknown];
  known.least += t * known.stride;
  known.stride *= radix;
  known.rest = std::move(rest);
  note_change(unknown);
}

void Answers::finish(std::size_t unknown, const std::optional<Integer>& k, double miss_chance) {
  const std::optional<Interval>& interval = instance_.given().interval;
  if (k && (!interval || *k <= interval->high)) unknowns_[unknown].answer.k = k;
  unknowns_[unknown].answer.miss_chance = miss_chance;
  close(unknown);
  note_change(unknown);
}

void Answers::fail(std::size_t unknown, const std::string& cause) {
  save();  // It must not pass for an answer.
  targets_[unknowns_[unknown].target].failure = cause;
  close(unknown);
}

void Answers::close(std::size_t unknown) {
  unknowns_[unknown].finished = true;
  const auto& [k, miss_chance, steps] = unknowns_[unknown].answer;
  Outcome& outcome = targets_[unknowns_[unknown].target];
  Answer& answer = outcome.answer;
  if (k && (!answer.k || *k < *answer.k)) answer.k = k;
  answer.miss_chance = answer.k ? 0 : std::max(answer.miss_chance, miss_chance);
  add_steps(answer.steps, steps);
  if (--outcome.open == 0) ++answered_;
}

void Answers::note_change(std::size_t unknown) {
  if (journal_ != nullptr) changed_.push_back(unknown);
}

void Answers::save() {
  std::ranges::sort(changed_);
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());
  for (const std::size_t unknown : std::exchange(changed_, {})) {
    const Unknown& known = unknowns_[unknown];
    const auto& [k, miss_chance, steps] = known.answer;
    journal_->add(
        names_[unknown],
        fmt::format("{} {} {} {}", (known.finished ? k.value_or(-1) : known.least).get_str(),
                    known.finished ? "0" : known.stride.get_str(), miss_chance, steps));
  }
  save_due_ = Clock::now() + std::chrono::seconds(1);
}

void Answers::save_if_due() {
  if (!changed_.empty() && Clock::now() >= save_due_) save();
}

}  // namespace modlane::dlog
