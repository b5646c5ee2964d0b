// The group law in GMP, for all that is not done on the lanes.
#pragma once

#include "modlane/dlog.hpp"

namespace modlane::dlog {

using curves::Coordinates;
using curves::mod;

class Group {
 public:
  Group(const Integer& p, const Integer& a, const Integer& b) : curve_{p, a, b, {}, {}, {}, {}} {}

  [[nodiscard]] const Weierstrass& curve() const { return curve_; }
  [[nodiscard]] const Integer& p() const { return curve_.p; }

  [[nodiscard]] Point add(const Point& a, const Point& b) const {
    return curves::known_sum(curve_, a, b);
  }
  [[nodiscard]] Point negate(const Point& a) const { return curves::known_negation(curve_, a); }
  [[nodiscard]] Point times(const Integer& k, const Point& a) const {
    return curves::known_multiple(curve_, k, a);
  }

 private:
  Weierstrass curve_;
};

}  // namespace modlane::dlog
