// Small logarithms are tried first, as they need no order. Then the solver finds the order, and
// takes its targets through the stages of Pohlig-Hellman, together where they have the same search.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "apps/dlog/answers.hpp"
#include "apps/dlog/progress.hpp"
#include "apps/dlog/stages.hpp"
#include "modlane/interrupt.hpp"

namespace modlane::dlog {
namespace {

constexpr std::size_t most_small_bits = 32;
constexpr std::size_t word_bits = 64;
// An interval is searched whole, without the order, if it takes this share of the most giant steps.
constexpr double whole_interval_share = 0.5;
// Two targets gain nothing from tame walks of their own.
constexpr std::size_t fewest_targets_to_share = 3;

// L_p[1/3, 1.923], the cost of the number field sieve.
double index_calculus_steps(const Integer& p) {
  const double log_p = bit_length(p) * std::numbers::ln2;
  return std::exp(1.923 * std::cbrt(log_p * std::log(log_p) * std::log(log_p)));
}

}  // namespace

class Solver::State {
 public:
  State(Engine engine, Instance instance, Settings settings)
      : instance_(std::move(instance)), searcher_(std::move(engine), group(), std::move(settings)) {
    const Settings& given = searcher_.settings();
    if (given.memory && *given.memory < least_memory)
      throw Error("the memory must be at least 1 MiB");
    const bool is_chance = given.miss_chance > 0 && given.miss_chance < 1;
    if (!is_chance) throw Error("the chance of a miss must be between 0 and 1");
  }

  [[nodiscard]] const Answers& answers() const { return *answers_; }

  void retarget(const std::vector<Target>& targets) {
    Answers fresh(instance_, targets, searcher_.settings());
    search_.reset();
    answers_.emplace(std::move(fresh));
    tried_small_ = false;
    small_count_ = 0;
    expected_steps_ = 0;
  }

  // A call of the engine that an Interrupter ended would take the walks with it.
  bool step() {
    if (!search_ && answers_->answered() == answers_->targets()) return false;
    Interrupter::poll();
    const Interrupter unbroken([] {});
    if (search_) {
      if (!search_->step()) search_.reset();
    } else if (!std::exchange(tried_small_, true)) {
      begin_small_search();
    } else if (!stages_) {
      find_order();
    } else {
      begin_stage();
    }
    const bool more = search_ || answers_->answered() != answers_->targets();
    more ? answers_->save_if_due() : answers_->save();
    return more;
  }

  bool run(const Messages& messages) {
    const std::function<bool()>& interrupted = searcher_.settings().interrupted;
    Reporter reporter(messages);
    try {
      while (!(interrupted && interrupted())) {
        if (!step()) return true;
        reporter.update(progress());
      }
    } catch (...) {
      save();
      throw;
    }
    save();
    return !search_ && answers_->answered() == answers_->targets();
  }

  void save() {
    const Interrupter unbroken([] {});
    answers_->save();
    if (search_) search_->save();
    if (finder_) finder_->save();
  }

  [[nodiscard]] Progress progress() const {
    const bool ordering = finder_ && !stages_ && !search_;
    Progress now = search_ ? search_->progress() : Progress{.phase = Progress::Phase::walking};
    if (ordering) now = finder_->progress();
    now.targets = answers_->targets();
    now.answered = answers_->answered();
    if (ordering) return now;
    now.steps += answers_->steps();
    now.expected_steps = expected_steps_;
    if (now.answered != now.targets) now.steps_left += later_steps_;
    now.index_calculus_wins =
        !group().is_curve() && now.steps_left > index_calculus_steps(group().p());
    return now;
  }

 private:
  [[nodiscard]] const Group& group() const { return instance_.group(); }
  [[nodiscard]] const std::optional<Interval>& interval() const {
    return instance_.given().interval;
  }
  [[nodiscard]] const Unknown& unknown(std::size_t i) const { return answers_->unknowns()[i]; }

  [[nodiscard]] std::vector<std::size_t> open_unknowns(
      const std::function<bool(const Unknown&)>& wanted) const {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < answers_->unknowns().size(); ++i) {
      if (!unknown(i).finished && wanted(unknown(i))) chosen.push_back(i);
    }
    return chosen;
  }

