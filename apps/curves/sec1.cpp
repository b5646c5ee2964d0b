// Points of a short Weierstrass curve, from and to SEC 1.
#include <algorithm>

#include "apps/curves/der.hpp"
#include "apps/curves/jacobian.hpp"
#include "apps/curves/weierstrass.hpp"

namespace modlane::curves {
namespace {

Residue y_squared(const Weierstrass& curve, const Residue& x) {
  return (sqr(x) + curve.a) * x + curve.b;
}

// The result is junk if `a` is not a square. With p - 1 = 2^s q this is Tonelli and Shanks's
// method, run for its longest case in every lane; for s = 1 only the power is left.
Residue square_root(const Residue& a, const Integer& p) {
  const unsigned s = mpz_scan1(Integer(p - 1).get_mpz_t(), 0);
  const Integer q = p >> s;
  Integer non_square = 2;
  while (mpz_legendre(non_square.get_mpz_t(), p.get_mpz_t()) != -1) ++non_square;

  const Residue start = pow_vartime(a, Integer(q / 2));
  Residue root = start * a;
  Residue error = start * root;  // root^2 / a. Each round halves the bound on its order.
  Residue unit = power(non_square, q, p);
  repeat(s - 1, [&](const Index& round) {
    Residue sign = error;
    repeat((s - 2) - round, [&] { sign = sqr(sign); });
    const Mask good = sign == 1;
    root = select(good, root, root * unit);
    unit = sqr(unit);
    error = select(good, error, error * unit);
  });
  return root;
}

Formula decompress(const CurveContext& context) {
  return Formula([&](const Residue& x, const Scalar& parity) {
    const Residue y = square_root(y_squared(context.curve, x), context.curve.p);
    return select(bits(y, 0, 1) == parity.window(0, 1), y, -y);
  });
}

// Also computes twice y.
Formula is_on_curve(const CurveContext& context) {
  return Formula([&](const Residue& x, const Residue& y) {
    return std::pair(sqr(y) == y_squared(context.curve, x), y * 2);
  });
}

// The point may have any order, so every addition is complete.
Formula is_in_subgroup(const CurveContext& context) {
  return Formula([&](const Residue& x, const Residue& twice_y, const Arguments& order_bits) {
    const GroupLaw law(context.curve);
    const Affine point{x, twice_y};
    Jacobian sum{1, 1, 0};
    repeat(order_bits.size(), [&](const Index& i) {
      sum = law.doubled(sum);
      repeat(order_bits[i], [&] { sum = law.add_complete(sum, point); });
    });
    return sum.z == 0;
  });
}

Formula affine(const CurveContext& context) {
  return Formula(
      [&](const Secret<Residue>& x, const Secret<Residue>& y, const Secret<Residue>& inverse) {
        const Affine point = rescale({x, y}, inverse);
        return std::pair(point.x, point.y * Integer((context.curve.p + 1) / 2));
      });
}

// This uses Hasse's bound, so that it does not rest on the stated cofactor.
bool may_have_other_points(const Weierstrass& curve) {
  const Integer excess = 2 * curve.order - curve.p - 1;
  return excess < 0 || excess * excess <= 4 * curve.p;
}

// Leaves the parity in y if the point is compressed.
CurveStatus parse(const CurveContext& context, Bytes bytes, std::span<Limb> x, std::span<Limb> y) {
  const std::size_t size = context.field_bytes;
  if (bytes.size() == 1 && bytes[0] == infinity) return CurveStatus::point_at_infinity;
  // Ethereum leaves out the first byte. On a toy curve that could be a compressed point.
  const bool bare = bytes.size() == 2 * size && !context.name.empty();
  if (bytes.size() == 1 + size && (bytes[0] == even_y || bytes[0] == odd_y)) {
    std::ranges::fill(y, 0);
    y[0] = bytes[0] & 1U;
  } else if (bare || (bytes.size() == 1 + 2 * size && bytes[0] == both_coordinates)) {
    read_big_endian(bytes.last(size), y);
  } else {
    return CurveStatus::bad_point_encoding;
  }
  read_big_endian(bytes.subspan(bare ? 0 : 1, size), x);
  const bool in_range = is_below(x, context.curve.p) && is_below(y, context.curve.p);
  return in_range ? CurveStatus::ok : CurveStatus::coordinate_out_of_range;
}

void find_y(const Chunk& chunk, const PointColumns& points, const std::vector<std::size_t>& items) {
  const LimbColumn x(items.size(), chunk.context.field_bits);
  const LimbColumn parity(items.size(), 1);
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::ranges::copy(points.x[items[i]], x[i].begin());
    parity[i][0] = points.y[items[i]][0];
  }
  const Results y = chunk.in_field(decompress, {x, parity});
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::ranges::copy(y.limbs(i), points.y[items[i]].begin());
  }
}

