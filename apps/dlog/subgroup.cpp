// A point that n kills is a multiple of a base of order n exactly if their Weil pairing is 1. That
// is (-1)^n f_P(Q) / f_Q(P), where f_P has divisor n (P) - n (infinity): Miller, "The Weil Pairing,
// and Its Efficient Calculation".
#include "apps/dlog/subgroup.hpp"

namespace modlane::dlog {
namespace {

struct Fraction {
  Integer above = 1, below = 1;
};

// f_point(at). Its lines pass only through multiples of the point, so a part is 0 only for those.
Fraction miller(const Group& group, const Coordinates& point, const Coordinates& at,
                const Integer& n) {
  Fraction f;
  Point multiple = point;
  const auto add = [&](const Point& other) {
    const Point sum = group.add(multiple, other);
    if (multiple && other) {
      const Integer run = at.x - other->x;
      const auto slope = curves::known_slope(group.curve(), *multiple, *other);
      f.above = mod(f.above * (slope ? at.y - other->y - *slope * run : run), group.p());
      if (sum) f.below = mod(f.below * (at.x - sum->x), group.p());
    }
    multiple = sum;
  };
  for (unsigned bit = bit_length(n) - 1; bit-- > 0;) {
    f = {mod(f.above * f.above, group.p()), mod(f.below * f.below, group.p())};
    add(multiple);
    if (mpz_tstbit(n.get_mpz_t(), bit) != 0) add(point);
  }
  return f;
}

}  // namespace

bool in_subgroup(const Group& group, const Point& base, const Point& target, const Integer& n) {
  if (group.times(n, target)) return false;
  if (!target || !base) return !target;
  const Fraction f = miller(group, *base, *target, n);
  const Fraction g = miller(group, *target, *base, n);
  if (f.above == 0 || f.below == 0 || g.above == 0 || g.below == 0) return true;
  const int sign = mpz_odd_p(n.get_mpz_t()) != 0 ? -1 : 1;
  return mod(sign * f.above * g.below - f.below * g.above, group.p()) == 0;
}

}  // namespace modlane::dlog
