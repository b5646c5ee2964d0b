// Tells the forms of a key apart, and has OpenSSL read those that it knows.
#include "modlane/key_files.hpp"

#include <openssl/core_names.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "apps/curves/der.hpp"
#include "apps/curves/json_keys.hpp"
#include "modlane/files.hpp"
#include "modlane/support/encoding.hpp"
#include "modlane/support/hash.hpp"
#include "modlane/support/openssl.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace curves {
namespace {

Curve curve_of(const EVP_PKEY* key) {
  const char* type = EVP_PKEY_get0_type_name(key);
  const auto is = [&](const char* kind) { return EVP_PKEY_is_a(key, kind) == 1; };
  if (is("X25519") || is("X448") || is("ED25519")) return Curve(type);
  if (!is("EC") && !is("SM2")) {
    throw Error("the key's type is " + printable(type != nullptr ? type : "unknown") +
                ", not EC, SM2, X25519, X448 or ED25519");
  }
  std::array<char, 80> name{};
  if (EVP_PKEY_get_group_name(key, name.data(), name.size(), nullptr) != 1) {
    ERR_clear_error();
    throw Error("the key's curve has no name");
  }
  return Curve(name.data());
}

PrivateKey private_from_openssl(EVP_PKEY* key) {
  const Curve curve = curve_of(key);
  if (!curve.weierstrass()) {
    WipedBytes scalar(curve.scalar_bytes());
    std::size_t size = scalar.size();
    require_openssl(EVP_PKEY_get_raw_private_key(key, scalar.data(), &size) == 1);
    return {curve, scalar};
  }
  BIGNUM* number = nullptr;
  require_openssl(EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &number) == 1);
  const auto owner = own(number, BN_clear_free);
  WipedBytes scalar(std::max<std::size_t>(curve.scalar_bytes(), BN_num_bytes(number)));
  BN_bn2binpad(number, scalar.data(), static_cast<int>(scalar.size()));
  PrivateKey found(curve, scalar);
  const auto context = own(EVP_PKEY_CTX_new(key, nullptr), EVP_PKEY_CTX_free);
  if (EVP_PKEY_pairwise_check(context.get()) != 1) {
    ERR_clear_error();
    throw Error("the key is damaged: its private and public parts do not match");
  }
  return found;
}

StoredKey public_from_openssl(const EVP_PKEY* key) {
  const Curve curve = curve_of(key);
  std::vector<std::uint8_t> point(1 + 2 * curve.field_bytes());
  std::size_t size = 0;
  require_openssl(EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                                  point.size(), &size) == 1);
  point.resize(size);
  return key_pair(curve, point, {});
}

// Returns no key unless there is one in PEM or DER. A private key counts before a public one.
std::vector<StoredKey> decode_with_openssl(Bytes contents) {
  const auto memory = [&] {
    return own(BIO_new_mem_buf(contents.data(), static_cast<int>(contents.size())), BIO_free_all);
  };
  bool locked = false;
  const auto no_passphrase = [](char*, int, int, void* asked) {
    *static_cast<bool*>(asked) = true;
    return -1;
  };
  EVP_PKEY* key = PEM_read_bio_PrivateKey(memory().get(), nullptr, no_passphrase, &locked);
  if (key == nullptr) key = d2i_PrivateKey_bio(memory().get(), nullptr);
  if (key == nullptr)
    key = d2i_PKCS8PrivateKey_bio(memory().get(), nullptr, no_passphrase, &locked);
  const bool is_private = key != nullptr || locked;
  if (!is_private) key = PEM_read_bio_PUBKEY(memory().get(), nullptr, no_passphrase, &locked);
  if (!is_private && key == nullptr) key = d2i_PUBKEY_bio(memory().get(), nullptr);
  const Owned<EVP_PKEY> owner(key, EVP_PKEY_free);
  ERR_clear_error();
  if (key == nullptr && locked) {
    throw Error("the key has a passphrase; pipe it through 'openssl pkey' to remove that");
  }
  if (key == nullptr) return {};
  if (!is_private) return {public_from_openssl(key)};
  const PrivateKey secret = private_from_openssl(key);
  return {{secret.curve(), secret}};
}

