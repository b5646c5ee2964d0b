// One search of the several that an instance may come to.
#pragma once

#include <istream>
#include <string>

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

// Asks for t in [0, count) with t base = target. Either count is the base's order, a prime, and t
// exists; or it is an interval's width, and the order is at least half as large again.
struct Problem {
  Group group;
  Point base, target;
  Integer order;  // Or a multiple of it.
  Integer count;

  [[nodiscard]] bool interval() const { return count != order; }
  [[nodiscard]] bool solved_by(const Integer& t) const { return group.times(t, base) == target; }

  // Journals know a search by this line, so it is part of their format.
  [[nodiscard]] std::string text() const;
  static Problem read(std::istream& text);
};

// The mean number of steps that walks take to solve one. docs/dlog.md derives both.
double expected_steps(const Integer& count, bool interval);

}  // namespace modlane::dlog
