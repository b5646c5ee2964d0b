#include "apps/dlog/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modlane/support/duration.hpp"

namespace modlane::dlog {
namespace {

using Phase = Progress::Phase;

// Work that is expected to take longer gets an estimate.
constexpr double long_seconds = 3600;
constexpr double seconds_worth_advice = 10;
// Past this, any prime that is left in n takes over 10^12 steps.
constexpr unsigned long_factor_digits = 25;

double percent_done(const Progress& now) {
  return now.steps == 0 || now.expected_steps == 0 ? 0 : 100 * (now.steps / now.expected_steps);
}

std::string activity(const Progress& now) {
  if (now.phase == Phase::factoring) {
    return fmt::format("factoring n, past {} digits", now.factor_digits);
  }
  if (now.phase == Phase::baby_and_giant_steps) return "taking baby and giant steps";
  if (now.phase == Phase::replaying) return "replaying two walks that met";
  if (now.steps_per_second == 0) return "starting the walks";
  return fmt::format("{:.3g} steps/s, {:.3g}% of the expected work, about {} left",
                     now.steps_per_second, percent_done(now),
                     spell_duration(now.steps_left / now.steps_per_second));
}

std::string status_line(const Progress& now) {
  if (now.finding_order) return "finding the order: " + activity(now);
  if (now.targets < 2) return activity(now);
  return fmt::format("{} of {} targets: {}", now.answered, now.targets, activity(now));
}

// The estimate is empty unless the work is known to be long.
std::string estimate(const Progress& now) {
  if (now.factor_digits >= long_factor_digits) {
    return fmt::format(
        "n has a part with no prime of up to {} digits, so expect over 1e+{} steps; factoring goes "
        "on",
        now.factor_digits, now.factor_digits / 2);
  }
  const char* advice = "";
  if (now.finding_order)
    advice = "; giving n saves that, and PARI's ellcard or znorder computes it";
  if (now.index_calculus_wins) {
    advice =
        "; modlane has no index calculus, which would be faster here, as in PARI's znlog or "
        "CADO-NFS";
  }
  const double seconds = *advice != 0 ? seconds_worth_advice : long_seconds;
  if (now.steps_per_second == 0 || now.steps_left < seconds * now.steps_per_second) return {};
  return fmt::format("expect about {:.2g} steps{}, an estimated {} at {:.2g} steps a second{}",
                     now.steps_left, now.finding_order ? " to find the order" : "",
                     spell_duration(now.steps_left / now.steps_per_second), now.steps_per_second,
                     advice);
}

}  // namespace

std::string work_done(const Progress& progress) {
  if (progress.phase == Phase::factoring || progress.phase == Phase::baby_and_giant_steps) {
    return "while " + activity(progress);
  }
  return fmt::format("after {} steps, {:.3g}% of the expected work{}", progress.steps,
                     percent_done(progress), progress.finding_order ? " of finding the order" : "");
}

void Reporter::update(const Progress& now) {
  const std::pair task(std::min(now.phase, Phase::walking), now.finding_order);
  if (messages_.estimate && estimated_ != task) {
    if (const std::string text = estimate(now); !text.empty()) {
      estimated_ = task;
      messages_.estimate(text);
    }
  }
  if (messages_.status && std::chrono::steady_clock::now() >= next_status_) {
    messages_.status(status_line(now));
    next_status_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  }
}

}  // namespace modlane::dlog