  // The search is of the chosen unknowns' rests, times the cofactor.
  void begin_search(Problem problem, const Integer& cofactor,
                    std::function<void(std::size_t, const Answer&)> take) {
    const auto fetch = [this, cofactor](std::size_t first, std::size_t count) {
      std::vector<Point> rests;
      rests.reserve(count);
      for (std::size_t i = first; i < first + count; ++i) rests.push_back(unknown(chosen_[i]).rest);
      return group().times(searcher_.engine(), cofactor, std::move(rests));
    };
    const auto found = [this, take = std::move(take)](std::size_t i, const Answer& answer) {
      if (unknown(chosen_[i]).finished) return;
      answers_->count_steps(chosen_[i], answer.steps);
      take(chosen_[i], answer);
      // The search drops its points next.
      if (answer.steps != 0) answers_->save();
    };
    const auto is_open = [this](std::size_t i) { return !unknown(chosen_[i]).finished; };
    const auto pairs = [this](std::size_t i) {
      return i != 0 && unknown(chosen_[i]).other_sign == chosen_[i - 1];
    };
    search_.emplace(searcher_, std::move(problem),
                    Search::Targets{.size = chosen_.size(),
                                    .fetch = fetch,
                                    .found = found,
                                    .admit = [this](std::size_t i) { return admit(chosen_[i]); },
                                    .is_open = is_open,
                                    .is_second_sign = pairs,
                                    .share_walks = shares_walks()});
  }

  [[nodiscard]] bool shares_walks() const { return answers_->targets() >= fewest_targets_to_share; }

  // The range has about the square root of the candidates, so it takes their fourth root in steps.
  // An order of one word is factored in no time, and may well be smooth.
  void begin_small_search() {
    chosen_ = open_unknowns([](const Unknown& known) { return known.stride == 1; });
    const Integer& n = instance_.given().n;
    Problem problem{group(), instance_.base(), {}, 0, n != 0 ? n : group().p()};
    bool whole = false;
    if (interval()) {
      const Integer width = interval()->high - interval()->low + 1;
      if (n == 0 || width < n) problem.count = width;
      whole = (n == 0 || bit_length(n) > word_bits) && bit_length(width) <= word_bits &&
              searcher_.giant_share(problem, chosen_.size()) <= whole_interval_share;
    }
    if (!whole) {
      if (bit_length(problem.count) <= most_small_bits) return;
      problem.count = Integer(1) << std::min(most_small_bits, bit_length(problem.count) / 2);
      while (searcher_.giant_share(problem, chosen_.size()) > 1) problem.count /= 2;
    }
    small_count_ = problem.count;
    if (chosen_.empty()) return;
    begin_search(std::move(problem), 1, [this, whole](std::size_t i, const Answer& answer) {
      if (answer.k) return answers_->finish(i, unknown(i).least + *answer.k);
      if (whole) answers_->finish(i, {});
    });
  }

  void find_order() {
    if (!finder_) {
      finish_other_signs();
      if (answers_->answered() == answers_->targets()) return;
      finder_.emplace(searcher_, instance_);
    }
    if (finder_->step()) return;
    stages_.emplace(instance_, *finder_);
    expected_steps_ = 0;
  }

  // Finishes the unknowns that need no more search.
  void finish_plain_cases() {
    finish_other_signs();
    for (const std::size_t i : open_unknowns([](const Unknown& /*known*/) { return true; })) {
      const Unknown& known = unknown(i);
      if (known.finished) continue;
      if (!known.rest) {
        finish(i, known.least);
      } else if (known.stride == finder_->order() ||
                 (interval() && known.least > interval()->high)) {
        finish(i, {});
      } else if (finder_->order() == 0 && !interval()) {
        fail(i, fmt::format(
                    "n is missing, and is searched for only in fields of up to {} bits; give an "
                    "interval, or give n as PARI's ellcard or Sage's order() computes it",
                    max_hasse_bits));
      }
    }
  }

  void begin_stage() {
    finish_plain_cases();
    // Without an interval, the first sign's logarithm gives the second's.
    std::optional<Stage> stage;
    chosen_ = open_unknowns([&](const Unknown& known) {
      if (!interval() && known.other_sign && &unknown(*known.other_sign) < &known) return false;
      if (!stage) stage = stages_->next(known.least, known.stride);
      return known.stride == stage->stride && stages_->next(known.least, known.stride) == *stage;
    });
    if (!stage) return;
    if (stage->count == 0) {
      finder_->factor_further();
      return stages_.reset();
    }
    if (bit_length(stage->count) > Stages::most_count_bits) {
      for (const std::size_t i : chosen_) {
        fail(i, fmt::format(
                    "out of reach: this would take over 2^{} steps{}",
                    bit_length(stage->count) / 2 - 1,
                    group().is_curve()
                        ? ""
                        : ", and modlane has no index calculus; give an interval if you know one"));
      }
      return;
    }
    Problem problem{group(), {}, {}, stage->order, stage->count};
    const Point base = group().times(stage->stride, instance_.base());
    const Integer cofactor =
        stage->last ? 1 : Integer(finder_->order() / stage->stride / stage->count);
    problem.base = group().times(cofactor, base);
    // Walks would find some logarithm, which is the least only if the order is beyond the count.
    if (problem.order == 0 && searcher_.giant_share(problem, chosen_.size()) > 1 &&
        finder_->look_for_order(stage->stride, stage->count)) {
      return stages_.reset();
    }

    if (expected_steps_ == 0)
      expected_steps_ = stages_->expected_steps(1, answers_->targets(), shares_walks());
    const bool long_one = bit_length(stage->count) > most_small_bits && !stage->last;
    later_steps_ = long_one ? stages_->expected_steps(stage->stride * stage->count, chosen_.size(),
                                                      shares_walks())
                            : 0;
    begin_search(std::move(problem), cofactor,
                 [this, base, stage](std::size_t i, const Answer& answer) {
                   const Unknown& known = unknown(i);
                   if (!answer.k) return finish(i, {}, answer.miss_chance);
                   if (stage->last) return finish(i, known.least + *answer.k * known.stride);
                   answers_->narrow(i, *answer.k, stage->count,
                                    group().add(known.rest, group().times(-*answer.k, base)));
                   if (!known.rest) finish(i, known.least);
                 });
  }

