// The curve -x^2 + y^2 = 1 + d x^2 y^2 modulo 2^255 - 19, on recorded values. d is no square, so
// the addition has no exceptional case, even outside the subgroup.
#pragma once

#include "apps/curves/group.hpp"

namespace modlane::curves {

struct Edwards25519 {
  Integer p, d, order;
  Integer i;  // The even root of -1.
  Coordinates generator;

  // The even root of a square.
  [[nodiscard]] Integer root(const Integer& square) const;
};
const Edwards25519& edwards25519();

inline constexpr unsigned curve25519_a = 486662;  // Of the Montgomery form.
inline constexpr std::size_t edwards_bytes = 32;

// x = e / g and y = h / f, as the formulas of Hisil, Wong, Carter and Dawson leave a point before
// their last products. Each step then makes only the extended coordinates that it needs.
struct Completed {
  Residue e, f, g, h;

  static Completed of(const Triple& p) { return {p[0], p[2], p[2], p[1]}; }
  // x = X / Z and y = Y / Z.
  [[nodiscard]] Triple projective() const { return {e * f, g * h, f * g}; }
};

Completed edwards_sum(const Completed& p, const Completed& q);
Completed edwards_doubled(Completed p, unsigned count);

// RFC 8032 and RFC 9496 call an odd number negative.
Mask is_negative(const Residue& a);
Residue negated_where(const Mask& mask, const Residue& a);

// The even root of u / v, or if there is none that of i u / v. It is 0 if u or v is.
struct Root {
  Mask is_square;
  Residue value;
};
Root root_of_ratio(const Residue& u, const Residue& v);

// What ed25519 and ristretto255 share.
class EdwardsGroup : public Group {
 public:
  using Group::Group;

  [[nodiscard]] std::array<Integer, 3> identity() const override { return {0, 1, 1}; }
  [[nodiscard]] std::array<Integer, 3> generator() const override;
  // ristretto255 identifies the points of order up to 4, of which ed25519's group has only one.
  [[nodiscard]] Mask is_identity(const Triple& p) const override { return p[0] * p[1] == 0; }
  [[nodiscard]] Triple negation(const Triple& p) const override { return {-p[0], p[1], p[2]}; }
  [[nodiscard]] Triple sum(const Triple& p, const Triple& q) const override;
  // k is a plain number below 2^253, so this is right for a point of any order.
  [[nodiscard]] Triple multiple(const Triple& p, const std::vector<Scalar>& k) const override;
  [[nodiscard]] Triple base_multiple(const Scalar& k, BaseMethod method) const override;
};

// Elligator's map of RFC 9496, section 4.3.4.
Completed map_to_ristretto255(const Residue& t);

}  // namespace modlane::curves
