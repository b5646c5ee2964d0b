#include "apps/ecies/cipher.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <algorithm>
#include <bit>

namespace modlane::ecies {
namespace {

constexpr std::size_t mac_key_bytes = 32;
constexpr std::size_t chacha_nonce_bytes = 12;

/// In the order of Aead, and then the bare ChaCha20. Null where OpenSSL lacks one.
const EVP_CIPHER* algorithm(std::size_t index) {
  const auto fetch = [](const char* name) { return EVP_CIPHER_fetch(nullptr, name, nullptr); };
  static const std::array all{fetch("AES-128-GCM"),       fetch("AES-256-GCM"),
                              fetch("ChaCha20-Poly1305"), fetch("ChaCha20-Poly1305"),
                              fetch("AES-128-CTR"),       fetch("AES-256-CTR"),
                              fetch("AES-128-CTR"),       fetch("ChaCha20")};
  return all.at(index);
}
constexpr std::size_t bare_chacha = 7;

/// HChaCha20 is the first and last rows of a ChaCha20 block before the input is added to it.
ShortSecret hchacha20(Bytes key, Bytes nonce) {
  static_assert(std::endian::native == std::endian::little);
  const auto context = own(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  ShortSecret block(64);
  std::uint8_t* const stream = block.writable().data();
  int size = 0;
  require_openssl(EVP_EncryptInit_ex2(context.get(), algorithm(bare_chacha), key.data(),
                                      nonce.data(), nullptr) == 1);
  require_openssl(EVP_EncryptUpdate(context.get(), stream, &size, stream, 64) == 1);
  ShortSecret subkey(32);
  const auto subtract = [&](std::size_t from, Bytes input, std::size_t to) {
    for (std::size_t at = 0; at < 16; at += 4) {
      std::uint32_t sum = 0;
      std::uint32_t term = 0;
      std::memcpy(&sum, stream + from + at, 4);
      std::memcpy(&term, &input[at], 4);
      sum -= term;
      std::memcpy(&subkey.writable()[to + at], &sum, 4);
    }
  };
  subtract(0, bytes_of("expand 32-byte k"), 0);
  subtract(48, nonce, 16);
  return subkey;
}

bool has_hmac(Aead aead) {
  return aead == Aead::aes128ctr_hmac || aead == Aead::tink_aes128ctr_hmac ||
         aead == Aead::tink_aes256ctr_hmac;
}

ShortSecret hmac_tag(Aead aead, Bytes key, Bytes nonce, Bytes body, Bytes aad) {
  const Hmac mac(Hash::sha256, key.last(mac_key_bytes));
  if (aead == Aead::aes128ctr_hmac) return mac.of({nonce, body, aad});
  return mac.of({aad, nonce, body, big_endian<8>(8 * aad.size())});
}

std::array<OSSL_PARAM, 2> tag_parameter(MutableBytes tag) {
  return {{OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag.data(), tag.size()),
           OSSL_PARAM_END}};
}

}  // namespace

std::size_t key_bytes(Aead aead) {
  if (has_hmac(aead)) return (aead == Aead::tink_aes256ctr_hmac ? 32 : 16) + mac_key_bytes;
  return aead == Aead::aes128gcm ? 16 : 32;
}

std::size_t tag_bytes(Aead aead) {
  return aead == Aead::aes128ctr_hmac || aead == Aead::tink_aes256ctr_hmac ? 32 : 16;
}

Cipher::Cipher(Aead aead, std::size_t nonce_bytes)
    : aead_(aead), context_(own(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free)) {
  const EVP_CIPHER* const cipher = algorithm(static_cast<std::size_t>(aead));
  require_openssl(EVP_CipherInit_ex2(context_.get(), cipher, nullptr, nullptr, 0, nullptr) == 1);
  if (aead == Aead::aes128gcm || aead == Aead::aes256gcm) {
    require_openssl(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_IVLEN,
                                        static_cast<int>(nonce_bytes), nullptr) == 1);
  }
}

void Cipher::run(bool sealing, Bytes key, Bytes nonce, Bytes aad, Bytes in, MutableBytes out) {
  const auto start = [&](Bytes secret, Bytes iv) {
    require_openssl(EVP_CipherInit_ex2(context_.get(), nullptr, secret.data(), iv.data(),
                                       sealing ? 1 : 0, nullptr) == 1);
  };
  const auto feed = [&](Bytes bytes, std::uint8_t* to) {
    if (bytes.empty()) return;
    int size = 0;
    require_openssl(EVP_CipherUpdate(context_.get(), to, &size, bytes.data(),
                                     static_cast<int>(bytes.size())) == 1);
  };
  if (aead_ == Aead::xchacha20poly1305) {
    std::array<std::uint8_t, chacha_nonce_bytes> tail{};
    std::ranges::copy(nonce.last(8), tail.begin() + 4);
    start(hchacha20(key, nonce).bytes(), tail);
  } else {
    start(key, nonce);
  }
  feed(aad, nullptr);
  feed(in, out.data());
}

void Cipher::seal(Bytes key, Bytes nonce, Bytes aad, Bytes plaintext, MutableBytes out,
                  MutableBytes tag) {
  if (has_hmac(aead_)) {
    run(true, key, nonce, {}, plaintext, out);
    std::ranges::copy(hmac_tag(aead_, key, nonce, out, aad).bytes().first(tag.size()), tag.begin());
    return;
  }
  run(true, key, nonce, aad, plaintext, out);
  int size = 0;
  require_openssl(EVP_CipherFinal_ex(context_.get(), tag.data(), &size) == 1);
  require_openssl(EVP_CIPHER_CTX_get_params(context_.get(), tag_parameter(tag).data()) == 1);
}

bool Cipher::open(Bytes key, Bytes nonce, Bytes aad, Bytes body, Bytes tag, MutableBytes out) {
  if (has_hmac(aead_)) {
    const ShortSecret expected = hmac_tag(aead_, key, nonce, body, aad);
    if (CRYPTO_memcmp(expected.bytes().data(), tag.data(), tag.size()) != 0) return false;
    run(false, key, nonce, {}, body, out);
    return true;
  }
  run(false, key, nonce, aad, body, out);
  std::array<std::uint8_t, 16> claimed{};
  std::ranges::copy(tag, claimed.begin());
  require_openssl(EVP_CIPHER_CTX_set_params(context_.get(), tag_parameter(claimed).data()) == 1);
  int size = 0;
  if (EVP_CipherFinal_ex(context_.get(), claimed.data(), &size) == 1) return true;
  if (!out.empty()) explicit_bzero(out.data(), out.size());
  ERR_clear_error();
  return false;
}

}  // namespace modlane::ecies
