#include "apps/dlog/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace modlane::dlog {
namespace {

// Setting up the walks for one target takes about as long as so many giant steps.
constexpr double most_giant_steps_on_curve = 1 << 17;
constexpr double most_giant_steps_modulo_prime = 1 << 15;

// No journal has a table or the giant steps under way, so each must take about this long at most.
constexpr double most_unsaved_seconds = 0.4;
constexpr double probe_seconds = 2e-8;
constexpr double least_table_limit = 1 << 15;  // So walks never get a group too small for them.
constexpr std::size_t most_targets_at_once = 1024;
constexpr std::size_t usual_table_memory = std::size_t{1} << 29;

// Calls are short and every key goes to a table in the host's memory, so a device would only wait.
Plan plan_for_tables(const Engine& engine, const Modulus& p) {
  Plan plan = engine.plan(p);
  if (plan.hardware != Hardware::device) return plan;
  return Engine({.backend = "cpu", .threads = engine.threads()}).plan(p);
}

Integer table_key(const Point& base) { return base ? Integer(2 * base->x + base->y % 2) : -1; }

}  // namespace

Searcher::Searcher(Engine engine, const Group& group, Settings settings)
    : engine_(std::move(engine)),
      settings_(std::move(settings)),
      plan_(plan_for_tables(engine_, Modulus(group.p()))),
      step_seconds_(KeyBlocks::key_seconds(plan_, group) + probe_seconds) {}

// A kept table is made anew only at twice the size, so all of them cost at most twice the last.
double Searcher::table_size(const Problem& problem, std::size_t targets) const {
  const auto kept = tables_.find(table_key(problem.base));
  const bool has_table = kept != tables_.end() && kept->second.table;
  const std::size_t all = std::max(settings_.expected_targets,
                                   targets + (kept != tables_.end() ? kept->second.served : 0));
  double most =
      std::min<std::size_t>(BabySteps::most_steps, settings_.memory.value_or(usual_table_memory) /
                                                       BabySteps::bytes_per_step);
  if (settings_.journal != nullptr)
    most = std::clamp(std::ceil(most_unsaved_seconds / step_seconds_), least_table_limit, most);
  const double wanted =
      std::min(most, BabySteps::best_size(problem.group, all, problem.count.get_d()));
  if (!has_table) return wanted;
  const BabySteps& table = *kept->second.table;
  return table.has_whole_subgroup() || wanted < 2.0 * table.size() ? table.size() : wanted;
}

double Searcher::giant_share(const Problem& problem, std::size_t targets) const {
  return BabySteps::giant_steps(problem.group, table_size(problem, targets),
                                problem.count.get_d()) /
         (problem.group.is_curve() ? most_giant_steps_on_curve : most_giant_steps_modulo_prime);
}

BabySteps& Searcher::table_for(const Problem& problem, std::size_t targets) {
  const auto size = static_cast<std::uint64_t>(table_size(problem, targets));
  Kept& kept = tables_[table_key(problem.base)];
  kept.served += targets;
  if (kept.table && kept.table->size() == size) return *kept.table;
  kept.table.reset();
  std::size_t bytes = size * BabySteps::bytes_per_step;
  for (auto& [key, other] : tables_) {
    if (other.table) bytes += other.table->bytes();
    if (bytes > settings_.memory.value_or(usual_table_memory)) other.table.reset();
  }
  kept.table = std::make_unique<BabySteps>(plan_, problem.group, problem.base, size);
  return *kept.table;
}

// Fetching a target may take a multiplication in GMP, which is worth some steps for each bit.
std::size_t Searcher::targets_at_once(const Problem& problem, const BabySteps& table) const {
  const double steps = BabySteps::giant_steps(problem.group, table.size(), problem.count.get_d()) +
                       bit_length(problem.group.p()) * (problem.group.is_curve() ? 30.0 : 2.0);
  return static_cast<std::size_t>(
      std::clamp<double>(most_unsaved_seconds / (steps * step_seconds_), 1, most_targets_at_once));
}

Search::Search(Searcher& searcher, Problem problem, Targets targets)
    : searcher_(searcher), problem_(std::move(problem)), targets_(std::move(targets)) {
  if (is_anomalous(problem_.group, problem_.order) ||
      searcher.giant_share(problem_, targets_.size) > 1)
    return;
  table_ = &searcher.table_for(problem_, targets_.size);
  const auto window = std::clamp<unsigned>(std::bit_width(targets_.size), 2, 9) - 1;
  comb_.emplace(problem_.group, problem_.base, bit_length(problem_.count), window);
}

// With S tame steps, each target takes odds / S wild ones. The sum is least at S = sqrt(targets
// odds).
double Search::expected_steps(Problem problem, double targets, bool share_walks) {
  if (is_anomalous(problem.group, problem.order)) return 0;
  problem.role = Role::alone;
  return share_walks ? 2 * std::sqrt(targets * problem.meeting_odds())
                     : targets * problem.expected_steps();
}

