#include "apps/dlog/group.hpp"

#include <utility>

namespace modlane::dlog {
namespace {

// Fewer powers than this do not fill enough lanes to beat GMP.
constexpr std::size_t fewest_powers_for_lanes = 4;

struct Fraction {
  Integer numerator = 1, denominator = 1;
};

// Miller's algorithm for f_point(at), where f_P has divisor n (P) - n (infinity). Its lines pass
// only through multiples of the point, so the numerator or denominator is 0 only at those.
Fraction miller(const Group& group, const Coordinates& point, const Coordinates& at,
                const Integer& n) {
  Fraction f;
  Point multiple = point;
  const auto add = [&](const Point& other) {
    const Point sum = group.add(multiple, other);
    if (multiple && other) {
      const Integer dx = at.x - other->x;
      const auto slope = curves::known_slope(group.curve(), *multiple, *other);
      f.numerator = mod(f.numerator * (slope ? at.y - other->y - *slope * dx : dx), group.p());
      if (sum) f.denominator = mod(f.denominator * (at.x - sum->x), group.p());
    }
    multiple = sum;
  };
  for (unsigned bit = bit_length(n) - 1; bit-- > 0;) {
    f = {mod(f.numerator * f.numerator, group.p()), mod(f.denominator * f.denominator, group.p())};
    add(multiple);
    if (mpz_tstbit(n.get_mpz_t(), bit) != 0) add(point);
  }
  return f;
}

// Lifts the point to a curve modulo p^2. There, p times it is (p - 1) times it plus itself, and
// lies in the formal group. Its parameter -x / y is one over that sum's slope. This gives the
// parameter over p, which is linear in the point.
Integer formal_logarithm(const Weierstrass& lift, const Integer& p, Coordinates point) {
  auto& [x, y] = point;
  y = mod(y + curves::divide((x * x + lift.a) * x + lift.b - y * y, 2 * y, lift.p), lift.p);
  const Coordinates other = curves::known_multiple(lift, p - 1, point).value();
  return curves::divide((other.x - x) / p, other.y - y, p);
}

}  // namespace

Point Group::add(const Point& a, const Point& b) const {
  if (is_curve() || !a || !b) return curves::known_sum(curve_, a, b);
  return element(a->x * b->x % p());
}

Point Group::negate(const Point& a) const {
  if (is_curve() || !a) return curves::known_negation(curve_, a);
  return element(curves::divide(1, a->x, p()));
}

Point Group::times(const Integer& k, const Point& a) const {
  if (is_curve()) return curves::known_multiple(curve_, k, a);
  return element(curves::power(residue_of(a), k, p()));
}

std::vector<Point> Group::times(const Engine& engine, const Integer& k,
                                std::vector<Point> points) const {
  if (k == 1) return points;
  if (is_curve() || points.size() < fewest_powers_for_lanes) {
    for (Point& point : points) point = times(k, point);
    return points;
  }
  std::vector<Integer> bases;
  bases.reserve(points.size());
  for (const Point& point : points) bases.push_back(residue_of(point));
  const Results powers = engine.pow_vartime(bases, k, p());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = element(powers[i]);
  return points;
}

Integer Group::hash_factor() const {
  if (is_curve()) return Modulus(p()).hash_factor();
  std::mt19937_64 random(2);  // NOLINT(*-random-generator-seed): saved points need the same factor.
  return 1 + random_below(random, p() - 1);
}

Integer random_below(std::mt19937_64& random, const Integer& limit) {
  Integer number;
  for (unsigned bits = 0; bits < bit_length(limit) + 64; bits += 64) {
    number = (number << 64) + to_integer(random());
  }
  return number % limit;
}

Comb::Comb(const Group& group, Point point, std::size_t bits, unsigned window)
    : group_(group),
      window_(window),
      rows_((bits + window - 1) / window, std::vector<Point>(std::size_t{1} << window)) {
  for (std::vector<Point>& row : rows_) {
    for (std::size_t i = 1; i < row.size(); ++i) row[i] = group.add(row[i - 1], point);
    point = group.add(row.back(), point);
  }
}

Point Comb::times(Integer k) const {
  Point sum;
  for (auto row = rows_.begin(); k != 0; ++row, k >>= window_) {
    sum = group_.add(sum, (*row)[k.get_ui() % row->size()]);
  }
  return sum;
}

// A point that n kills is a multiple of a base of order n exactly if their Weil pairing is 1. That
// is (-1)^n f_P(Q) / f_Q(P): Miller, "The Weil Pairing, and Its Efficient Calculation".
bool in_subgroup(const Group& group, const Point& base, const Point& target, const Integer& n) {
  if (group.times(n, target)) return false;
  if (!target || !base) return !target;
  if (!group.is_curve()) return true;  // The group is cyclic.
  const Fraction f = miller(group, *base, *target, n);
  const Fraction g = miller(group, *target, *base, n);
  if (f.numerator == 0 || f.denominator == 0 || g.numerator == 0 || g.denominator == 0) return true;
  const int sign = mpz_odd_p(n.get_mpz_t()) != 0 ? -1 : 1;
  return mod(sign * f.numerator * g.denominator - f.denominator * g.numerator, group.p()) == 0;
}

// The formal logarithm is 0 on the canonical lift alone. The shifts of (a, b) that give that lift
// lie on a line, which the parabola (i, i^2) meets twice at most.
Integer anomalous_logarithm(const Group& group, const Coordinates& base,
                            const Coordinates& target) {
  const Integer& p = group.p();
  for (int i = 0;; ++i) {
    const Group lift(p * p, group.curve().a + i * p, group.curve().b + i * i * p);
    const Integer of_base = formal_logarithm(lift.curve(), p, base);
    if (of_base != 0) return curves::divide(formal_logarithm(lift.curve(), p, target), of_base, p);
  }
}

}  // namespace modlane::dlog
