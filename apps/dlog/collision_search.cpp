#include "apps/dlog/collision_search.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <sstream>
#include <utility>

namespace modlane::dlog {
namespace {

// A replay takes about a mean distance between points. With this many bits that is under a second.
constexpr double most_chosen_dp_bits = 18;
constexpr unsigned most_dp_bits = 56;

// With fewer walks, each goes too far, and those of an interval stray from their ranges.
constexpr double fewest_walks = 256;
constexpr double fewest_steps_for_a_team = 1 << 20;
constexpr std::uint64_t replayed_at_once = 1 << 12;

// Walks are saved at least this often, unless that would take over a twentieth of the time.
constexpr double most_seconds_between_saves = 30;
constexpr int work_per_save = 20;

// The table takes memory only as it fills. A GPU's millions of walks need more frequent points.
std::size_t default_memory(const Engine& engine, const Problem& problem) {
  constexpr std::size_t usual = std::size_t{1} << 30;
  constexpr std::size_t points = usual / sizeof(DistinguishedPoint);
  const Plan plan =
      engine.plan(Modulus(problem.group.p()), BatchSize::work(problem, points * lag_share));
  if (plan.hardware != Hardware::device) return usual;
  return std::max<std::size_t>(usual, ::sysconf(_SC_PHYS_PAGES) / 8 * ::sysconf(_SC_PAGESIZE));
}

// A table has room to grow in, which the tame role's leaves to the wild role's.
std::size_t table_memory(const Engine& engine, const Problem& problem, const Settings& settings) {
  const std::size_t all = settings.memory ? *settings.memory : default_memory(engine, problem);
  return problem.role == Role::wild ? all / 3 : all;
}

}  // namespace

CollisionSearch::CollisionSearch(const Engine& engine, Problem problem, const Settings& settings,
                                 CollisionSearch* tame)
    : settings_(settings),
      tame_(tame),
      iteration_(std::move(problem), tame != nullptr ? &tame->iteration_ : nullptr),
      name_(iteration_.problem().name()),
      processes_(settings.team != nullptr &&
                         iteration_.problem().expected_steps() >= fewest_steps_for_a_team
                     ? 1 + settings.team->helpers()
                     : 1),
      table_(table_memory(engine, iteration_.problem(), settings)) {
  if (settings.journal != nullptr) {
    settings.journal->read(name_, [&](std::string_view bytes) { take(WorkReport::read(bytes)); });
  }
  // A search that goes on must not start the walks that it has had.
  if (settings_.seed) *settings_.seed += steps_;
  workers_.emplace(engine, iteration_, most_walks(least_dp_bits()), settings_.seed,
                   tame != nullptr ? tame->formula_ : formula_,
                   processes_ > 1 ? settings.team : nullptr);
  const double lag = iteration_.problem().steps_to_collision() * lag_share / processes_;
  const double affordable = std::log2(lag / workers_->own().walks());
  request_.dp_bits = static_cast<unsigned>(
      std::max<double>(least_dp_bits(), std::min(affordable, most_chosen_dp_bits)));
  request_.most_walks = most_walks(request_.dp_bits);
  request_.most_steps = iteration_.problem().expected_steps() * lag_share / processes_;
  if (settings.journal == nullptr) return;
  resume_walks();
  resume_replays();
}

// Points must cost little beside the steps, and fit in memory for 19 searches in 20. Longer
// searches go on with more distinguishing bits.
unsigned CollisionSearch::least_dp_bits() const {
  const double for_memory =
      std::ceil(std::log2(2 * problem().expected_steps() / table_.capacity()));
  // Elsewhere a step is cheaper, or one search has the points of many.
  const double dearness = problem().group.is_curve() && problem().role == Role::alone ? 5 : 3;
  const double for_speed =
      std::min(std::log2(problem().steps_to_collision()) / 2 - dearness, most_chosen_dp_bits);
  const double for_tame = tame_ != nullptr ? tame_->request_.dp_bits : 0;
  return static_cast<unsigned>(
      std::clamp<double>(std::max({for_memory, for_speed, for_tame}), 2, most_dp_bits));
}

double CollisionSearch::most_walks(unsigned dp_bits) const {
  const double all = problem().expected_steps() * lag_share / std::exp2(dp_bits);
  return std::max(fewest_walks, all / processes_);
}

bool CollisionSearch::step() {
  if (problem().role == Role::tame && distinct_steps(true) >= problem().tame_steps) {
    save_points();
    drop_walks();
    workers_.reset();
    return false;
  }
  collisions_.empty() || processes_ > 1 ? run_walks() : replay_collision();
  if (logarithm_ || (collisions_.empty() && miss_chance() <= settings_.miss_chance)) return false;
  if (Clock::now() >= points_due_) save_points();
  if (Clock::now() >= walks_due_) save();
  return true;
}

void CollisionSearch::run_walks() {
  const Clock::time_point before = Clock::now();
  const std::uint64_t steps_before = steps_;
  const bool shared = processes_ > 1;
  request_.dp_bits = std::clamp(table_.least_dp_bits(), request_.dp_bits, most_dp_bits);
  // Processes meet less often as the search goes on, so little time goes to waiting or overshoot.
  request_.seconds = shared ? std::min(seconds_ / 32, 1.0) : 0;
  workers_->post(request_);
  walks_moved_ = true;
  std::vector<WorkReport> reports;
  if (collisions_.empty()) {
    reports.push_back(workers_->own().work(request_, settings_.interrupted));
  } else {
    // The helpers walk on: among billions of points some keys match by chance.
    const auto end = before + std::chrono::duration<double>(request_.seconds);
    do replay_collision();
    while (!logarithm_ && !collisions_.empty() && Clock::now() < end &&
           !(settings_.interrupted && settings_.interrupted()));
  }
  for (WorkReport& report : workers_->collect()) reports.push_back(std::move(report));
  request_.retired.clear();
  for (const WorkReport& report : reports) {
    take(report);
    if (settings_.journal == nullptr) continue;
    unsaved_.steps += report.steps;
    unsaved_.points.insert(unsaved_.points.end(), report.points.begin(), report.points.end());
  }

  const double seconds = std::chrono::duration<double>(Clock::now() - before).count();
  const double kept = std::exp(-seconds / 10);
  // The first call also starts the walks, and says little of their speed.
  if (std::exchange(seconds_, seconds_ + seconds) == 0) return;
  recent_seconds_ = recent_seconds_ * kept + seconds;
  recent_steps_ = recent_steps_ * kept + static_cast<double>(steps_ - steps_before);
}

void CollisionSearch::take(const WorkReport& report) {
  add_steps(steps_, report.steps);
  constexpr std::size_t ahead = 8;
  for (std::size_t i = 0; i < report.points.size(); ++i) {
    if (i + ahead < report.points.size()) table_.prefetch(report.points[i + ahead]);
    const DistinguishedPoint& point = report.points[i];
    if (const std::optional<DistinguishedPoint> known = table_.insert(point)) {
      collide(*known, point, false);
      continue;
    }
    ++counts_[iteration_.tame(point.seed()) ? 1 : 0][point.zero_bits()];
    if (tame_ == nullptr) continue;
    if (const auto known = tame_->table_.find(point)) collide(*known, point, true);
  }
}

// A walk meets its own point in a cycle. Two walks that have met go on to share every point.
void CollisionSearch::collide(const DistinguishedPoint& known, const DistinguishedPoint& point,
                              bool shared) {
  const std::uint64_t a = known.seed();
  const std::uint64_t b = point.seed();
  if ((a == b && !shared) || !met_.insert(std::minmax(a, b)).second) return;
  request_.retired.push_back(b);
  const Coefficients one = shared ? iteration_.tame_start(a) : iteration_.start(a);
  const Coefficients other = iteration_.start(b);
  // Two walks give nothing unless they differ in their multiples of the target.
  const bool alike = one.b == other.b && (one.b == 0 || !problem().group.is_curve());
  if (problem().role == Role::tame || alike) return;
  collisions_.push_back({{known, point}, {{{iteration_, one}, {iteration_, other}}}});
}

// The newest collision comes first, as those from a journal may already have given no logarithm.
void CollisionSearch::replay_collision() {
  auto& [points, replays] = collisions_.back();
  replays_moved_ = true;
  if (!replays[0].advance_to(points[0], replayed_at_once)) return;
  if (!replays[1].advance_to(points[1], replayed_at_once)) return;
  Coefficients other = replays[1].coefficients();
  if (replays[0].point() != replays[1].point()) other = {-other.a, -other.b};
  logarithm_ = iteration_.solve(replays[0].coefficients(), other);
  collisions_.pop_back();
}

// A journal has two copies of the walks. A save fills one and then drops the other, so a kill
// leaves every walk in at least one.
std::string CollisionSearch::walks_name(unsigned copy) const {
  return fmt::format("walks {} {}", copy, name_);
}

void CollisionSearch::resume_walks() {
  SavedWalks saved(problem().group);
  for (const unsigned copy : {1, 0}) {
    settings_.journal->read(walks_name(copy), [&](std::string_view bytes) {
      saved.add(bytes);
      next_copy_ = 1 - copy;
    });
  }
  saved.keep_latest();
  workers_->resume(saved);
}

// A record is a line "KEY ORIGIN AGE A B": a replay's goal, and how far it has come.
void CollisionSearch::resume_replays() {
  settings_.journal->read("replays " + name_, [&](std::string_view bytes) {
    DistinguishedPoint goal;
    std::uint64_t age = 0;
    Coefficients at;
    std::istringstream line{std::string(bytes)};
    if (!(line >> goal.key >> goal.origin >> age >> at.a >> at.b))
      throw Error("not a record of a replay");
    for (auto& [points, replays] : collisions_) {
      for (const int i : {0, 1}) {
        const bool same = points.at(i).key == goal.key && points.at(i).seed() == goal.seed();
        if (same && age > replays.at(i).age()) replays.at(i) = {iteration_, at, age};
      }
    }
  });
}

void CollisionSearch::save_points() {
  if (unsaved_.steps == 0) return;
  settings_.journal->add(name_, std::exchange(unsaved_, {}).bytes());
  points_due_ = Clock::now() + std::chrono::seconds(1);
}

void CollisionSearch::save_walks() {
  Journal& journal = *settings_.journal;
  // Nothing has the third name, so this only asks whether the journal can drop.
  if (!workers_ || !journal.drop(walks_name(2))) return;
  const auto add = [&](std::string_view bytes) { journal.add(walks_name(next_copy_), bytes); };
  if (!workers_->save(add)) return;
  next_copy_ = 1 - next_copy_;
  journal.drop(walks_name(next_copy_));
}

// The points come first, as a saved walk does not pass its earlier points again.
void CollisionSearch::save() {
  if (settings_.journal == nullptr) return;
  const Clock::time_point before = Clock::now();
  save_points();
  if (std::exchange(replays_moved_, false) && !collisions_.empty()) {
    const auto& [points, replays] = collisions_.back();
    for (const int i : {0, 1}) {
      const auto& [a, b] = replays.at(i).coefficients();
      settings_.journal->add("replays " + name_,
                             fmt::format("{} {} {} {} {}", points.at(i).key, points.at(i).origin,
                                         replays.at(i).age(), a.get_str(), b.get_str()));
    }
  }
  if (std::exchange(walks_moved_, false)) save_walks();
  const std::chrono::duration<double> wait(std::clamp(seconds_, 1.0, most_seconds_between_saves));
  walks_due_ = Clock::now() + std::max(std::chrono::duration_cast<Clock::duration>(wait),
                                       work_per_save * (Clock::now() - before));
}

void CollisionSearch::drop_walks() {
  if (settings_.journal == nullptr) return;
  for (const unsigned copy : {0, 1}) settings_.journal->drop(walks_name(copy));
}

void CollisionSearch::forget() {
  if (settings_.journal == nullptr) return;
  settings_.journal->drop(name_);
  settings_.journal->drop("replays " + name_);
  drop_walks();
}

// Steps in cycles and in merged walks lead to no distinct point.
double CollisionSearch::distinct_steps(bool tame) const {
  const unsigned dp_bits = std::max(request_.dp_bits, std::min(table_.least_dp_bits(), 63U));
  const std::array<std::uint64_t, 64>& counts = counts_[tame ? 1 : 0];
  return std::reduce(counts.begin() + dp_bits, counts.end(), 0.0) * std::exp2(dp_bits);
}

double CollisionSearch::miss_chance() const {
  if (!problem().interval() || problem().role == Role::tame) return 1;
  return iteration_.miss_chance((tame_ != nullptr ? tame_ : this)->distinct_steps(true),
                                distinct_steps(false));
}

// The steps to a collision have a Rayleigh distribution, but those to a shared point have no
// memory.
Progress CollisionSearch::progress() const {
  const double expected = problem().expected_steps();
  const double z = std::min(steps_ / expected * std::sqrt(std::numbers::pi) / 2, 20.0);
  double left =
      problem().role == Role::alone ? expected * std::exp(z * z) * std::erfc(z) : expected;
  if (problem().role == Role::tame) left = std::max(0.0, expected - distinct_steps(true));
  return {.phase = collisions_.empty() ? Progress::Phase::walking : Progress::Phase::replaying,
          .steps = steps_,
          .expected_steps = expected,
          .steps_left = left,
          .steps_per_second = recent_seconds_ > 0 ? recent_steps_ / recent_seconds_ : 0,
          .points = table_.size(),
          .steps_under_way =
              workers_ ? workers_->own().walks() * processes_ * std::exp2(request_.dp_bits) : 0};
}

}  // namespace modlane::dlog
