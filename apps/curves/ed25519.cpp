// Ed25519's keys and points (RFC 8032), and the check of its signatures. A point is y,
// little-endian, with the parity of x as the top bit.
#include <algorithm>

#include "apps/curves/der.hpp"
#include "apps/curves/edwards.hpp"
#include "apps/curves/multiply.hpp"
#include "modlane/support/hash.hpp"

namespace modlane {
namespace curves {
namespace {

constexpr Limb parity_bit = Limb{1} << 63;

// Computes x, and whether there is one. 0 has no odd twin.
Formula recover_x(const CurveContext& /*context*/) {
  return Formula([](const Residue& y, const Scalar& parity) {
    const Root x = root_of_ratio(sqr(y) - 1, sqr(y) * edwards25519().d + 1);
    const Mask odd = parity.bit(0);
    return std::pair(negated_where(odd, x.value), x.is_square & !(odd & (x.value == 0)));
  });
}

// The orders 1, 2 and 4 have y = 1, -1 and 0. Those of order 8 have x^2 = -y^2.
Formula has_large_order(const CurveContext& /*context*/) {
  return Formula([](const Residue& y) {
    const Residue yy = sqr(y);
    return y * (yy - 1) * ((yy * edwards25519().d + 2) * yy - 1) != 0;
  });
}

Formula is_neutral(const CurveContext& /*context*/) {
  return Formula([](const Residue& y, const Residue& z) { return y == z; });
}

Formula y_and_parity(const CurveContext& /*context*/) {
  return Formula(
      [](const Secret<Residue>& x, const Secret<Residue>& y, const Secret<Residue>& inverse) {
        return std::pair(y * inverse, is_negative(x * inverse));
      });
}

LimbColumn encode_ed25519(const Chunk& chunk, const std::vector<Operand>& points) {
  const Results inverse = chunk.engine.inv(points[2], chunk.context.curve.p);
  const Results y = chunk.in_field(y_and_parity, {points[0], points[1], inverse});
  if (!y.ok()) throw Error("internal error: a point of ed25519 has Z = 0");
  const Results parity = y.output(1);
  LimbColumn encoded(y.size(), 8 * edwards_bytes);
  chunk.for_each(y.size(), [&](std::size_t item) {
    std::ranges::copy(y.limbs(item), encoded[item].begin());
    encoded[item].back() |= parity.limbs(item)[0] << 63;
  });
  return encoded;
}

class Ed25519Group final : public EdwardsGroup {
 public:
  using EdwardsGroup::EdwardsGroup;

  // The scalar is the first half of the key's hash, clamped.
  [[nodiscard]] CurveStatus read_key(Bytes key, std::span<Limb> scalar) const override {
    if (key.size() != edwards_bytes) return CurveStatus::bad_scalar_length;
    const support::ShortSecret hash = support::Hasher(support::Hash::sha512).add({key}).finish();
    read_little_endian(hash.bytes().first(edwards_bytes), scalar);
    scalar.front() &= ~Limb{7};
    scalar.back() = (scalar.back() & ~parity_bit) | parity_bit >> 1;
    return CurveStatus::ok;
  }

  [[nodiscard]] PointColumns read(const Chunk& chunk, const ByteStrings& encoded,
                                  Identity identity) const override {
    PointColumns points = read_on_curve(chunk, encoded, false);
    const Results multiple =
        chunk.in_field(times_point, {points.x, points.y, points.z, context().curve.order});
    require(chunk, points, chunk.in_field(is_neutral, {multiple.output(1), multiple.output(2)}),
            CurveStatus::not_in_subgroup);
    if (identity == Identity::refused) {
      require(chunk, points, chunk.in_field(has_large_order, {points.y}),
              CurveStatus::point_at_infinity);
    }
    return points;
  }

  // A multiple of a point by a key is never the identity, as no clamped number is one of the order.
  void write(const Chunk& chunk, const std::vector<Operand>& points, PointForm /*form*/,
             Identity /*identity*/) const override {
    const LimbColumn encoded = encode_ed25519(chunk, points);
    chunk.for_each(chunk.count, [&](std::size_t item) {
      if (chunk.ok(item)) write_little_endian(encoded[item], chunk.output(item, edwards_bytes));
    });
  }

  // The keys of signatures, negated. They need not be in the subgroup.
  [[nodiscard]] PointColumns read_signers(const Chunk& chunk, const ByteStrings& encoded) const {
    PointColumns points = read_on_curve(chunk, encoded, true);
    require(chunk, points, chunk.in_field(has_large_order, {points.y}), CurveStatus::small_order);
    return points;
  }

