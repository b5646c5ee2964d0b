// Public numbers and points in GMP, for setting a curve up.
#pragma once

#include <optional>

#include "modlane/curve.hpp"

namespace modlane::curves {

unsigned bit_length(const Integer& a);
// These give results in [0, m). The divisor is a unit.
Integer mod(const Integer& a, const Integer& m);
Integer divide(const Integer& a, const Integer& b, const Integer& m);
Integer power(const Integer& a, const Integer& e, const Integer& m);

struct Coordinates {
  Integer x, y;
  bool operator==(const Coordinates&) const = default;
};
using KnownPoint = std::optional<Coordinates>;  // Empty at infinity.

// k times the generator, for k >= 0.
KnownPoint known_multiple(const Weierstrass& curve, const Integer& k);
KnownPoint known_sum(const Weierstrass& curve, const KnownPoint& p, const KnownPoint& q);

}  // namespace modlane::curves
