// One problem for any number of targets, by the method that suits it: Smart's, baby-step giant-step
// or a collision search.
#pragma once

#include <list>
#include <map>

#include "apps/dlog/baby_steps.hpp"
#include "apps/dlog/collision_search.hpp"

namespace modlane::dlog {

// What the searches of one solver share. That includes the tables of baby steps, which grow with
// the number of targets that they have served.
class Searcher {
 public:
  Searcher(Engine engine, const Group& group, Settings settings);

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  // The giant steps that each of so many targets would take at most, over the most that pay. Up to
  // 1, they are quicker than walks.
  [[nodiscard]] double giant_share(const Problem& problem, std::size_t targets) const;
  // It lasts until the next call.
  BabySteps& table_for(const Problem& problem, std::size_t targets);
  // So many targets take their giant steps together.
  [[nodiscard]] std::size_t targets_at_once(const Problem& problem, const BabySteps& table) const;

 private:
  struct Kept {
    std::unique_ptr<BabySteps> table;
    std::size_t served = 0;
  };

  [[nodiscard]] double table_size(const Problem& problem, std::size_t targets) const;

  Engine engine_;
  Settings settings_;
  Plan plan_;
  double step_seconds_;
  std::map<Integer, Kept> tables_;  // By the base's x and the parity of its y.
};

class Search {
 public:
  struct Targets {
    std::size_t size = 0;
    // Gives `count` of them from `first` on, each once and in order.
    std::function<std::vector<Point>(std::size_t first, std::size_t count)> fetch;
    // Hears of each target once, unless the next two refuse it. A miss chance of 0 says that there
    // is no t.
    std::function<void(std::size_t, const Answer&)> found;
    // The first is asked before a target's walks, and the second while they run.
    std::function<bool(std::size_t)> admit = [](std::size_t /*target*/) { return true; };
    std::function<bool(std::size_t)> is_open = admit;
    // Whether it is the other sign of the target before it. Only one of them may have a t.
    std::function<bool(std::size_t)> is_second_sign = std::not_fn(admit);
    bool share_walks = false;
    bool may_give_up = true;
  };

  // The problem's target is ignored. The searcher must outlive it, and has one search at a time.
  Search(Searcher& searcher, Problem problem, Targets targets);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() = default;

  // The mean steps of walks for so many targets.
  static double expected_steps(Problem problem, double targets, bool share_walks);

  // Tells whether work is left.
  bool step();
  void save();
  // Its steps leave out those in answers.
  [[nodiscard]] Progress progress() const;

 private:
  struct Walks {
    Walks(std::size_t of, const Engine& engine, Problem problem, const Settings& settings,
          CollisionSearch* tame)
        : target(of), search(engine, std::move(problem), settings, tame) {}

    std::size_t target;
    CollisionSearch search;
  };

  void step_giants();
  void step_walks();
  void begin_walks();
  [[nodiscard]] bool has_run_alone(const Problem& problem) const;

  Searcher& searcher_;
  Problem problem_;
  Targets targets_;
  std::size_t next_ = 0;  // The first target that has not been fetched.

  BabySteps* table_ = nullptr;
  std::optional<Comb> comb_;
  std::optional<GiantSteps> giants_;
  std::size_t first_giant_ = 0;

  std::optional<CollisionSearch> tame_;
  bool tame_is_done_ = false;
  std::uint64_t tame_steps_ = 0;   // They go into the last answer.
  std::optional<Point> admitted_;  // The next target, while it waits for the tame walks.
  std::list<Walks> walks_;  // Two signs take turns, as the wrong one would take as long as a miss.
};

// Tells whether Smart's method solves the problem of this prime. Above 5, the curve has p points.
inline bool is_anomalous(const Group& group, const Integer& prime) {
  return group.is_curve() && prime == group.p() && prime > 5;
}

}  // namespace modlane::dlog