 private:
  [[nodiscard]] PointColumns read_on_curve(const Chunk& chunk, const ByteStrings& encoded,
                                           bool negated) const {
    const std::size_t count = encoded.size();
    PointColumns points(count, context().field_bits);
    const LimbColumn parity(count, 1);
    chunk.for_each(count, [&](std::size_t item) {
      const Bytes whole = encoded[item];
      const Bytes bytes =
          whole.size() == edwards_bytes ? whole : without_spki(whole, context().algorithm);
      parity[item][0] = 0;
      if (bytes.size() != edwards_bytes) {
        return reject(chunk, points, item, CurveStatus::bad_point_encoding);
      }
      const std::span<Limb> y = points.y[item];
      read_little_endian(bytes, y);
      parity[item][0] = y.back() >> 63;
      y.back() &= ~parity_bit;
      assign(points.z[item], Limb{1});
      if (!is_below(y, context().curve.p)) {
        reject(chunk, points, item, CurveStatus::coordinate_out_of_range);
      }
    });
    const Results found = chunk.in_field(recover_x, {points.y, parity});
    const Results x = negated ? chunk.engine.neg(found, context().curve.p) : found;
    for (std::size_t item = 0; item < count; ++item) {
      std::ranges::copy(x.limbs(item), points.x[item].begin());
    }
    require(chunk, points, found.output(1), CurveStatus::not_on_curve);
    return points;
  }
};

// S B - h A must have the bytes of R, so an R that is not canonical never passes.
void verify_ed25519_chunk(const Chunk& chunk, const ByteStrings& keys, const ByteStrings& messages,
                          const ByteStrings& signatures) {
  const CurveContext& context = chunk.context;
  const PointColumns signers = Ed25519Group(context).read_signers(chunk, keys);
  const LimbColumn r_y(chunk.count, context.field_bits);
  const LimbColumn s(chunk.count, context.scalar_bits);
  const LimbColumn h(chunk.count, 512);
  chunk.for_each(chunk.count, [&](std::size_t item) {
    const Bytes signature = signatures[item];
    if (signature.size() != 2 * edwards_bytes) {
      chunk.fail(item, chunk.count, misfit_of_raw(signature));
    }
    if (!chunk.ok(item)) {
      for (const LimbColumn* column : {&r_y, &s, &h}) assign((*column)[item], Limb{0});
      return;
    }
    const Bytes r = signature.first(edwards_bytes);
    read_little_endian(r, r_y[item]);
    r_y[item].back() &= ~parity_bit;
    read_little_endian(signature.last(edwards_bytes), s[item]);
    if (!is_below(s[item], context.curve.order)) {
      chunk.fail(item, chunk.count, CurveStatus::wrong_signature);
    }
    support::Hasher hasher(support::Hash::sha512);
    hasher.add({r, keys[item].last(edwards_bytes), messages[item]});
    read_little_endian(hasher.finish().bytes(), h[item]);
  });
  const Results large = chunk.in_field(has_large_order, {r_y});
  const LimbColumn found =
      encode_ed25519(chunk, triple_of(combinations_vartime(chunk, s, h, signers)));
  chunk.for_each(chunk.count, [&](std::size_t item) {
    if (!chunk.ok(item)) return;
    std::array<std::uint8_t, edwards_bytes> r{};
    write_little_endian(found[item], r);
    if (large.limbs(item)[0] == 0 || !std::ranges::equal(r, signatures[item].first(r.size()))) {
      chunk.fail(item, chunk.count, CurveStatus::wrong_signature);
    }
  });
}

}  // namespace

std::shared_ptr<const Group> ed25519_group(const CurveContext& context) {
  return std::make_shared<const Ed25519Group>(context);
}

}  // namespace curves

CurveResults verify_ed25519(const Engine& engine, const ByteStrings& keys,
                            const ByteStrings& messages, const ByteStrings& signatures) {
  const auto work = [&](const curves::Chunk& chunk) {
    curves::verify_ed25519_chunk(chunk, chunk.slice(keys), chunk.slice(messages),
                                 chunk.slice(signatures));
  };
  return curves::run_in_chunks(
      {engine, Curve("ed25519"), {keys, messages, signatures}, 0, false, curves::check_products},
      work);
}

}  // namespace modlane
