#include "apps/curves/edwards.hpp"

#include <optional>

#include "modlane/modulus.hpp"

namespace modlane::curves {
namespace {

// Y + X, Y - X, 2 d T and 2 Z, which is 1 in a shared table (Niels's form).
struct Addend {
  Residue plus, minus, t;
  std::optional<Residue> z;
};

Addend addend(const Completed& p) {
  const auto [x, y, z] = p.projective();
  return {y + x, y - x, p.e * p.h * Integer(2 * edwards25519().d), z * 2};
}

// The law as signed_digits.hpp takes it.
struct EdwardsLaw {
  using Point = Completed;
  using Entry = Addend;
  static constexpr bool is_complete = true;

  static Completed lift(const Addend& q) {
    const Residue z = q.z ? *q.z : Residue(1);
    return {q.plus - q.minus, z, z, q.plus + q.minus};
  }
  static Addend negated_if(const Mask& mask, const Addend& q) {
    return {select(mask, q.minus, q.plus), select(mask, q.plus, q.minus), negated_where(mask, q.t),
            q.z};
  }
  static Completed doubled(const Completed& p, unsigned count) { return edwards_doubled(p, count); }
  // 8M, or 7M from a shared table.
  static Completed plus(const Completed& p, const Addend& q, bool /*complete*/ = true) {
    const auto [x, y, z] = p.projective();
    const Residue t = p.e * p.h;
    const Residue a = (y - x) * q.minus;
    const Residue b = (y + x) * q.plus;
    const Residue c = t * q.t;
    const Residue d = q.z ? z * *q.z : z;
    return {b - a, d - c, d + c, b + a};
  }

  static Coordinates known_sum(const Coordinates& p, const Coordinates& q) {
    const Integer& prime = edwards25519().p;
    const Integer xx = p.x * q.x % prime;
    const Integer yy = p.y * q.y % prime;
    const Integer c = edwards25519().d * xx * yy % prime;
    const Integer inverse = divide(1, 1 - c * c, prime);
    return {mod((p.x * q.y + p.y * q.x) * (1 - c) * inverse, prime),
            mod((yy + xx) * (1 + c) * inverse, prime)};
  }
  static Coordinates known_negation(const Coordinates& p) { return {edwards25519().p - p.x, p.y}; }
  static std::vector<Integer> row(const Coordinates& p) {
    const Integer& prime = edwards25519().p;
    const Integer half = (prime + 1) / 2;
    return {mod((p.y + p.x) * half, prime), mod((p.y - p.x) * half, prime),
            mod(edwards25519().d * p.x * p.y, prime)};
  }
  static Addend entry(const std::vector<Residue>& row) { return {row[0], row[1], row[2], {}}; }
};

}  // namespace

Integer Edwards25519::root(const Integer& square) const {
  Integer r = power(square, (p + 3) / 8, p);
  if (mod(r * r - square, p) != 0) r = r * i % p;
  return r % 2 == 0 ? r : p - r;
}

const Edwards25519& edwards25519() {
  static const Edwards25519 numbers = [] {
    Edwards25519 made;
    const Integer& p = made.p = Modulus("p25519").value();
    made.d = divide(-121665, 121666, p);
    made.order = (Integer(1) << 252) + Integer("14def9dea2f79cd65812631a5cf5d3ed", 16);
    made.i = power(2, (p - 1) / 4, p);
    const Integer y = divide(4, 5, p);
    made.generator = {made.root(divide(y * y - 1, made.d * y * y + 1, p)), y};
    return made;
  }();
  return numbers;
}

Completed edwards_sum(const Completed& p, const Completed& q) {
  return EdwardsLaw::plus(p, addend(q));
}

// 3M + 4S each.
Completed edwards_doubled(Completed p, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    const auto [x, y, z] = p.projective();
    const Residue xx = sqr(x);
    const Residue yy = sqr(y);
    const Residue zz = sqr(z);
    const Residue square = sqr(x + y);
    p.h = xx + yy;
    p.g = xx - yy;
    p.e = p.h - square;
    p.f = zz * 2 + p.g;
  }
  return p;
}

Mask is_negative(const Residue& a) { return bits(a, 0, 1) == 1; }

Residue negated_where(const Mask& mask, const Residue& a) { return select(mask, -a, a); }

// v r^2 is u times a fourth root of 1, and a factor i in r changes that root's sign.
Root root_of_ratio(const Residue& u, const Residue& v) {
  const Edwards25519& curve = edwards25519();
  const Residue r = u * pow_vartime(u * v, Integer((curve.p - 5) / 8));
  const Residue check = v * sqr(r);
  const Mask opposite = check == -u;
  const Residue root = select(opposite | (check == -u * curve.i), r * curve.i, r);
  return {(check == u) | opposite, negated_where(is_negative(root), root)};
}

std::array<Integer, 3> EdwardsGroup::generator() const {
  return {edwards25519().generator.x, edwards25519().generator.y, 1};
}

Triple EdwardsGroup::sum(const Triple& p, const Triple& q) const {
  return edwards_sum(Completed::of(p), Completed::of(q)).projective();
}

Triple EdwardsGroup::multiple(const Triple& p, const std::vector<Scalar>& k) const {
  const unsigned bits = context().scalar_bits;
  const Recoding recoding = Recoding::windows(bits, window_bits - 1, bits - 1);
  const unsigned size = recoding.entries();
  const std::array table{Array(size), Array(size), Array(size), Array(size)};
  const auto store = [&](const Index& position, const Addend& entry) {
    table[0].store(position, entry.plus);
    table[1].store(position, entry.minus);
    table[2].store(position, entry.t);
    table[3].store(position, *entry.z);
  };
  Completed latest = Completed::of(p);
  const Addend step = addend(edwards_doubled(latest, 1));
  store(0, addend(latest));
  repeat(size - 1, [&](const Index& i) {
    latest = EdwardsLaw::plus(latest, step);
    store(i + 1, addend(latest));
  });

  const auto term = [&](std::size_t /*which*/, const Index& round, bool top) {
    const auto [at, positive] = read_digit(recoding, k[0], round, top);
    return EdwardsLaw::negated_if(!positive, {table[0].lookup(at), table[1].lookup(at),
                                              table[2].lookup(at), table[3].lookup(at)});
  };
  // The digits are those of k | 1, so an even k has one P too many.
  const Completed odd_multiple = sum_digits(EdwardsLaw(), recoding, 1, term);
  const Mask odd = k[0].bit(0);
  const Addend excess{select(odd, 1, table[1].load(0)), select(odd, 1, table[0].load(0)),
                      select(odd, 0, -table[2].load(0)), select(odd, 2, table[3].load(0))};
  return EdwardsLaw::plus(odd_multiple, excess).projective();
}

Triple EdwardsGroup::base_multiple(const Scalar& k, BaseMethod method) const {
  return fixed_multiple(EdwardsLaw(), edwards25519().generator, context().scalar_bits, k, method)
      .projective();
}

}  // namespace modlane::curves
