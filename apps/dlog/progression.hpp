// The keys of the points S, S + D, S + 2 D, ... for many S and one D, computed on the lanes. A key
// is 64 bits that a point shares with its negation on a curve, and otherwise only by chance.
#pragma once

#include <span>

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

// Computes blocks of keys: those of C + j D for |j| <= radius. On a curve, C + j D and C - j D have
// one denominator and need no y, so a key costs three and a half products.
class KeyBlocks {
 public:
  static double key_seconds(const Plan& plan, const Group& group);
  // The radius that suits so many progressions of this length.
  static unsigned radius_for(const Plan& plan, double progressions, double length);

  // With a radius of 0 it works in GMP, as so few keys would not repay compiling a formula.
  KeyBlocks(Plan plan, Group group, const Point& difference, unsigned radius);

  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Point& difference() const { return difference_; }
  [[nodiscard]] unsigned radius() const { return radius_; }
  [[nodiscard]] std::size_t size() const { return 2 * radius_ + 1; }

  // Gives the block of each centre in turn, and adds `leap` to the centres.
  [[nodiscard]] std::vector<std::uint64_t> next(std::span<Point> centres, const Point& leap) const;

 private:
  void record_on_curve(Signature& signature) const;
  void record_modulo_prime(Signature& signature) const;
  void output_key(Signature& signature, const Residue& x) const;
  void next_in_gmp(Point& centre, const Point& leap, std::span<std::uint64_t> keys) const;

  Plan plan_;
  Group group_;
  Point difference_;
  unsigned radius_;
  std::vector<Point> offsets_;  // j D, from j = -radius up.
  Integer hash_factor_;
  std::optional<Formula> formula_;
};

// Goes along progressions of one length. Few of them are each spread over several lanes.
class Progressions {
 public:
  // Takes a progression's place among the starts, and the keys from one of its points on, which may
  // pass its end. Tells whether to go on with it.
  using Visit = std::function<bool(std::size_t, std::uint64_t, std::span<const std::uint64_t>)>;

  // The blocks must outlive it.
  Progressions(const KeyBlocks& blocks, std::span<const Point> starts, std::uint64_t length);

  // Visits each progression once, and tells whether any goes on.
  bool step(const Visit& visit);

 private:
  const KeyBlocks& blocks_;
  std::uint64_t length_;
  std::size_t lanes_each_;
  std::vector<std::size_t> open_;
  std::vector<Point> centres_;  // Those of one progression are adjacent.
  Point leap_;
  std::uint64_t position_ = 0;
};

}  // namespace modlane::dlog
