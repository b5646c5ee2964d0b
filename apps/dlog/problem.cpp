#include "apps/dlog/problem.hpp"

#include <cmath>
#include <numbers>

namespace modlane::dlog {

std::string Problem::text() const {
  const Weierstrass& curve = group.curve();
  std::string line;
  for (const Integer& number :
       {curve.p, curve.a, curve.b, base->x, base->y, target->x, target->y, order, count}) {
    line += (line.empty() ? "" : " ") + number.get_str();
  }
  return line;
}

Problem Problem::read(std::istream& text) {
  const auto next = [&] {
    Integer number;
    if (!(text >> number)) throw Error("not an order from a solver of this version");
    return number;
  };
  // Braces evaluate from left to right.
  return {Group{next(), next(), next()}, Coordinates{next(), next()}, Coordinates{next(), next()},
          next(), next()};
}

double expected_steps(const Integer& count, bool interval) {
  return std::sqrt(count.get_d()) * (interval ? 1.12 : std::sqrt(std::numbers::pi / 4));
}

}  // namespace modlane::dlog