  // So no walks look for a logarithm that does not exist.
  bool admit(std::size_t i) {
    const Unknown& known = unknown(i);
    if (known.finished) return false;
    const Integer order = finder_->order() / known.stride;
    if (order == 0 ||
        in_subgroup(group(), group().times(known.stride, instance_.base()), known.rest, order))
      return true;
    finish(i, {});
    return false;
  }

  void fail(std::size_t i, const std::string& cause) {
    for (const std::size_t each : {i, unknown(i).other_sign.value_or(i)}) {
      if (!unknown(each).finished) answers_->fail(each, cause);
    }
  }

  void finish(std::size_t i, const std::optional<Integer>& k, double miss_chance = 0) {
    answers_->finish(i, k, miss_chance);
    finish_other_sign(i);
  }

  // If k is a logarithm of one sign, -k is one of the other. And if k is small, the other sign has
  // none that is smaller, or that would have been found.
  void finish_other_sign(std::size_t i) {
    const Unknown& known = unknown(i);
    if (!known.finished || !known.other_sign || unknown(*known.other_sign).finished) return;
    const std::optional<Integer>& k = known.answer.k;
    const Integer low = instance_.low();
    if (k && stages_ && finder_->order() != 0) {
      answers_->finish(*known.other_sign, Integer(low + mod(-*k - low, finder_->order())));
    } else if (k ? *k - low < small_count_ : !interval()) {
      answers_->finish(*known.other_sign, {});
    }
  }

  void finish_other_signs() {
    for (std::size_t i = 0; i < answers_->unknowns().size(); ++i) finish_other_sign(i);
  }

  CheckedInstance instance_;
  Searcher searcher_;
  std::optional<Answers> answers_;
  bool tried_small_ = false;
  Integer small_count_;

  std::optional<OrderFinder> finder_;
  std::optional<Stages> stages_;  // While the finder has no work.

  std::vector<std::size_t> chosen_;  // The unknowns of the search.
  std::optional<Search> search_;
  double expected_steps_ = 0;
  double later_steps_ = 0;  // The mean of the searches after this one.
};

Solver::Solver(const Engine& engine, Instance instance, Settings settings) {
  const Target target{instance.target};
  state_ = std::make_unique<State>(engine, std::move(instance), std::move(settings));
  state_->retarget({target});
  if (finished(0)) std::ignore = answer();  // It throws if the target is bad.
}

Solver::Solver(const Engine& engine, Instance instance, const std::vector<Target>& targets,
               Settings settings)
    : state_(std::make_unique<State>(engine, std::move(instance), std::move(settings))) {
  state_->retarget(targets);
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

void Solver::retarget(const std::vector<Target>& targets) { state_->retarget(targets); }
bool Solver::run(const Messages& messages) { return state_->run(messages); }
bool Solver::step() { return state_->step(); }
void Solver::save() { state_->save(); }
Progress Solver::progress() const { return state_->progress(); }
bool Solver::finished(std::size_t target) const { return state_->answers().finished(target); }
const Answer& Solver::answer(std::size_t target) const { return state_->answers().answer(target); }

ItemResults<Answer> Solver::answers() const {
  std::vector<Answer> all(state_->answers().targets());
  std::map<std::size_t, std::string> failures;
  for (std::size_t i = 0; i < all.size(); ++i) {
    try {
      all[i] = answer(i);
    } catch (const Error& error) {
      failures[i] = error.what();
    }
  }
  return {std::move(all), std::move(failures)};
}

Answer solve(const Engine& engine, Instance instance, Settings settings) {
  Solver solver(engine, std::move(instance), std::move(settings));
  while (solver.step()) {
  }
  return solver.answer();
}

ItemResults<Answer> solve_all(const Engine& engine, Instance instance,
                              const std::vector<Target>& targets, Settings settings) {
  Solver solver(engine, std::move(instance), targets, std::move(settings));
  while (solver.step()) {
  }
  return solver.answers();
}

}  // namespace modlane::dlog
