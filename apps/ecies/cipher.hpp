// Authenticated encryption, on one OpenSSL context that serves message after message.
#pragma once

#include <openssl/types.h>

#include "modlane/curve_items.hpp"
#include "modlane/ecies_scheme.hpp"
#include "modlane/support/openssl.hpp"

namespace modlane::ecies {

using support::ByteList;
using support::bytes_of;
using support::digest_bytes;
using support::Hasher;
using support::Hmac;
using support::MutableBytes;
using support::sha256;
using support::ShortSecret;

template <std::size_t Size>
std::array<std::uint8_t, Size> big_endian(std::uint64_t value) {
  std::array<std::uint8_t, Size> bytes{};
  for (std::size_t i = Size; i-- > 0; value >>= 8) bytes[i] = value;
  return bytes;
}

/// With an HMAC, the key is the cipher's key and then the MAC's.
std::size_t key_bytes(Aead aead);
std::size_t tag_bytes(Aead aead);

class Cipher {
 public:
  Cipher(Aead aead, std::size_t nonce_bytes);

  /// `out` is as long as the input. Neither that nor the AAD may reach 2 GiB.
  void seal(Bytes key, Bytes nonce, Bytes aad, Bytes plaintext, MutableBytes out, MutableBytes tag);
  /// Leaves no plaintext in `out` if the tag is wrong.
  [[nodiscard]] bool open(Bytes key, Bytes nonce, Bytes aad, Bytes body, Bytes tag,
                          MutableBytes out);

 private:
  void run(bool sealing, Bytes key, Bytes nonce, Bytes aad, Bytes in, MutableBytes out);

  Aead aead_;
  Owned<EVP_CIPHER_CTX> context_;
};

}  // namespace modlane::ecies