void write_point(const Chunk& chunk, std::size_t item, std::span<const Limb> x,
                 std::span<const Limb> y, PointForm form) {
  const std::size_t size = chunk.context.field_bytes;
  const std::span<std::uint8_t> bytes = chunk.output(item, encoded_size(chunk.context, form));
  write_big_endian(x, bytes.subspan(form == PointForm::x ? 0 : 1, size));
  if (form == PointForm::compressed) bytes[0] = even_y | (y[0] & 1);
  if (form == PointForm::uncompressed) {
    bytes[0] = both_coordinates;
    write_big_endian(y, bytes.last(size));
  }
}

}  // namespace

PointColumns WeierstrassGroup::read(const Chunk& chunk, const ByteStrings& encoded,
                                    Identity identity) const {
  const Weierstrass& curve = context().curve;
  const std::size_t count = encoded.size();
  PointColumns points(count, context().field_bits);
  enum class Kind : std::uint8_t { whole, compressed, at_infinity };
  std::vector<Kind> kinds(count);
  // The generator stands in for what has no coordinates.
  chunk.for_each(count, [&](std::size_t item) {
    const Bytes bytes = without_spki(encoded[item], context().algorithm);
    const CurveStatus status = parse(context(), bytes, points.x[item], points.y[item]);
    assign(points.z[item], Limb{1});
    if (status == CurveStatus::ok) {
      if (bytes.size() == 1 + context().field_bytes) kinds[item] = Kind::compressed;
      return;
    }
    points.assign(item, {curve.x, curve.y, 1});
    if (status == CurveStatus::point_at_infinity && identity == Identity::allowed) {
      kinds[item] = Kind::at_infinity;
    } else {
      chunk.fail(item, count, status);
    }
  });
  std::vector<std::size_t> compressed;
  for (std::size_t item = 0; item < count; ++item) {
    if (kinds[item] == Kind::compressed) compressed.push_back(item);
  }
  if (!compressed.empty()) find_y(chunk, points, compressed);

  const Results on_curve = chunk.in_field(is_on_curve, {points.x, points.y});
  const Results twice_y = on_curve.output(1);
  chunk.for_each(count, [&](std::size_t item) {
    std::ranges::copy(twice_y.limbs(item), points.y[item].begin());
    if (kinds[item] == Kind::at_infinity) assign(points.z[item], Limb{0});
  });
  require(chunk, points, on_curve, CurveStatus::not_on_curve);
  if (may_have_other_points(curve)) {
    std::vector<std::uint32_t> order_bits;
    for (const char digit : curve.order.get_str(2)) order_bits.push_back(digit - '0');
    require(chunk, points, chunk.in_field(is_in_subgroup, {points.x, points.y, order_bits}),
            CurveStatus::not_in_subgroup);
  }
  return points;
}

void WeierstrassGroup::write(const Chunk& chunk, const std::vector<Operand>& points, PointForm form,
                             Identity identity) const {
  const Results x = to_affine(chunk, points);
  const Results y = x.output(1);
  chunk.for_each(chunk.count, [&](std::size_t item) {
    if (!chunk.ok(item)) return;
    if (x.status(item) == Status::ok) {
      write_point(chunk, item, x.limbs(item), y.limbs(item), form);
    } else if (identity == Identity::allowed && form != PointForm::x) {
      chunk.output(item, 1)[0] = infinity;
    } else {
      chunk.fail(item, chunk.count, CurveStatus::point_at_infinity);
    }
  });
}

Results to_affine(const Chunk& chunk, const std::vector<Operand>& points) {
  const Results inverse = chunk.engine.inv(points[2], chunk.context.curve.p);
  return chunk.in_field(affine, {points[0], points[1], inverse});
}

}  // namespace modlane::curves
