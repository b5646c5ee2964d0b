#include "host/curves/affine.hpp"

namespace modlane::curves {

unsigned bit_length(const Integer& a) { return mpz_sizeinbase(a.get_mpz_t(), 2); }

Integer mod(const Integer& a, const Integer& m) {
  Integer result;
  mpz_mod(result.get_mpz_t(), a.get_mpz_t(), m.get_mpz_t());
  return result;
}

Integer divide(const Integer& a, const Integer& b, const Integer& m) {
  Integer inverse;
  mpz_invert(inverse.get_mpz_t(), b.get_mpz_t(), m.get_mpz_t());
  return mod(a * inverse, m);
}

Integer power(const Integer& a, const Integer& e, const Integer& m) {
  Integer result;
  mpz_powm(result.get_mpz_t(), a.get_mpz_t(), e.get_mpz_t(), m.get_mpz_t());
  return result;
}

KnownPoint known_sum(const Weierstrass& curve, const KnownPoint& p, const KnownPoint& q) {
  if (!p || !q) return p ? p : q;
  if (p->x == q->x && mod(p->y + q->y, curve.p) == 0) return {};
  const Integer slope = p->x == q->x ? divide(3 * p->x * p->x + curve.a, 2 * p->y, curve.p)
                                     : divide(q->y - p->y, q->x - p->x, curve.p);
  const Integer x = mod(slope * slope - p->x - q->x, curve.p);
  return Coordinates{x, mod(slope * (p->x - x) - p->y, curve.p)};
}

KnownPoint known_multiple(const Weierstrass& curve, const Integer& k) {
  const KnownPoint generator = Coordinates{curve.x, curve.y};
  KnownPoint result;
  for (unsigned bit = bit_length(k); bit-- > 0;) {
    result = known_sum(curve, result, result);
    if (mpz_tstbit(k.get_mpz_t(), bit) != 0) result = known_sum(curve, result, generator);
  }
  return result;
}

}  // namespace modlane::curves
