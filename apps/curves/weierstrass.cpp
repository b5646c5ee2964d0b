#include "apps/curves/weierstrass.hpp"

#include "apps/curves/jacobian.hpp"

namespace modlane::curves {
namespace {

// The law as signed_digits.hpp takes it.
struct JacobianLaw : GroupLaw {
  using Point = Jacobian;
  using Entry = Affine;
  static constexpr bool is_complete = false;

  static Jacobian lift(const Affine& q) { return {q.x, q.y, 1}; }
  static Affine negated_if(const Mask& mask, const Affine& q) {
    return {q.x, select(mask, -q.y, q.y)};
  }
  [[nodiscard]] Jacobian plus(const Jacobian& p, const Affine& q, bool complete) const {
    return complete ? add_complete(p, q) : add(p, q);
  }

  // No entry of a table is infinity.
  [[nodiscard]] Coordinates known_sum(const Coordinates& p, const Coordinates& q) const {
    return curves::known_sum(*curve, p, q).value();
  }
  [[nodiscard]] Coordinates known_negation(const Coordinates& p) const {
    return {p.x, curve->p - p.y};
  }
  static std::vector<Integer> row(const Coordinates& p) { return {p.x, 2 * p.y}; }
  static Affine entry(const std::vector<Residue>& row) { return {row[0], row[1]}; }

  const Weierstrass* curve;
};

struct PointArray {
  explicit PointArray(std::size_t size) : x(size), y(size) {}
  void store(const Index& position, const Affine& point) const {
    x.store(position, point.x);
    y.store(position, point.y);
  }

  Array x, y;
};

// Stores P, 3P, 5P ... with one Z, which it returns, and so needs no inversion. Each step adds 2P
// to jP, and j + 2 is below the order.
Residue store_odd_multiples(const GroupLaw& law, const Jacobian& point, const PointArray& table,
                            unsigned size) {
  const Jacobian twice = law.doubled(point);
  Affine step{twice.x, twice.y};
  Affine latest = rescale({point.x, point.y}, point.y);  // A doubling multiplies Z by Y.
  const Array ratios(size);
  repeat(size - 1, [&](const Index& i) {
    table.store(i, latest);
    const CoZSum next = add_co_z(step, latest);
    ratios.store(i, next.ratio);
    step = next.first;
    latest = next.sum;
  });
  table.store(size - 1, latest);

  Residue ratio = 1;
  repeat(size - 1, [&](const Index& done) {
    const Index i = (size - 2) - done;
    ratio *= ratios.load(i);
    table.store(i, rescale({table.x.load(i), table.y.load(i)}, ratio));
  });
  return twice.z * ratio;
}

}  // namespace

std::array<Integer, 3> WeierstrassGroup::generator() const {
  const Weierstrass& curve = context().curve;
  return {curve.x, 2 * curve.y % curve.p, 1};
}

Triple WeierstrassGroup::sum(const Triple& p, const Triple& q) const {
  const Jacobian r = GroupLaw(context().curve).add_any({p[0], p[1], p[2]}, {q[0], q[1], q[2]});
  return {r.x, r.y, r.z};
}

// Infinity gives a table of junk, but its Z = 0 is a factor of the result's. A second scalar
// multiplies the images of the table's points, whose x is beta times theirs.
Triple WeierstrassGroup::multiple(const Triple& p, const std::vector<Scalar>& k) const {
  const std::optional<Endomorphism>& map = context().endomorphism;
  const unsigned bits = context().scalar_bits;
  // Half the table is quicker to build and to scan, and stays in the L1 cache. That outweighs the
  // further additions unless the scalar is long or a round has two.
  const unsigned width = window_bits - (!map && bits <= 256 ? 1 : 0);
  const Recoding recoding = map ? Recoding::windows(map->bits, width, map->safe_bits)
                                : Recoding::windows(bits, width, bits - 1);

  const GroupLaw law(context().curve);
  const PointArray table(recoding.entries());
  const Residue z = store_odd_multiples(law, {p[0], p[1], p[2]}, table, recoding.entries());
  const auto term = [&](std::size_t which, const Index& round, bool top) {
    const Digit digit = read_signed_digit(recoding, k[which], round, top);
    Affine point{table.x.lookup(digit.position), table.y.lookup(digit.position)};
    if (which == 1) point.x *= map->beta;
    return JacobianLaw::negated_if(!digit.positive, point);
  };
  const Jacobian r =
      sum_digits(JacobianLaw{law.isomorphic(z), &context().curve}, recoding, k.size(), term);
  return {r.x, r.y, r.z * z};
}

Triple WeierstrassGroup::base_multiple(const Scalar& k, BaseMethod method) const {
  const Weierstrass& curve = context().curve;
  const Jacobian r = fixed_multiple(JacobianLaw{GroupLaw(curve), &curve}, {curve.x, curve.y},
                                    context().scalar_bits, k, method);
  return {r.x, r.y, r.z};
}

CurveStatus WeierstrassGroup::read_key(Bytes key, std::span<Limb> scalar) const {
  const bool in_range = declassify(read_scalar(key, context().curve.order, scalar));
  return in_range ? CurveStatus::ok : CurveStatus::scalar_out_of_range;
}

std::shared_ptr<const Group> weierstrass_group(const CurveContext& context) {
  return std::make_shared<const WeierstrassGroup>(context);
}

}  // namespace modlane::curves
