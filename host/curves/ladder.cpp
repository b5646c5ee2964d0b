// Montgomery's ladder has no exceptional case on the curve or on its twist: every multiple that is
// infinity ends with Z = 0. So does u = 0, which has order 2.
#include "host/curves/ladder.hpp"

#include <algorithm>
#include <cstring>

#include "host/curves/numbers.hpp"

namespace modlane::curves {
namespace {

// u = X / Z.
struct Projective {
  Residue x, z;
};

// From X + Z and X - Z.
Projective doubled(const Residue& sum, const Residue& difference, unsigned a24) {
  const Residue aa = sqr(sum);
  const Residue bb = sqr(difference);
  const Residue e = aa - bb;
  const Residue scaled = e * a24;
  return {aa * bb, e * (aa + scaled)};
}

// Clamping is implied: the top bit counts as 1, and those above it and the lowest are never read.
Formula ladder(const Model& model) {
  return Formula([&](const Secret<Scalar>& k, const Residue& u) {
    const unsigned a24 = model.montgomery->a24;
    const unsigned lowest = model.montgomery->cofactor_bits;
    const unsigned top = model.scalar_bits - 1;
    // These are mP and (m + 1)P, and `twice` is the larger if the last bit was 1. Their sum needs
    // no swap, so a round only selects which of them to double.
    Projective twice = doubled(u + 1, u - 1, a24);
    Projective other{u, 1};
    Mask last(true);
    repeat(top - lowest, [&](const Index& round) {
      const Mask bit = k.bit((top - 1) - round);
      const Mask changed = bit ^ last;
      last = bit;
      const Residue a = twice.x + twice.z;
      const Residue b = twice.x - twice.z;
      const Residue c = other.x + other.z;
      const Residue d = other.x - other.z;
      const Residue da = d * a;
      const Residue cb = c * b;
      const Residue sum = select(changed, c, a);
      const Residue difference = select(changed, d, b);
      const Residue plus = da + cb;
      const Residue minus = da - cb;
      twice = doubled(sum, difference, a24);
      const Residue minus2 = sqr(minus);
      other = {sqr(plus), u * minus2};
    });
    Projective result{select(last, other.x, twice.x), select(last, other.z, twice.z)};
    repeat(lowest, [&] { result = doubled(result.x + result.z, result.x - result.z, a24); });
    return std::pair(result.x, result.z);
  });
}

// Without the bits above the field's. A string of the wrong length fails its item and is read as 0.
Numbers read_little_endian(const Piece& piece, const ByteStrings& encoded, CurveStatus cause) {
  const Model& model = piece.model;
  Numbers numbers(encoded.size(), model.field_bits);
  for (std::size_t item = 0; item < numbers.size(); ++item) {
    const Bytes bytes = encoded[item];
    const std::span<Limb> number = numbers[item];
    if (bytes.size() == model.field_bytes) {
      std::memcpy(number.data(), bytes.data(), bytes.size());
      number.back() &= ~Limb{0} >> (64 * number.size() - model.field_bits);
    } else {
      piece.fail(item, numbers.size(), cause);
      std::ranges::fill(number, 0);
    }
  }
  return numbers;
}

void write_little_endian(const Piece& piece, const Results& u) {
  const std::size_t size = piece.model.field_bytes;
  for (std::size_t item = 0; item < u.size(); ++item) {
    if (u.status(item) != Status::ok) piece.fail(item, u.size(), CurveStatus::low_order);
    if (piece.ok(item)) std::memcpy(piece.room(item, size).data(), u.limbs(item).data(), size);
  }
}

}  // namespace

void run_ladders(const Piece& piece, const ByteStrings& scalars, const ByteStrings& points) {
  const Numbers u = read_little_endian(piece, points, CurveStatus::bad_point_encoding);
  const Numbers k = read_little_endian(piece, scalars, CurveStatus::bad_scalar_length);
  const Results result = piece.in_field(ladder, {k, u});
  const Integer& p = piece.model.curve.p;
  write_little_endian(piece, piece.engine.mul(result, piece.engine.inv(result.output(1), p), p));
}

void decode_u(const Piece& piece, const ByteStrings& points) {
  const Numbers u = read_little_endian(piece, points, CurveStatus::bad_point_encoding);
  write_little_endian(piece, piece.engine.reduce(u, piece.model.curve.p));
}

}  // namespace modlane::curves
