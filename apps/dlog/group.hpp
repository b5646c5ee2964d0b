// The group in which a logarithm is sought, in GMP. It is written additively, also modulo a prime.
#pragma once

#include <random>
#include <vector>

#include "modlane/dlog.hpp"

namespace modlane::dlog {

using curves::Coordinates;
using curves::mod;

// The curve y^2 = x^3 + a x + b. With a = b = 0, which is no curve, it is the multiplicative group:
// a residue h is then the point (h, 0), and 1 is the empty point.
class Group {
 public:
  Group(const Integer& p, const Integer& a, const Integer& b) : curve_{p, a, b, {}, {}, {}, {}} {}

  [[nodiscard]] const Weierstrass& curve() const { return curve_; }
  [[nodiscard]] const Integer& p() const { return curve_.p; }
  [[nodiscard]] bool is_curve() const { return curve_.a != 0 || curve_.b != 0; }

  [[nodiscard]] Point add(const Point& a, const Point& b) const;
  [[nodiscard]] Point negate(const Point& a) const;
  [[nodiscard]] Point times(const Integer& k, const Point& a) const;
  // The same for many points, where k >= 0.
  [[nodiscard]] std::vector<Point> times(const Engine& engine, const Integer& k,
                                         std::vector<Point> points) const;

  // Walks hash a coordinate by multiplying it with this. Modulo a prime it is pseudo-random, as
  // powers of 2 have no random low bits. It is part of the checkpoint's format.
  [[nodiscard]] Integer hash_factor() const;

 private:
  Weierstrass curve_;
};

// For the multiplicative group, where h is in [1, p).
inline Point element(Integer h) { return h == 1 ? Point() : Coordinates{std::move(h), 0}; }
inline Integer residue_of(const Point& point) { return point ? point->x : 1; }

// The standard fixes this generator's output, but not that of its distributions.
Integer random_below(std::mt19937_64& random, const Integer& limit);

// A fixed-base comb: it multiplies one point with an addition per `window` bits of the scalar.
class Comb {
 public:
  // The group must outlive it.
  Comb(const Group& group, Point point, std::size_t bits, unsigned window);

  // 0 <= k < 2^bits.
  [[nodiscard]] Point times(Integer k) const;

 private:
  const Group& group_;
  unsigned window_;
  std::vector<std::vector<Point>> rows_;
};

// Tells whether the target is a multiple of the base, whose order is n. If n is only a multiple of
// the order, `false` is still right.
bool in_subgroup(const Group& group, const Point& base, const Point& target, const Integer& n);

// Smart's method, for a base and a target of order p on a curve with p > 3.
Integer anomalous_logarithm(const Group& group, const Coordinates& base, const Coordinates& target);

}  // namespace modlane::dlog
