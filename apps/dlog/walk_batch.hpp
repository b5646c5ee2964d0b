// The walks of one process, which stay on its lanes from one call of their formula to the next.
#pragma once

#include <array>
#include <map>
#include <span>
#include <unordered_set>
#include <utility>

#include "apps/dlog/distinguished_points.hpp"
#include "apps/dlog/saved_walks.hpp"
#include "modlane/state.hpp"

namespace modlane::dlog {

struct WalkShape {
  unsigned walks_per_lane = 0;
  unsigned dp_bits = 0;
  unsigned scale_bits = 0;  // The plan's.

  bool operator==(const WalkShape&) const = default;
};

// Records the formula that steps the walks of each lane, which share one inversion a round. A round
// is one step of every walk. The formula takes
//   a state with x, and on a curve y, of each walk in turn, which it moves on;
//   the index of one walk to restart, or `walks_per_lane` for none, and its new x and y;
//   pairs of arguments: so many rounds with a fruitless-cycle check, then one or more without.
// It emits the hash of each distinguished point, tagged by its walk.
Formula record_walk_formula(const IterationFunction& iteration, const WalkShape& shape);

// The last formula that was recorded. Searches with the same jumps may share one.
using LastFormula = std::optional<std::pair<WalkShape, Formula>>;

// A collision shows only at the next point, and until then all walks go on. With a search's
// `most_walks`, this share of the expected steps goes to that.
inline constexpr double lag_share = 1.0 / 64;

// Gives the start points of consecutive seeds, for one addition each.
class StartPoints {
 public:
  // The iteration function must outlive it.
  StartPoints(const IterationFunction& iteration, std::uint64_t first_seed)
      : iteration_(iteration), seed_(first_seed) {}

  // Returns a seed and its point. Seeds of another role, or at infinity, are skipped.
  std::pair<std::uint64_t, Coordinates> next();

 private:
  const IterationFunction& iteration_;
  std::uint64_t seed_;
  std::array<std::pair<Coefficients, Point>, 3> last_;  // The last start with each b from -1 to 1.
  std::map<std::pair<Integer, Integer>, Point> differences_;
};

struct BatchSize {
  std::size_t lanes = 0;
  unsigned walks_per_lane = 0;

  // The search, for the engine to place.
  static Work work(const Problem& problem, double most_walks);
  // The size that ends that search soonest. It has more than about `most_walks` only where those
  // gain more than they lose to the lag, and never more than 32 times as many.
  static BatchSize choose(const Plan& plan, const Problem& problem, double most_walks);
  [[nodiscard]] std::size_t walks() const { return lanes * walks_per_lane; }
};

class WalkBatch {
 public:
  // The iteration function and the last formula must outlive it. The saved walks go on first, as
  // lanes come free. The seeds of new ones count up from the first.
  WalkBatch(Engine engine, const IterationFunction& iteration, BatchSize size,
            std::uint64_t first_seed, SavedWalks saved, LastFormula& formula);

  // Calls the formula once, for about `most_steps` or fewer, and adds the distinguished points to
  // the report.
  void advance(unsigned dp_bits, double most_steps, WorkReport& report);
  // Has these walks restarted, as they have merged with others. Seeds of other batches are ignored.
  void retire(std::span<const std::uint64_t> seeds);
  // Gives the bytes of the walks in parts, numbered from 0. Those after the last are empty.
  [[nodiscard]] std::string saved_part(std::size_t part) const;

 private:
  // Times are counted in rounds.
  struct WalkMetadata {
    std::uint64_t seed = 0;
    std::uint64_t started = 0;
    std::uint64_t last_point = 0;
  };
  // The formula's operands that restart at most one walk of each lane.
  struct Restarts {
    std::vector<Limb> index, x, y;
  };

  void start(StartPoints& starts, std::size_t lane, unsigned index, Restarts& restarts);
  // False if no saved walk waits.
  bool resume(std::size_t lane, unsigned index, Restarts& restarts);
  void place(const SavedWalks::Walk& walk, std::size_t lane, unsigned index, Restarts& restarts);
  [[nodiscard]] Restarts no_restarts() const;
  Restarts choose_restarts();
  void find_useless_walks(std::vector<unsigned>& chosen);
  [[nodiscard]] std::vector<std::uint32_t> next_rounds(double most_steps) const;

  Engine engine_;
  const IterationFunction& iteration_;
  BatchSize size_;
  std::size_t width_;
  std::size_t coordinates_each_;
  unsigned scale_bits_;
  SavedWalks waiting_;
  std::vector<StartPoints> starts_;  // For ranges of lanes. The last goes on to give all restarts.
  State coordinates_;
  std::vector<WalkMetadata> walks_;     // The walks of one lane are adjacent.
  std::vector<std::size_t> at_points_;  // The walks that met a point in the last call.
  std::uint64_t oldest_point_ = SavedWalks::most_age;  // No walk's last_point is earlier.
  std::unordered_set<std::uint64_t> retired_;
  LastFormula& formula_;
  unsigned dp_bits_ = 0;
  std::uint64_t now_ = SavedWalks::most_age;  // So that no walk started before 0.
  std::uint64_t periods_ = 1;  // How many periods of the cycle check one call has time for.
};

}  // namespace modlane::dlog
