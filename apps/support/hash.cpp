// The plain states are deprecated, but OpenSSL has nothing as fast in their place.
#define OPENSSL_SUPPRESS_DEPRECATED
#include "modlane/support/hash.hpp"

#include <openssl/sha.h>

#include <algorithm>

namespace modlane::support {
namespace {

constexpr std::array<std::size_t, 5> digest_lengths{20, 28, 32, 48, 64};  // In the order of Hash.

}  // namespace

std::size_t digest_bytes(Hash hash) { return digest_lengths.at(static_cast<std::size_t>(hash)); }

std::optional<Hash> hash_of_length(std::size_t bytes) {
  const auto* const found = std::ranges::find(digest_lengths, bytes);
  if (found == digest_lengths.end()) return std::nullopt;
  return static_cast<Hash>(found - digest_lengths.begin());
}

ShortSecret sha256(ByteList message) { return Hasher(Hash::sha256).add(message).finish(); }

Hasher::Hasher(Hash hash) : hash_(hash) {
  if (hash == Hash::sha1) SHA1_Init(state<SHA_CTX>());
  if (hash == Hash::sha224) SHA224_Init(state<SHA256_CTX>());
  if (hash == Hash::sha256) SHA256_Init(state<SHA256_CTX>());
  if (hash == Hash::sha384) SHA384_Init(state<SHA512_CTX>());
  if (hash == Hash::sha512) SHA512_Init(state<SHA512_CTX>());
}

// SHA-224 and SHA-384 differ from their longer siblings only in the state that they start from.
Hasher& Hasher::add(ByteList strings) {
  for (const Bytes each : strings) {
    if (each.empty()) continue;
    if (hash_ == Hash::sha1) {
      SHA1_Update(state<SHA_CTX>(), each.data(), each.size());
    } else if (hash_ <= Hash::sha256) {
      SHA256_Update(state<SHA256_CTX>(), each.data(), each.size());
    } else {
      SHA512_Update(state<SHA512_CTX>(), each.data(), each.size());
    }
  }
  return *this;
}

ShortSecret Hasher::finish() {
  ShortSecret digest(digest_bytes(hash_));
  if (hash_ == Hash::sha1) {
    SHA1_Final(digest.writable().data(), state<SHA_CTX>());
  } else if (hash_ <= Hash::sha256) {
    SHA256_Final(digest.writable().data(), state<SHA256_CTX>());
  } else {
    SHA512_Final(digest.writable().data(), state<SHA512_CTX>());
  }
  return digest;
}

Hmac::Hmac(Hash hash, Bytes key) : inner_(hash), outer_(hash) {
  std::array<std::uint8_t, SHA512_CBLOCK> padded{};
  const Bytes block = Bytes(padded).first(hash <= Hash::sha256 ? SHA256_CBLOCK : SHA512_CBLOCK);
  if (key.size() > block.size()) {
    std::ranges::copy(Hasher(hash).add({key}).finish().bytes(), padded.begin());
  } else {
    std::ranges::copy(key, padded.begin());
  }
  for (std::uint8_t& byte : padded) byte ^= 0x36;
  inner_.add({block});
  for (std::uint8_t& byte : padded) byte ^= 0x36 ^ 0x5c;
  outer_.add({block});
  explicit_bzero(padded.data(), padded.size());
}

ShortSecret Hmac::finish(Hasher& inner) const {
  return Hasher(outer_).add({inner.finish().bytes()}).finish();
}

ShortSecret Hmac::of(ByteList message) const { return finish(Hasher(inner_).add(message)); }

void Hmac::expand(ByteList info, MutableBytes out) const {
  ShortSecret block(0);
  for (std::uint8_t counter = 1; !out.empty(); ++counter) {
    block = finish(Hasher(inner_).add({block.bytes()}).add(info).add({Bytes(&counter, 1)}));
    const std::size_t size = std::min(out.size(), block.bytes().size());
    std::copy_n(block.bytes().begin(), size, out.begin());
    out = out.subspan(size);
  }
}

}  // namespace modlane::support
