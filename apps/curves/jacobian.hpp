// The group law of a short Weierstrass curve, on recorded values.
//
// (X, Y, Z) stands for x = X / Z^2 and 2y = Y / Z^3; holding twice y spares a doubling its factors
// 4 and 8. Z = 0 is infinity. No formula uses b, so points that share one Z = u may be taken as
// affine points of the isomorphic curve with a u^4 for a; a result's Z is then multiplied by u.
#pragma once

#include <optional>

#include "modlane/curve.hpp"
#include "modlane/values.hpp"

namespace modlane::curves {

struct Affine {
  Residue x, y;  // y is doubled here too.
};

struct Jacobian {
  Residue x, y, z;
};

// The sum of two points that share a Z (Meloni). Its own Z is `ratio` times theirs.
struct CoZSum {
  Affine sum;
  Affine first;  // The first point again, with the sum's Z.
  Residue ratio;
};

// 4M + 2S. Exceptional if p = q or p = -q.
CoZSum add_co_z(const Affine& p, const Affine& q);

// The same point with `ratio` times its Z.
Affine rescale(const Affine& p, const Residue& ratio);

// 8M + 3S. Exceptional if p is q, -q or infinity.
Jacobian add(const Jacobian& p, const Affine& q);

// The operations that need the coefficient a.
class GroupLaw {
 public:
  explicit GroupLaw(const Weierstrass& curve);
  // The law of the curve on which points with this Z are affine.
  [[nodiscard]] GroupLaw isomorphic(const Residue& z) const;

  // 2^count p, for any p. Each doubling is 4M + 4S, and there are 2S more in all; or 3M + 4S if
  // a = 0.
  [[nodiscard]] Jacobian doubled(Jacobian p, unsigned count = 1) const;
  // This addition has no exceptional case, at twice the cost of add().
  [[nodiscard]] Jacobian add_complete(const Jacobian& p, const Affine& q) const;
  // The same for any two points.
  [[nodiscard]] Jacobian add_any(const Jacobian& p, const Jacobian& q) const;

 private:
  std::optional<Residue> third_;  // a / 3, unless that is 0.
};

}  // namespace modlane::curves
