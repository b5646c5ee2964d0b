// The iteration function of Pollard's rho, in GMP. It depends on the problem alone, so walks from
// any machine merge once they meet. All of it is part of the checkpoint's format.
#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <vector>

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

// Which walks a search runs. Many targets share one search of tame walks, which start at known
// multiples of the base, and then each runs wild walks, which start at its target.
enum class Role : std::uint8_t { alone, tame, wild };

// One of the searches that Pohlig-Hellman reduces an instance to. It asks for t in [0, count) with
// t base = target. Either count is the base's order, and t exists; or it is an interval's width,
// and the order is unknown or at least half as large again. For walks, such an order is a prime.
struct Problem {
  Group group;
  Point base, target;
  Integer order;  // The base's order or a multiple of it, or 0 if none is known.
  Integer count;
  Role role = Role::alone;  // The tame role has the base for its target.
  double tame_steps = 0;    // Those that the other two roles share.

  [[nodiscard]] bool interval() const { return count != order; }
  [[nodiscard]] bool solved_by(const Integer& t) const { return group.times(t, base) == target; }

  // A tame step and a wild one meet with a chance of one in this.
  [[nodiscard]] double meeting_odds() const;
  // The mean number of steps that solve a target, given the role. The manual derives each case.
  [[nodiscard]] double steps_to_collision() const;
  // The same, but for the tame role those that it must take.
  [[nodiscard]] double expected_steps() const;

  // Journals know a search by this line, so it is part of their format.
  [[nodiscard]] std::string name() const;
  // For a helper.
  [[nodiscard]] std::string text() const;
  static Problem read(std::istream& text);
};

inline constexpr unsigned seed_bits = 58;

// The point a base + b target, where an interval's target is first moved to its middle.
struct Coefficients {
  Integer a, b;
};

struct Jump {
  Integer distance;
  Coordinates point;  // distance * base
};

// An r-adding walk: a step adds the jump that the low bits of hash(x) choose. On a curve it has the
// negation map, and subtracts the jump if hash(y) is odd, so a point and its negation move alike.
// Such a walk leaves a fruitless cycle at the point of least hash, by an escape jump.
class IterationFunction {
 public:
  static constexpr unsigned escapes = 32;
  // A check of this many points in a row finds any fruitless cycle of up to half as many.
  static constexpr unsigned long_cycle_check = 32;

  // The target is not at infinity. `like` has the jumps of a problem that differs only in its
  // target and role.
  explicit IterationFunction(Problem problem, const IterationFunction* like = nullptr);

  [[nodiscard]] const Problem& problem() const { return problem_; }

  [[nodiscard]] const Integer& hash_factor() const { return hash_factor_; }
  [[nodiscard]] Integer hash(const Integer& coordinate) const;
  [[nodiscard]] unsigned index_bits() const { return index_bits_; }
  // There are 2^index_bits ordinary jumps, and then the escapes. None is chosen by its own x, so no
  // step divides by zero or reaches infinity.
  [[nodiscard]] const std::vector<Jump>& jumps() const { return *jumps_; }
  [[nodiscard]] std::size_t jump_index(const Integer& hash, bool escape) const;

  // In an interval, the seed says whether a walk is tame, and a role passes over the others.
  [[nodiscard]] bool tame(std::uint64_t seed) const;
  [[nodiscard]] bool runs(std::uint64_t seed) const;
  [[nodiscard]] Coefficients start(std::uint64_t seed) const;
  // The start of a walk of the tame role.
  [[nodiscard]] Coefficients tame_start(std::uint64_t seed) const;
  [[nodiscard]] Point point(const Coefficients& coefficients) const;

  // Gives the logarithm modulo the order, if it follows from a collision with these coefficients.
  // With no order, it gives only one that is in the interval.
  [[nodiscard]] std::optional<Integer> solve(const Coefficients& one,
                                             const Coefficients& other) const;
  // The chance that so many steps of each kind do not meet, wherever in the interval the target is.
  [[nodiscard]] double miss_chance(double tame_steps, double wild_steps) const;

 private:
  [[nodiscard]] std::vector<Jump> draw_jumps() const;

  Problem problem_;
  Integer middle_;
  Point centred_;
  Integer tame_span_;
  Integer wild_radius_;
  Integer hash_factor_;
  unsigned index_bits_;
  std::shared_ptr<const std::vector<Jump>> jumps_;
};

}  // namespace modlane::dlog
