// The one reader of keys that name their own curve, in modlane::curves. PrivateKey and
// modlane::ecies add bare hex to it. No Error repeats any part of a key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "modlane/curve_keys.hpp"
#include "modlane/ecies_scheme.hpp"

namespace modlane {

struct StoredKey {
  Curve curve;
  std::optional<PrivateKey> secret{};
  std::vector<std::uint8_t> point{};      ///< The public key, if there is no secret.
  std::optional<ecies::Scheme> scheme{};  ///< Only a Tink keyset has one.
  bool primary = false;                   ///< A Tink keyset tells senders to use this key.
};

/// Reads PKCS #8, SEC 1 or SPKI, as PEM, DER, or DER in base64 or hex; a JWK or a set of them; or
/// the enabled keys of a Tink keyset in JSON, newest first. Returns no key for any other text.
/// Throws Error if one of those is damaged, or has a key on another curve than `curve`.
std::vector<StoredKey> parse_keys(std::string_view text, const std::optional<Curve>& curve = {});

/// The only key, or the primary one. Throws Error if there is neither.
const StoredKey& main_key(const std::vector<StoredKey>& keys);
/// Throws Error if the key is a public one.
const PrivateKey& secret_of(const StoredKey& key);
/// Throws Error if the key is a private one.
const std::vector<std::uint8_t>& point_of(const StoredKey& key);

}  // namespace modlane
