// The key schedule of RFC 9180, sections 4.1 and 5.1.
#pragma once

#include <vector>

#include "apps/ecies/cipher.hpp"
#include "modlane/hpke.hpp"

namespace modlane::ecies {

inline constexpr std::size_t hpke_nonce_bytes = 12;

/// LabeledExtract and LabeledExpand, for a KEM or for a whole suite.
class LabeledKdf {
 public:
  /// Both throw Error for what RFC 9180 does not define.
  explicit LabeledKdf(const Curve& curve);
  LabeledKdf(const Curve& curve, Hash hash, Aead aead);

  [[nodiscard]] Hash hash() const { return hash_; }
  [[nodiscard]] Hmac keyed(Bytes key) const { return {hash_, key}; }
  [[nodiscard]] ShortSecret extract(const Hmac& salt, std::string_view label, Bytes input,
                                    Bytes more = {}) const;
  void expand(const Hmac& key, std::string_view label, Bytes info, Bytes more,
              MutableBytes out) const;

 private:
  Hash hash_;
  std::vector<std::uint8_t> suite_;  // The version, and then the suite id.
};

/// Holds all that is the same for every message to one key.
class KeySchedule {
 public:
  /// Both keys are public and uncompressed; `sender` is empty unless the mode authenticates.
  KeySchedule(const Curve& curve, const hpke::Setup& setup, Bytes recipient, Bytes sender);

  /// Derives the secret from the encapsulated key and the one or two Diffie-Hellman results.
  [[nodiscard]] Hmac secret(Bytes enc, Bytes shared, Bytes shared_with_sender) const;
  /// Writes the key and then the base nonce. `info` takes the place of the setup's.
  void derive_keys(const Hmac& secret, MutableBytes out, std::optional<Bytes> info = {}) const;
  [[nodiscard]] Hmac exporter(const Hmac& secret) const;
  [[nodiscard]] const LabeledKdf& suite() const { return suite_; }

 private:
  LabeledKdf kem_;
  LabeledKdf suite_;
  Hmac unsalted_;
  WipedBytes psk_;
  std::vector<std::uint8_t> public_keys_;
  Hmac unsalted_suite_;
  std::vector<std::uint8_t> context_;  // Up to the hash of the info, which ends it.
  ShortSecret info_hash_;
};

/// Returns the uncompressed form. Throws Error unless the point is a public key on the curve.
std::vector<std::uint8_t> checked_public_key(const Curve& curve, Bytes point);
std::vector<std::uint8_t> public_key_of(const PrivateKey& key);

}  // namespace modlane::ecies
