// Distinguished points: how one is detected, what is kept of it, and the table that finds
// collisions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "apps/dlog/iteration.hpp"
#include "modlane/formula.hpp"

namespace modlane::dlog {

// Records the test that the lanes make at each step. A point is distinguished if the `dp_bits`
// distinguishing bits of hash(x), just above the jump's index, are 0: one point in 2^dp_bits is.
Mask is_distinguished(const IterationFunction& iteration, const Residue& hash, unsigned dp_bits);

// A stored point has no coefficients: the two walks of a collision are replayed from their seeds.
struct DistinguishedPoint {
  std::uint64_t key = 0;     // 58 bits mixed from hash(x), above 6 bits of zero_bits().
  std::uint64_t origin = 0;  // The seed, above 6 bits of age_bits(). It is never 0.

  // `age` is the most steps that the walk has taken, and at least 1.
  static DistinguishedPoint of(const IterationFunction& iteration, const Integer& hash,
                               std::uint64_t seed, std::uint64_t age);

  // The number of zero bits of the hash above the jump's index. The point is distinguished for any
  // dp_bits up to this, which lets runs that differ in dp_bits collide.
  [[nodiscard]] unsigned zero_bits() const { return key % 64; }
  [[nodiscard]] std::uint64_t seed() const { return origin / 64; }
  [[nodiscard]] unsigned age_bits() const { return origin % 64; }
};

// Gives the key of the point whose x has this hash.
std::uint64_t key_of(const IterationFunction& iteration, const Integer& hash);

// Counts of steps stop at 2^63.
inline void add_steps(std::uint64_t& total, std::uint64_t steps) {
  total += std::min(steps, UINT64_MAX / 2 - total);
}

// The result of some walking, which helpers send and journals keep. As bytes it is 64-bit
// little-endian words: the steps, and then the key and origin of each point.
struct WorkReport {
  std::uint64_t steps = 0;
  std::vector<DistinguishedPoint> points;

  [[nodiscard]] std::string bytes() const;
  static WorkReport read(std::string_view bytes);
};

// A hash table of distinguished points by their keys, within a limit on memory.
class PointTable {
 public:
  explicit PointTable(std::size_t memory);

  // On a collision, this returns the stored point with the same key, and does not store the new
  // one.
  std::optional<DistinguishedPoint> insert(const DistinguishedPoint& point);
  [[nodiscard]] std::optional<DistinguishedPoint> find(const DistinguishedPoint& point);
  void prefetch(const DistinguishedPoint& point) const { __builtin_prefetch(&slots_[home(point)]); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return most_slots_ / 4 * 3; }
  // Points with fewer zero bits than this are dropped. It rises by one whenever the table is full.
  [[nodiscard]] unsigned least_dp_bits() const { return least_dp_bits_; }

 private:
  [[nodiscard]] std::size_t home(const DistinguishedPoint& point) const {
    return point.key / 64 & (slots_.size() - 1);
  }
  DistinguishedPoint& slot_for(const DistinguishedPoint& point);
  void grow();
  void thin();

  std::size_t most_slots_;
  std::vector<DistinguishedPoint> slots_;
  std::size_t size_ = 0;
  unsigned least_dp_bits_ = 0;
};

}  // namespace modlane::dlog
