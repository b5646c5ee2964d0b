// The check of BIP-340's Schnorr signatures: s G - e P must have the x of the signature, and an
// even y.
#include <algorithm>

#include "apps/curves/der.hpp"
#include "apps/curves/multiply.hpp"
#include "apps/curves/weierstrass.hpp"
#include "modlane/support/hash.hpp"

namespace modlane {
namespace curves {
namespace {

constexpr std::size_t bip340_bytes = 32;

// A key is the x of a point with an even y, so the odd y gives -P.
PointColumns negated_keys(const Chunk& chunk, const ByteStrings& keys) {
  constexpr std::size_t width = 1 + bip340_bytes;
  std::vector<std::uint8_t> points(keys.size() * width, both_coordinates);  // Malformed as it is.
  for (std::size_t item = 0; item < keys.size(); ++item) {
    if (keys[item].size() != bip340_bytes) continue;
    points[item * width] = odd_y;
    std::ranges::copy(keys[item], &points[item * width + 1]);
  }
  return chunk.context.group().read(chunk, {points, width}, Identity::refused);
}

void verify_bip340_chunk(const Chunk& chunk, const ByteStrings& keys, const ByteStrings& messages,
                         const ByteStrings& signatures) {
  const PointColumns signers = negated_keys(chunk, keys);
  const support::ShortSecret tag = support::sha256({support::bytes_of("BIP0340/challenge")});
  support::Hasher tagged(support::Hash::sha256);
  tagged.add({tag.bytes(), tag.bytes()});

  const LimbColumn r(chunk.count, 8 * bip340_bytes);
  const LimbColumn s(chunk.count, 8 * bip340_bytes);
  const LimbColumn e(chunk.count, 8 * bip340_bytes);
  chunk.for_each(chunk.count, [&](std::size_t item) {
    const Bytes signature = signatures[item];
    if (signature.size() != 2 * bip340_bytes) {
      chunk.fail(item, chunk.count, misfit_of_raw(signature));
      for (const LimbColumn* column : {&r, &s, &e}) assign((*column)[item], Limb{0});
      return;
    }
    read_big_endian(signature.first(bip340_bytes), r[item]);
    read_big_endian(signature.last(bip340_bytes), s[item]);
    if (!is_below(s[item], chunk.context.curve.order)) {
      chunk.fail(item, chunk.count, CurveStatus::wrong_signature);
    }
    support::Hasher hasher = tagged;
    hasher.add({signature.first(bip340_bytes), keys[item], messages[item]});
    read_big_endian(hasher.finish().bytes(), e[item]);
  });

  const Results x = to_affine(chunk, triple_of(combinations_vartime(chunk, s, e, signers)));
  const Results y = x.output(1);
  for (std::size_t item = 0; item < chunk.count; ++item) {
    if (x.status(item) != Status::ok || y.limbs(item)[0] % 2 != 0 ||
        !std::ranges::equal(x.limbs(item), r[item])) {
      chunk.fail(item, chunk.count, CurveStatus::wrong_signature);
    }
  }
}

}  // namespace
}  // namespace curves

CurveResults verify_bip340(const Engine& engine, const ByteStrings& keys,
                           const ByteStrings& messages, const ByteStrings& signatures) {
  const auto work = [&](const curves::Chunk& chunk) {
    curves::verify_bip340_chunk(chunk, chunk.slice(keys), chunk.slice(messages),
                                chunk.slice(signatures));
  };
  return curves::run_in_chunks(
      {engine, Curve("secp256k1"), {keys, messages, signatures}, 0, false, curves::check_products},
      work);
}

}  // namespace modlane
