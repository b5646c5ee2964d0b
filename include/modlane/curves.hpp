// The whole API of modlane::curves: batches of scalar multiplications and ECDSA signatures.
//
// A scalar is big-endian, of any length, and in [1, order); a point is SEC 1, compressed or not.
// For x25519 and x448 both are the little-endian strings of RFC 7748. On a named curve, a point may
// also be SPKI in DER, or x and y alone, as in Ethereum. Any argument is shared or per item. Bad
// data fails its own item, and misuse throws Error.
//
// Time does not depend on a scalar's value, only on its length and on whether it is in range.
// Under `auto`, scalars stay on the back ends for which docs/reference/security.md has the
// evidence.
#pragma once

#include <cstdint>

#include "modlane/curve.hpp"
#include "modlane/curve_items.hpp"
#include "modlane/curve_keys.hpp"
#include "modlane/engine.hpp"
#include "modlane/hex.hpp"

namespace modlane {

/// Coordinates keep their leading zeros. x25519 and x448 have one form, whichever is asked for.
enum class PointForm : std::uint8_t { x, compressed, uncompressed };

/// Checks that each point is in range, on the curve, in its subgroup and not at infinity. For
/// x25519 and x448 every string of the right length is a point.
CurveResults decode_points(const Engine& engine, const Curve& curve, const ByteStrings& points,
                           PointForm form = PointForm::uncompressed);

/// scalar * point, for the points that pass decode_points; no other meets a scalar. With
/// PointForm::x this is ECDH, X25519 or X448.
CurveResults multiply(const Engine& engine, const Curve& curve, const ByteStrings& scalars,
                      const ByteStrings& points, PointForm form = PointForm::x);

/// scalar * the generator: the public keys of private ones.
CurveResults multiply_base(const Engine& engine, const Curve& curve, const ByteStrings& scalars,
                           PointForm form = PointForm::uncompressed);

/// `raw` is r and then s, each at the full width of a scalar.
enum class SignatureForm : std::uint8_t { der, raw };

struct SignOptions {
  SignatureForm form = SignatureForm::der;
  bool low_s = false;  ///< Gives the smaller of s and order - s, as Bitcoin and Ethereum demand.
};

/// ECDSA with the nonces of RFC 6979. A digest has 20, 28, 32, 48 or 64 bytes, and the SHA-1 or
/// SHA-2 function of that length makes its nonce.
CurveResults sign(const Engine& engine, const Curve& curve, const ByteStrings& keys,
                  const ByteStrings& digests, SignOptions options = {});

/// An item is ok, with no bytes, exactly if its signature is valid. DER must be strict, and a
/// digest must not be empty.
CurveResults verify(const Engine& engine, const Curve& curve, const ByteStrings& points,
                    const ByteStrings& digests, const ByteStrings& signatures,
                    SignatureForm form = SignatureForm::der);

}  // namespace modlane
