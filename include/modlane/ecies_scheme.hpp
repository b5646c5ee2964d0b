// What senders and the recipient must agree on: no message says which scheme made it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "modlane/support/hash.hpp"

namespace modlane::ecies {

enum class Format : std::uint8_t { hpke, eciespy, tink, apple, geth };

using support::Hash;  // sha1, sha224, sha256, sha384 or sha512.

enum class Aead : std::uint8_t {
  aes128gcm,
  aes256gcm,
  chacha20poly1305,
  xchacha20poly1305,
  tink_aes128ctr_hmac,  ///< With HMAC-SHA256, cut to 16 bytes.
  tink_aes256ctr_hmac,  ///< With the whole HMAC-SHA256.
  aes128ctr_hmac,       ///< go-ethereum's, with HMAC-SHA256.
  export_only,          ///< For an HPKE context that only exports secrets.
};

/// The names that users choose from, each in the order of its enumeration.
inline constexpr std::array<std::string_view, 5> format_names{"hpke", "eciespy", "tink", "apple",
                                                              "geth"};
inline constexpr std::array<std::string_view, 5> hash_names{"sha1", "sha224", "sha256", "sha384",
                                                            "sha512"};
inline constexpr std::array<std::string_view, 6> aead_names{"aes128gcm",        "aes256gcm",
                                                            "chacha20poly1305", "xchacha20poly1305",
                                                            "aes128ctr-hmac",   "aes256ctr-hmac"};

/// The defaults are those of each format's makers. docs/reference/ecies.md says which format takes
/// which option; one that a format does not have is refused, never ignored.
struct Scheme {
  Format format = Format::hpke;
  Hash kdf = Hash::sha256;
  std::optional<Aead> aead{};
  std::string info{};                     ///< Bytes. Tink's context, and go-ethereum's s1.
  std::string salt{};                     ///< Bytes, from a Tink key.
  std::optional<std::uint32_t> key_id{};  ///< Messages start with Tink's prefix for this key.
  bool compressed = false;                ///< The ephemeral point is sent compressed.
  bool compressed_kdf = false;            ///< eciespy hashes compressed points.
  bool short_nonce = false;               ///< eciespy's GCM nonce has 12 bytes, not 16.
  bool zero_iv = false;                   ///< Apple's algorithms without VariableIV in their name.
  bool legacy_prefix = false;             ///< The prefix is that of Tink's LEGACY and CRUNCHY keys.
  bool bare_point = false;                ///< Tink's old form of the point, without its first byte.

  bool operator==(const Scheme&) const = default;
};

}  // namespace modlane::ecies
