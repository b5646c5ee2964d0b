#include "apps/curves/jacobian.hpp"

#include "modlane/affine.hpp"

namespace modlane::curves {
namespace {

Jacobian select(const Mask& mask, const Jacobian& if_set, const Jacobian& if_clear) {
  return {select(mask, if_set.x, if_clear.x), select(mask, if_set.y, if_clear.y),
          select(mask, if_set.z, if_clear.z)};
}

}  // namespace

CoZSum add_co_z(const Affine& p, const Affine& q) {
  // The slope is dy / dx, with both doubled.
  const Residue dx = (q.x - p.x) * 2;
  const Residue dy = q.y - p.y;
  const Residue dx2 = sqr(dx);
  const Residue dy2 = sqr(dy);
  const Residue px = p.x * dx2;
  const Residue qx = q.x * dx2;
  const Residue half_py = p.y * (qx - px);
  const Residue x = dy2 - (px + qx);
  return {{x, (dy * (px - x) - half_py) * 2}, {px, half_py * 2}, dx};
}

Affine rescale(const Affine& p, const Residue& ratio) {
  const Residue square = sqr(ratio);
  const Residue y = p.y * ratio;
  return {p.x * square, y * square};
}

Jacobian add(const Jacobian& p, const Affine& q) {
  const CoZSum result = add_co_z({p.x, p.y}, rescale(q, p.z));
  return {result.sum.x, result.sum.y, p.z * result.ratio};
}

GroupLaw::GroupLaw(const Weierstrass& curve) {
  if (curve.a != 0) third_ = Residue(divide(curve.a, 3, curve.p));
}

GroupLaw GroupLaw::isomorphic(const Residue& z) const {
  GroupLaw law = *this;
  if (third_) law.third_ = *third_ * sqr(sqr(z));
  return law;
}

Jacobian GroupLaw::doubled(Jacobian p, unsigned count) const {
  std::optional<Residue> w = isomorphic(p.z).third_;  // a Z^4 / 3
  for (unsigned i = 0; i < count; ++i) {
    const Residue xx = sqr(p.x);
    const Residue yy = sqr(p.y);
    const Residue dy = (w ? xx + *w : xx) * 3;
    p.z *= p.y;
    const Residue old_x = p.x * yy;  // With the new Z, as is old_y.
    const Residue dy2 = sqr(dy);
    const Residue old_y = sqr(yy);
    p.x = dy2 - old_x * 2;
    const Residue drop = dy * (old_x - p.x);
    if (w) *w *= old_y;
    p.y = drop * 2 - old_y;
  }
  return p;
}

Jacobian GroupLaw::add_complete(const Jacobian& p, const Affine& q) const {
  // If p = -q the sum has Z = 0 as it should. If p = q it has X = 0 as well, as dy = dx = 0.
  const Jacobian sum = add(p, q);
  const Mask equal = (sum.z == 0) & (sum.x == 0);
  return select(p.z == 0, {q.x, q.y, 1}, select(equal, doubled(p), sum));
}

Jacobian GroupLaw::add_any(const Jacobian& p, const Jacobian& q) const {
  const Affine moved = rescale({p.x, p.y}, q.z);
  const Jacobian sum = isomorphic(q.z).add_complete({moved.x, moved.y, p.z}, {q.x, q.y});
  return select(q.z == 0, p, {sum.x, sum.y, sum.z * q.z});
}

}  // namespace modlane::curves
