#include "tests/curves/openssl_peer.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>

namespace modlane::test {
namespace {

constexpr std::size_t longest = 160;

Owned<EVP_PKEY> generate(const Curve& curve) {
  std::string name = curve.name();
  if (name.starts_with('p') && name.size() == 4) name.replace(0, 1, "P-");
  return own(
      EVP_PKEY_Q_keygen(nullptr, nullptr, curve.montgomery() ? name.c_str() : "EC", name.c_str()),
      EVP_PKEY_free);
}

Owned<EVP_PKEY_CTX> context(EVP_PKEY* key, int (*start)(EVP_PKEY_CTX*)) {
  auto made = own(EVP_PKEY_CTX_new(key, nullptr), EVP_PKEY_CTX_free);
  if (start != nullptr) require_openssl(start(made.get()) == 1);
  return made;
}

// `fill` takes room and its size, which it sets to the length.
template <class Fill>
OpensslKey::String filled(const Fill& fill) {
  OpensslKey::String bytes(longest);
  std::size_t size = bytes.size();
  require_openssl(fill(bytes.data(), &size) == 1);
  bytes.resize(size);
  return bytes;
}

}  // namespace

OpensslKey::OpensslKey(const Curve& curve)
    : curve_(curve),
      key_(generate(curve)),
      agreeing_(context(key_.get(), EVP_PKEY_derive_init)),
      signing_(context(key_.get(), curve.montgomery() ? nullptr : EVP_PKEY_sign_init)),
      verifying_(context(key_.get(), curve.montgomery() ? nullptr : EVP_PKEY_verify_init)) {}

OpensslKey::String OpensslKey::scalar() const {
  return filled([&](std::uint8_t* room, std::size_t* size) {
    if (curve_.montgomery()) return EVP_PKEY_get_raw_private_key(key_.get(), room, size);
    BIGNUM* number = nullptr;
    require_openssl(EVP_PKEY_get_bn_param(key_.get(), OSSL_PKEY_PARAM_PRIV_KEY, &number) == 1);
    *size = BN_bn2binpad(own(number, BN_free).get(), room, static_cast<int>(curve_.scalar_bytes()));
    return 1;
  });
}

OpensslKey::String OpensslKey::point() const {
  return filled([&](std::uint8_t* room, std::size_t* size) {
    return EVP_PKEY_get_octet_string_param(key_.get(), OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, room,
                                           *size, size);
  });
}

OpensslKey::String OpensslKey::agree(const OpensslKey& other) const {
  require_openssl(EVP_PKEY_derive_set_peer_ex(agreeing_.get(), other.key_.get(), 0) == 1);
  return filled([&](std::uint8_t* room, std::size_t* size) {
    return EVP_PKEY_derive(agreeing_.get(), room, size);
  });
}

OpensslKey::String OpensslKey::sign(Bytes digest) const {
  return filled([&](std::uint8_t* room, std::size_t* size) {
    return EVP_PKEY_sign(signing_.get(), room, size, digest.data(), digest.size());
  });
}

bool OpensslKey::verify(Bytes digest, Bytes signature) const {
  const int verdict = EVP_PKEY_verify(verifying_.get(), signature.data(), signature.size(),
                                      digest.data(), digest.size());
  ERR_clear_error();
  return verdict == 1;
}

}  // namespace modlane::test
