// Van Oorschot and Wiener's parallel collision search, as its leader runs it: it collects the
// distinguished points of all workers, and replays two walks that collide to get the logarithm.
#pragma once

#include <array>
#include <chrono>
#include <set>

#include "apps/dlog/replay.hpp"
#include "apps/dlog/workers.hpp"

namespace modlane::dlog {

class CollisionSearch {
 public:
  // The count is too large for baby-step giant-step, and the target is not at infinity. The wild
  // role needs the finished search of the tame role, which must outlive it.
  CollisionSearch(const Engine& engine, Problem problem, const Settings& settings,
                  CollisionSearch* tame = nullptr);
  CollisionSearch(const CollisionSearch&) = delete;
  CollisionSearch& operator=(const CollisionSearch&) = delete;
  ~CollisionSearch() = default;

  // Tells whether work is left.
  bool step();
  // Gives the journal the points, walks and replays that it lacks.
  void save();
  // Drops the search from the journal, once its answer is there.
  void forget();

  // The logarithm is modulo the order, so it may be outside an interval. It is empty if the search
  // gave up.
  [[nodiscard]] const std::optional<Integer>& logarithm() const { return logarithm_; }
  [[nodiscard]] double miss_chance() const;
  // The steps of that kind that have led to distinct points.
  [[nodiscard]] double distinct_steps(bool tame) const;
  [[nodiscard]] Progress progress() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Collision {
    std::array<DistinguishedPoint, 2> points;
    std::array<Replay, 2> replays;
  };

  [[nodiscard]] const Problem& problem() const { return iteration_.problem(); }
  [[nodiscard]] unsigned least_dp_bits() const;
  [[nodiscard]] double most_walks(unsigned dp_bits) const;
  void run_walks();
  void take(const WorkReport& report);
  void collide(const DistinguishedPoint& known, const DistinguishedPoint& point, bool shared);
  void replay_collision();

  [[nodiscard]] std::string walks_name(unsigned copy) const;
  void resume_walks();
  void resume_replays();
  void save_points();
  void save_walks();
  void drop_walks();

  Settings settings_;
  CollisionSearch* tame_;
  IterationFunction iteration_;
  std::string name_;
  double processes_;
  PointTable table_;
  LastFormula formula_;
  std::optional<Workers> workers_;
  WorkRequest request_;

  std::uint64_t steps_ = 0;
  // The numbers of wild and of tame points, by their zero bits.
  std::array<std::array<std::uint64_t, 64>, 2> counts_{};
  std::set<std::pair<std::uint64_t, std::uint64_t>> met_;  // The seeds of walks that have collided.
  std::vector<Collision> collisions_;
  std::optional<Integer> logarithm_;

  WorkReport unsaved_;
  Clock::time_point points_due_ = Clock::now() + std::chrono::milliseconds(50);
  Clock::time_point walks_due_ = Clock::now() + std::chrono::seconds(1);
  bool walks_moved_ = false;
  bool replays_moved_ = false;
  unsigned next_copy_ = 0;
  double seconds_ = 0;  // The time spent walking in this run.
  double recent_seconds_ = 0;
  double recent_steps_ = 0;
};

}  // namespace modlane::dlog
