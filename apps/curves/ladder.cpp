// Montgomery's ladder has no exceptional case on the curve or on its twist: every multiple that is
// infinity ends with Z = 0. So does u = 0, which has order 2.
#include "apps/curves/ladder.hpp"

#include <algorithm>

#include "apps/curves/der.hpp"
#include "apps/curves/multiply.hpp"

namespace modlane::curves {
namespace {

// u = X / Z.
struct Projective {
  Residue x, z;
};

Projective doubled(const Projective& p, unsigned a24) {
  const Residue aa = sqr(p.x + p.z);
  const Residue bb = sqr(p.x - p.z);
  const Residue e = aa - bb;
  return {aa * bb, e * (aa + e * a24)};
}

// The ladder holds mP and (m + 1)P, of which a round doubles one and adds the two. The sum needs no
// swap, so a round only selects what to double: the same point as before, or the other where the
// scalar's bits change.
Formula ladder(const CurveContext& context) {
  return Formula([&](const Secret<Scalar>& changes, const Residue& u) {
    const unsigned a24 = context.montgomery->a24;
    const unsigned zeros = context.montgomery->cofactor_bits;
    const unsigned top = context.scalar_bits - 1;
    Projective sum{u, 1};
    Projective twice = doubled(sum, a24);
    repeat(top - zeros, [&](const Index& round) {
      const Mask changed = changes.bit((top - 1) - round);
      // This is doubled() and the differential addition, in an order that lets steps overlap.
      const Residue a = twice.x + twice.z;
      const Residue c = sum.x + sum.z;
      const Residue d = sum.x - sum.z;
      const Residue aa = sqr(select(changed, c, a));
      const Residue da = d * a;
      const Residue b = twice.x - twice.z;
      const Residue bb = sqr(select(changed, d, b));
      const Residue cb = c * b;
      const Residue e = aa - bb;
      twice.x = aa * bb;
      const Residue f = aa + e * a24;
      const Residue minus = da - cb;
      twice.z = e * f;
      const Residue plus = da + cb;
      const Residue minus2 = sqr(minus);
      sum.x = sqr(plus);
      sum.z = u * minus2;
    });
    const Mask changed = changes.bit(zeros - 1);
    Projective result{select(changed, sum.x, twice.x), select(changed, sum.z, twice.z)};
    repeat(zeros, [&] { result = doubled(result, a24); });
    return std::pair(result.x, result.z);
  });
}

// u = (1 + y) / (1 - y).
Formula u_of_edwards(const CurveContext& /*context*/) {
  return Formula(
      [](const Secret<Residue>& y, const Secret<Residue>& z) { return std::pair(z + y, z - y); });
}

void clamp(const CurveContext& context, std::span<Limb> k) {
  k.front() &= ~Limb{0} << context.montgomery->cofactor_bits;
  k.back() |= Limb{1} << (context.scalar_bits - 1) % 64;
}

// Sets each bit that differs from the one above it.
void mark_changes(std::span<Limb> k) {
  for (std::size_t i = 0; i < k.size(); ++i) {
    k[i] ^= k[i] >> 1 | (i + 1 < k.size() ? k[i + 1] << 63 : 0);
  }
}

// Bits above the field's length are dropped. A string of the wrong length fails its item and is
// read as 0. A point may come as SPKI.
LimbColumn read_strings(const Chunk& chunk, const ByteStrings& encoded, CurveStatus cause) {
  const CurveContext& context = chunk.context;
  LimbColumn numbers(encoded.size(), context.field_bits);
  chunk.for_each(numbers.size(), [&](std::size_t item) {
    Bytes bytes = encoded[item];
    if (cause == CurveStatus::bad_point_encoding && bytes.size() > context.field_bytes) {
      bytes = without_spki(bytes, context.algorithm);
    }
    const std::span<Limb> number = numbers[item];
    if (bytes.size() == context.field_bytes) {
      read_little_endian(bytes, number);
      number.back() &= ~Limb{0} >> (64 * number.size() - context.field_bits);
    } else {
      chunk.fail(item, numbers.size(), cause);
      std::ranges::fill(number, 0);
    }
  });
  return numbers;
}

void write_u(const Chunk& chunk, const Results& u) {
  const std::size_t size = chunk.context.field_bytes;
  chunk.for_each(u.size(), [&](std::size_t item) {
    if (u.status(item) != Status::ok) chunk.fail(item, u.size(), CurveStatus::low_order);
    if (chunk.ok(item)) write_little_endian(u.limbs(item), chunk.output(item, size));
  });
}

void write_quotients(const Chunk& chunk, const Results& x_and_z) {
  const Integer& p = chunk.context.curve.p;
  write_u(chunk, chunk.engine.mul(x_and_z, chunk.engine.inv(x_and_z.output(1), p), p));
}

}  // namespace

void run_ladders(const Chunk& chunk, const ByteStrings& scalars, const ByteStrings& points) {
  const LimbColumn u = read_strings(chunk, points, CurveStatus::bad_point_encoding);
  const LimbColumn k = read_strings(chunk, scalars, CurveStatus::bad_scalar_length);
  for (std::size_t item = 0; item < k.size(); ++item) {
    clamp(chunk.context, k[item]);
    mark_changes(k[item]);
  }
  write_quotients(chunk, chunk.in_field(ladder, {k, u}));
}

void x25519_public_keys(const Chunk& chunk, const ByteStrings& scalars) {
  const LimbColumn k = read_strings(chunk, scalars, CurveStatus::bad_scalar_length);
  for (std::size_t item = 0; item < k.size(); ++item) clamp(chunk.context, k[item]);
  const Curve edwards("ed25519");
  const Results points =
      base_multiples({chunk.engine, chunk.order_engine, CurveContext::of(edwards), chunk.storage,
                      chunk.first, chunk.count},
                     k);
  write_quotients(chunk, chunk.in_field(u_of_edwards, {points.output(1), points.output(2)}));
}

void decode_u(const Chunk& chunk, const ByteStrings& points) {
  const LimbColumn u = read_strings(chunk, points, CurveStatus::bad_point_encoding);
  write_u(chunk, chunk.engine.reduce(u, chunk.context.curve.p));
}

}  // namespace modlane::curves
