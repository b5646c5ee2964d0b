#include "apps/ecies/key_schedule.hpp"

#include <algorithm>

namespace modlane::ecies {
namespace {

struct Kem {
  std::string_view curve;
  unsigned id;
  Hash hash;
};

const Kem& kem_of(const Curve& curve) {
  static constexpr std::array<Kem, 5> kems{{{"p256", 0x10, Hash::sha256},
                                            {"p384", 0x11, Hash::sha384},
                                            {"p521", 0x12, Hash::sha512},
                                            {"x25519", 0x20, Hash::sha256},
                                            {"x448", 0x21, Hash::sha512}}};
  for (const Kem& kem : kems) {
    if (kem.curve == curve.name()) return kem;
  }
  throw Error("HPKE takes a key on x25519, x448, p256, p384 or p521");
}

unsigned kdf_id(Hash hash) {
  if (hash < Hash::sha256) throw Error("HPKE's KDF is sha256, sha384 or sha512");
  return 1 + static_cast<unsigned>(hash) - static_cast<unsigned>(Hash::sha256);
}

unsigned aead_id(Aead aead) {
  if (aead == Aead::export_only) return 0xffff;
  if (aead > Aead::chacha20poly1305) {
    throw Error("HPKE's AEAD is aes128gcm, aes256gcm or chacha20poly1305");
  }
  return 1 + static_cast<unsigned>(aead);
}

std::vector<std::uint8_t> joined(ByteList strings) {
  std::vector<std::uint8_t> all;
  for (const Bytes each : strings) std::ranges::copy(each, std::back_inserter(all));
  return all;
}

}  // namespace

LabeledKdf::LabeledKdf(const Curve& curve)
    : hash_(kem_of(curve).hash),
      suite_(joined({bytes_of("HPKE-v1KEM"), big_endian<2>(kem_of(curve).id)})) {}

LabeledKdf::LabeledKdf(const Curve& curve, Hash hash, Aead aead)
    : hash_(hash),
      suite_(joined({bytes_of("HPKE-v1HPKE"), big_endian<2>(kem_of(curve).id),
                     big_endian<2>(kdf_id(hash)), big_endian<2>(aead_id(aead))})) {}

ShortSecret LabeledKdf::extract(const Hmac& salt, std::string_view label, Bytes input,
                                Bytes more) const {
  return salt.of({suite_, bytes_of(label), input, more});
}

void LabeledKdf::expand(const Hmac& key, std::string_view label, Bytes info, Bytes more,
                        MutableBytes out) const {
  key.expand({big_endian<2>(out.size()), suite_, bytes_of(label), info, more}, out);
}

KeySchedule::KeySchedule(const Curve& curve, const hpke::Setup& setup, Bytes recipient,
                         Bytes sender)
    : kem_(curve),
      suite_(curve, setup.kdf, setup.aead),
      unsalted_(kem_.keyed({})),
      psk_(setup.psk.begin(), setup.psk.end()),
      public_keys_(joined({recipient, sender})),
      unsalted_suite_(suite_.keyed({})),
      info_hash_(suite_.extract(unsalted_suite_, "info_hash", setup.info)) {
  if (psk_.empty() != setup.psk_id.empty()) throw Error("a PSK and its id go together");
  if (!psk_.empty() && psk_.size() < 32) throw Error("a PSK has at least 32 bytes");
  const unsigned mode = (psk_.empty() ? 0 : 1) + (sender.empty() ? 0 : 2);
  context_ = joined(
      {big_endian<1>(mode), suite_.extract(unsalted_suite_, "psk_id_hash", setup.psk_id).bytes()});
}

Hmac KeySchedule::secret(Bytes enc, Bytes shared, Bytes shared_with_sender) const {
  const ShortSecret extracted = kem_.extract(unsalted_, "eae_prk", shared, shared_with_sender);
  ShortSecret agreed(digest_bytes(kem_.hash()));
  kem_.expand(kem_.keyed(extracted.bytes()), "shared_secret", enc, public_keys_, agreed.writable());
  return suite_.keyed(suite_.extract(suite_.keyed(agreed.bytes()), "secret", psk_).bytes());
}

void KeySchedule::derive_keys(const Hmac& secret, MutableBytes out,
                              std::optional<Bytes> info) const {
  const ShortSecret hash = info ? suite_.extract(unsalted_suite_, "info_hash", *info) : info_hash_;
  suite_.expand(secret, "key", context_, hash.bytes(), out.first(out.size() - hpke_nonce_bytes));
  suite_.expand(secret, "base_nonce", context_, hash.bytes(), out.last(hpke_nonce_bytes));
}

Hmac KeySchedule::exporter(const Hmac& secret) const {
  ShortSecret key(digest_bytes(suite_.hash()));
  suite_.expand(secret, "exp", context_, info_hash_.bytes(), key.writable());
  return suite_.keyed(key.bytes());
}

std::vector<std::uint8_t> checked_public_key(const Curve& curve, Bytes point) {
  const Engine engine({.threads = 1});
  // Only a multiplication shows that an x25519 or x448 point has low order.
  const CurveResults checked = curve.montgomery()
                                   ? multiply(engine, curve, random_scalars(curve, 1), point)
                                   : decode_points(engine, curve, point);
  if (!checked.ok()) throw Error("bad public key: " + std::string(describe(checked.status(0))));
  return joined({curve.montgomery() ? point.last(curve.field_bytes()) : checked[0]});
}

std::vector<std::uint8_t> public_key_of(const PrivateKey& key) {
  const CurveResults point = multiply_base(Engine({.threads = 1}), key.curve(), key.scalar());
  return joined({point[0]});
}

}  // namespace modlane::ecies
