// Shanks's baby-step giant-step, with one table for any number of targets. It is exhaustive, so it
// finds the least logarithm or shows that there is none, whatever the base's order.
#pragma once

#include <map>

#include "apps/dlog/progression.hpp"

namespace modlane::dlog {

// The keys of j base for 0 <= j < size. On a curve a key stands for -j too.
class BabySteps {
 public:
  static constexpr std::size_t bytes_per_step = 32;  // At most.
  static constexpr std::uint64_t most_steps = (1 << 25) - 1;

  // The giant steps that cover `count` candidates with a table of that size.
  static double giant_steps(const Group& group, double size, double count);
  // The size with the fewest steps of both kinds for so many targets.
  static double best_size(const Group& group, double targets, double count);

  BabySteps(const Plan& plan, const Group& group, const Point& base, std::uint64_t size);
  BabySteps(const BabySteps&) = delete;
  BabySteps& operator=(const BabySteps&) = delete;
  ~BabySteps() = default;

  // Adds some steps to the table, and tells whether it was incomplete.
  bool fill();
  // It falls if the base has too few multiples.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool has_whole_subgroup() const { return order_.has_value(); }
  [[nodiscard]] std::size_t bytes() const { return slots_.size() * sizeof slots_[0]; }

 private:
  friend class GiantSteps;

  // Calls use(i, j) for each baby step j that may have keys[i], until that returns false. After the
  // last of each key, it calls at_gap with the empty slot that follows.
  template <class Use, class AtGap>
  bool probe(std::span<const std::uint64_t> keys, const Use& use, const AtGap& at_gap);
  bool insert(std::uint64_t first, std::span<const std::uint64_t> keys);
  // How far below a giant step its baby steps reach, and the length of that step.
  [[nodiscard]] std::uint64_t below() const { return group_.is_curve() ? size_ - 1 : 0; }
  [[nodiscard]] std::uint64_t stride() const { return below() + size_; }
  const KeyBlocks& giant_blocks(unsigned radius);

  Plan plan_;
  Group group_;
  Point base_;
  std::uint64_t size_;
  std::optional<std::uint64_t> order_;
  std::vector<std::uint64_t> slots_;  // 39 bits of a key above j + 1, or 0.
  KeyBlocks baby_blocks_;
  std::optional<Progressions> babies_;
  std::map<unsigned, KeyBlocks> giant_blocks_;
};

// Looks for the logarithms of some targets in [0, count).
class GiantSteps {
 public:
  using Found = std::function<void(std::size_t, std::optional<Integer>)>;

  // The table is full, and the comb takes any t below the count. Both must outlive it.
  GiantSteps(BabySteps& table, const Comb& comb, std::vector<Point> targets, std::uint64_t count);

  // Tells whether work is left. By the end, `found` has heard of each target once.
  bool step(const Found& found);

 private:
  [[nodiscard]] Progressions start();
  std::optional<Integer> least_match(const Point& target, std::uint64_t first,
                                     std::span<const std::uint64_t> keys);

  BabySteps& table_;
  const Comb& comb_;
  std::vector<Point> targets_;
  std::uint64_t count_;
  std::uint64_t length_;
  Progressions giants_;
};

}  // namespace modlane::dlog
