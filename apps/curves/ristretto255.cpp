// ristretto255 (RFC 9496): the even points of edwards25519, up to those of order 4. The names of
// the intermediate values are the RFC's.
#include <algorithm>

#include "apps/curves/edwards.hpp"

namespace modlane::curves {
namespace {

Residue absolute(const Residue& a) { return negated_where(is_negative(a), a); }

// Computes x and y, and whether s is an encoding.
Formula decode_ristretto255(const CurveContext& /*context*/) {
  return Formula([](const Secret<Residue>& s) {
    const Residue u1 = 1 - sqr(s);
    const Residue u2 = 1 + sqr(s);
    const Residue v = -(sqr(u1) * edwards25519().d) - sqr(u2);
    const Root inverse = root_of_ratio(1, v * sqr(u2));
    const Residue den_x = inverse.value * u2;
    const Residue x = absolute(s * den_x * 2);
    const Residue y = u1 * inverse.value * den_x * v;
    return std::tuple(x, y, inverse.is_square & !is_negative(s) & !is_negative(x * y) & (y != 0));
  });
}

Formula encode_ristretto255(const CurveContext& /*context*/) {
  return Formula::record([](Signature& signature) {
    const Edwards25519& curve = edwards25519();
    const Completed point = Completed::of(declare_triple(signature));
    const auto [x0, y0, z] = point.projective();
    const Residue t = point.e * point.h;
    const Residue u1 = (z + y0) * (z - y0);
    const Residue u2 = x0 * y0;
    const Residue inverse = root_of_ratio(1, u1 * sqr(u2)).value;
    const Residue den1 = inverse * u1;
    const Residue den2 = inverse * u2;
    const Residue z_inverse = den1 * den2 * t;
    const Mask rotate = is_negative(t * z_inverse);
    const Residue x = select(rotate, y0 * curve.i, x0);
    const Residue y = select(rotate, x0 * curve.i, y0);
    const Residue den = select(rotate, den1 * curve.root(divide(-1, 1 + curve.d, curve.p)), den2);
    signature.output(absolute(den * (z - negated_where(is_negative(x * z_inverse), y))));
  });
}

class RistrettoGroup final : public EdwardsGroup {
 public:
  using EdwardsGroup::EdwardsGroup;

  [[nodiscard]] CurveStatus read_key(Bytes key, std::span<Limb> scalar) const override {
    if (key.size() != edwards_bytes) return CurveStatus::bad_scalar_length;
    read_little_endian(key, scalar);
    const bool in_range = declassify(is_scalar(scalar, context().curve.order));
    return in_range ? CurveStatus::ok : CurveStatus::scalar_out_of_range;
  }

  [[nodiscard]] PointColumns read(const Chunk& chunk, const ByteStrings& encoded,
                                  Identity identity) const override {
    const std::size_t count = encoded.size();
    const LimbColumn s(count, context().field_bits);
    chunk.for_each(count, [&](std::size_t item) {
      const CurveStatus status = parse(encoded[item], s[item], identity);
      if (status == CurveStatus::ok) return;
      chunk.fail(item, count, status);
      assign(s[item], Limb{1});  // No point has it.
    });
    const Results x = chunk.in_field(decode_ristretto255, {s});
    const Results y = x.output(1);
    PointColumns points(count, context().field_bits);
    chunk.for_each(count, [&](std::size_t item) {
      std::ranges::copy(x.limbs(item), points.x[item].begin());
      std::ranges::copy(y.limbs(item), points.y[item].begin());
      assign(points.z[item], Limb{1});
    });
    require(chunk, points, x.output(2), CurveStatus::not_on_curve);
    return points;
  }

  // A multiple of a point by a key is never the identity.
  void write(const Chunk& chunk, const std::vector<Operand>& points, PointForm /*form*/,
             Identity /*identity*/) const override {
    const Results s = chunk.in_field(encode_ristretto255, points);
    chunk.for_each(chunk.count, [&](std::size_t item) {
      if (chunk.ok(item)) write_little_endian(s.limbs(item), chunk.output(item, edwards_bytes));
    });
  }

 private:
  [[nodiscard]] CurveStatus parse(Bytes bytes, std::span<Limb> s, Identity identity) const {
    if (bytes.size() != edwards_bytes) return CurveStatus::bad_point_encoding;
    read_little_endian(bytes, s);
    if (!declassify(is_below(s, context().curve.p))) return CurveStatus::coordinate_out_of_range;
    const bool refused = identity == Identity::refused && declassify(all_zero(s));
    return refused ? CurveStatus::point_at_infinity : CurveStatus::ok;
  }
};

}  // namespace

Completed map_to_ristretto255(const Residue& t) {
  const Edwards25519& curve = edwards25519();
  const Integer& d = curve.d;
  const Residue r = sqr(t) * curve.i;
  const Residue v = (-1 - r * d) * (r + d);
  const Root root = root_of_ratio((r + 1) * Integer(1 - d * d), v);
  const Residue s = select(root.is_square, root.value, -absolute(root.value * t));
  const Residue n = select(root.is_square, -1, r) * (r - 1) * Integer((d - 1) * (d - 1)) - v;
  // The RFC's root of a d - 1 is the odd one.
  return {s * v * 2, 1 + sqr(s), n * Integer(-curve.root(curve.p - d - 1)), 1 - sqr(s)};
}

std::shared_ptr<const Group> ristretto255_group(const CurveContext& context) {
  return std::make_shared<const RistrettoGroup>(context);
}

}  // namespace modlane::curves