bool Search::step() {
  if (table_ != nullptr) {
    step_giants();
  } else if (is_anomalous(problem_.group, problem_.order)) {
    const Point target = targets_.fetch(next_, 1)[0];
    targets_.found(next_++,
                   {target ? anomalous_logarithm(problem_.group, *problem_.base, *target) : 0});
  } else {
    step_walks();
  }
  if (giants_ || !walks_.empty() || next_ < targets_.size) return true;
  if (tame_) tame_->forget();
  return false;
}

void Search::step_giants() {
  if (table_->fill()) return;
  if (!giants_) {
    const std::size_t count =
        std::min(searcher_.targets_at_once(problem_, *table_), targets_.size - next_);
    giants_.emplace(*table_, *comb_, targets_.fetch(next_, count), problem_.count.get_ui());
    first_giant_ = std::exchange(next_, next_ + count);
  }
  const auto found = [&](std::size_t i, std::optional<Integer> t) {
    targets_.found(first_giant_ + i, {std::move(t)});
  };
  if (!giants_->step(found)) giants_.reset();
}

void Search::step_walks() {
  if (tame_ && !tame_is_done_) {
    tame_is_done_ = !tame_->step();
    if (tame_is_done_) tame_steps_ = tame_->progress().steps;
    return;
  }
  // A helper has the walks of one search at a time.
  const Team* team = searcher_.settings().team;
  const bool take_turns = team == nullptr || team->helpers() == 0;
  if (walks_.empty() || (take_turns && walks_.size() == 1 && next_ < targets_.size &&
                         targets_.is_second_sign(next_))) {
    return begin_walks();
  }
  CollisionSearch& search = walks_.front().search;
  const std::size_t target = walks_.front().target;
  if (targets_.is_open(target)) {
    if (search.step()) return walks_.splice(walks_.end(), walks_, walks_.begin());
    const std::optional<Integer>& t = search.logarithm();
    const std::uint64_t shared = next_ == targets_.size ? std::exchange(tame_steps_, 0) : 0;
    targets_.found(target, {t, t ? 0 : search.miss_chance(), search.progress().steps + shared});
  }
  search.forget();
  walks_.pop_front();
}

// Version 1 of the checkpoint has no shared walks, and its points count most in their own kind of
// search.
bool Search::has_run_alone(const Problem& problem) const {
  bool has = false;
  if (Journal* journal = searcher_.settings().journal) {
    journal->read(problem.name(), [&](std::string_view /*points*/) { has = true; });
  }
  return has;
}

void Search::begin_walks() {
  if (!admitted_ && !targets_.admit(next_)) {
    ++next_;
    return;
  }
  Problem problem = problem_;
  problem.target = admitted_ ? *std::exchange(admitted_, {}) : targets_.fetch(next_, 1)[0];
  if (!problem.target) return targets_.found(next_++, {Integer(0)});
  const bool shares = targets_.share_walks && !has_run_alone(problem);
  if (shares && !tame_) {
    admitted_ = std::exchange(problem.target, problem.base);
    problem.role = Role::tame;
    problem.tame_steps = std::sqrt((targets_.size - next_) * problem.meeting_odds());
    tame_.emplace(searcher_.engine(), std::move(problem), searcher_.settings());
    return;
  }
  if (shares) {
    problem.role = Role::wild;
    problem.tame_steps = tame_->distinct_steps(true);
  }
  Settings settings = searcher_.settings();
  if (!targets_.may_give_up) settings.miss_chance = 0;
  const bool paired = targets_.is_second_sign(std::min(next_ + 1, targets_.size - 1)) ||
                      targets_.is_second_sign(next_);
  if (paired && settings.memory) *settings.memory /= 2;
  walks_.emplace_back(next_++, searcher_.engine(), std::move(problem), settings,
                      shares ? &*tame_ : nullptr);
}

void Search::save() {
  if (tame_ && !tame_is_done_) tame_->save();
  for (Walks& each : walks_) each.search.save();
}

Progress Search::progress() const {
  if (table_ != nullptr) return {.phase = Progress::Phase::baby_and_giant_steps};
  Progress now{.phase = Progress::Phase::walking};
  if (tame_ && !tame_is_done_) now = tame_->progress();
  if (!walks_.empty()) now = walks_.front().search.progress();
  if (walks_.size() == 2) {
    const Progress other = walks_.back().search.progress();
    now.steps += other.steps;
    now.steps_left += other.steps_left;
    now.points += other.points;
  }
  now.steps += tame_steps_;
  const auto later = static_cast<double>(targets_.size - next_);
  if (!tame_) {
    now.steps_left += expected_steps(problem_, later, targets_.share_walks);
    return now;
  }
  const double tame_steps = std::max(tame_->distinct_steps(true), tame_->progress().expected_steps);
  now.steps_left += later * problem_.meeting_odds() / tame_steps;
  if (tame_is_done_) now.points += tame_->progress().points;
  return now;
}

}  // namespace modlane::dlog
