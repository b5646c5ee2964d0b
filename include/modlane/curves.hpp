// Batches of scalar multiplications, signatures and hashes to curves, from bytes to bytes. With
// points.hpp, this is the API of modlane::curves.
//
// A scalar is big-endian, of any length, and in [1, order); a point is SEC 1, compressed or not.
// For x25519 and x448 both are the little-endian strings of RFC 7748, and for ristretto255 those of
// RFC 9496. For ed25519 they are the private and public keys of RFC 8032. On a named curve, a point
// may also be SPKI in DER, or x and y alone, as in Ethereum. Any argument is shared or per item.
// Bad data fails its own item, and misuse throws Error.
//
// Time does not depend on a scalar's value, only on its length and on whether it is in range.
// Under `auto`, scalars stay on the back ends for which docs/reference/security.md has the
// evidence.
#pragma once

#include <cstdint>
#include <string_view>

#include "modlane/curve.hpp"
#include "modlane/curve_items.hpp"
#include "modlane/curve_keys.hpp"
#include "modlane/engine.hpp"
#include "modlane/hex.hpp"

namespace modlane {

/// Coordinates keep their leading zeros. Only a Weierstrass curve has more than one form.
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

/// `raw` is r and then s, each at the full width of a scalar. `recoverable` has one more byte,
/// the recovery id v: bit 0 is the parity of the nonce point's y, and bit 1 is set if its x is
/// r + order.
enum class SignatureForm : std::uint8_t { der, raw, recoverable };

struct SignOptions {
  SignatureForm form = SignatureForm::der;
  bool low_s = false;  ///< Gives the smaller of s and order - s, as Bitcoin and Ethereum demand.
};

/// ECDSA with the nonces of RFC 6979. A digest has 20, 28, 32, 48 or 64 bytes, and the SHA-1 or
/// SHA-2 function of that length makes its nonce.
CurveResults sign(const Engine& engine, const Curve& curve, const ByteStrings& keys,
                  const ByteStrings& digests, SignOptions options = {});

struct VerifyOptions {
  /// A `raw` signature may end in a recovery id too. That plays no part in the verdict.
  SignatureForm form = SignatureForm::der;
  bool low_s = false;  ///< Refuses an s above half the order, with CurveStatus::high_s.
};

/// An item is ok, with no bytes, exactly if its signature is valid. DER must be strict, and a
/// digest must not be empty.
CurveResults verify(const Engine& engine, const Curve& curve, const ByteStrings& points,
                    const ByteStrings& digests, const ByteStrings& signatures,
                    VerifyOptions options = {});
inline CurveResults verify(const Engine& engine, const Curve& curve, const ByteStrings& points,
                           const ByteStrings& digests, const ByteStrings& signatures,
                           SignatureForm form) {
  return verify(engine, curve, points, digests, signatures, VerifyOptions{form});
}

/// The public key for which each `recoverable` signature is valid. v may also be 27 or 28. Nearly
/// every string has some key, so compare it with the one that is expected. Throws Error if the
/// curve's p is over twice its order, as v is then too short.
CurveResults recover(const Engine& engine, const Curve& curve, const ByteStrings& digests,
                     const ByteStrings& signatures, PointForm form = PointForm::uncompressed);

/// As verify, for Schnorr signatures on secp256k1. A key is the 32 bytes of x.
CurveResults verify_bip340(const Engine& engine, const ByteStrings& keys,
                           const ByteStrings& messages, const ByteStrings& signatures);

/// As verify, with the verdicts of libsodium 1.0.18: the key, R and S must be canonical, neither
/// point may have small order, and the equation must hold without the cofactor.
CurveResults verify_ed25519(const Engine& engine, const ByteStrings& keys,
                            const ByteStrings& messages, const ByteStrings& signatures);

/// RFC 9380, in a time that depends only on the messages' lengths. The suite is an ID such as
/// "P256_XMD:SHA-256_SSWU_RO_", or for such a random oracle just p256, p384, p521, secp256k1,
/// ed25519 or ristretto255. Throws Error for any other, or if the domain separation tag is empty.
CurveResults hash_to_curve(const Engine& engine, std::string_view suite, Bytes dst,
                           const ByteStrings& messages, PointForm form = PointForm::uncompressed);
Curve curve_of_suite(std::string_view suite);

}  // namespace modlane