std::vector<StoredKey> read_pem(std::string_view text) {
  const bool is_private = text.find("PRIVATE KEY-----") != std::string_view::npos;
  // It opens a key, and closes it. OpenSSL would take the first, which need not be the one meant.
  const std::string_view label = is_private ? "PRIVATE KEY-----" : "PUBLIC KEY-----";
  if (text.find(label, text.find(label) + 1) < text.rfind(label)) {
    throw Error(is_private ? "there is more than one private key; give each a file of its own"
                           : "there is more than one public key");
  }
  if (text.find("OPENSSH PRIVATE KEY") != std::string_view::npos) {
    throw Error("the key is in OpenSSH's format; run 'ssh-keygen -p -m PKCS8' on a copy of it");
  }
  std::vector<StoredKey> keys = decode_with_openssl(support::bytes_of(text));
  if (keys.empty() || keys.front().secret.has_value() != is_private) {
    throw Error("the PEM is damaged: is it cut short or indented, or were its line ends changed?");
  }
  return keys;
}

// DER in base64 or hex, on one line or on several.
std::vector<StoredKey> read_der_text(std::string_view text) {
  WipedText digits(only_word(text));
  if (digits.empty()) digits = text;
  std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
  WipedBytes der;
  const Encoding encoding = looks_like_hex(digits) ? Encoding::hex : Encoding::base64;
  // So OpenSSL gets no copy of a bare scalar.
  if (!read_encoded(digits, encoding, der) || !is_der_sequence(der)) return {};
  return decode_with_openssl(der);
}

std::vector<StoredKey> read_any_form(std::string_view text) {
  if (text.find(" KEY-----") != std::string_view::npos) return read_pem(text);
  if (text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n"))).starts_with('{')) {
    const JsonNode root = read_secret_json(text);
    const bool is_jwk = root.find("kty") != nullptr || root.find("keys") != nullptr;
    return is_jwk ? read_jwks(root) : read_tink_keyset(root);
  }
  // In DER, the tag of a version or of an algorithm's name comes this soon. No text has either.
  const bool binary = text.substr(0, 10).find_first_of("\2\6") != std::string_view::npos;
  return binary ? decode_with_openssl(support::bytes_of(text)) : read_der_text(text);
}

}  // namespace
}  // namespace curves

std::vector<StoredKey> parse_keys(std::string_view text, const std::optional<Curve>& curve) {
  if (text.size() > max_key_file_bytes) throw Error("a key is at most 64 KiB long");
  std::vector<StoredKey> keys = curves::read_any_form(without_byte_order_mark(text));
  for (const StoredKey& key : keys) {
    if (curve && curve->name() != key.curve.name()) {
      throw Error("the key is for " + key.curve.name() + ", not for " +
                  (curve->name().empty() ? "this curve" : curve->name()));
    }
  }
  return keys;
}

const StoredKey& main_key(const std::vector<StoredKey>& keys) {
  if (keys.size() == 1 && !keys.front().scheme) return keys.front();
  if (std::ranges::count(keys, true, &StoredKey::primary) != 1) {
    throw Error("one key is needed, but none of these is the enabled primary one");
  }
  return *std::ranges::find(keys, true, &StoredKey::primary);
}

const PrivateKey& secret_of(const StoredKey& key) {
  if (!key.secret) throw Error("this is a public key; the private one is needed");
  return *key.secret;
}

const std::vector<std::uint8_t>& point_of(const StoredKey& key) {
  if (key.secret) {
    throw Error("this is a private key, and the public one is needed; modlane pubkey prints that");
  }
  return key.point;
}

}  // namespace modlane
