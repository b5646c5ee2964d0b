// The chord-and-tangent law in GMP, as the reference for curves and walks.
#pragma once

#include "tests/support/oracle.hpp"

namespace modlane::test {

struct AffinePoint {
  Integer x, y;
  bool infinite = false;
};

// y^2 = x^3 + a2 x^2 + a4 x + a6 modulo a prime p. The points imply a6.
struct AffineCurve {
  Integer p, a2, a4;

  [[nodiscard]] AffinePoint add(const AffinePoint& a, const AffinePoint& b) const {
    if (a.infinite || b.infinite) return a.infinite ? b : a;
    const bool tangent = a.x == b.x;
    if (tangent && (a.y + b.y) % p == 0) return {0, 0, true};
    const Integer rise = tangent ? Integer((3 * a.x + 2 * a2) * a.x + a4) : b.y - a.y;
    const Integer run = tangent ? Integer(2 * a.y) : b.x - a.x;
    const Integer slope = rise * inverse(run, p).value;
    const Integer x = mod(slope * slope - a2 - a.x - b.x, p);
    return {x, mod(slope * (a.x - x) - a.y, p)};
  }

  [[nodiscard]] AffinePoint times(const Integer& k, const AffinePoint& a) const {
    AffinePoint result{0, 0, true};
    for (unsigned bit = bit_length(k); bit-- > 0;) {
      result = add(result, result);
      if (mpz_tstbit(k.get_mpz_t(), bit) != 0) result = add(result, a);
    }
    return result;
  }
};

}  // namespace modlane::test
