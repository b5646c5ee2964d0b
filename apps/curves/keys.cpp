// Private keys: random ones, those in hex, and how they are saved.
#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <algorithm>

#include "apps/curves/group.hpp"
#include "modlane/curves.hpp"
#include "modlane/files.hpp"
#include "modlane/key_files.hpp"
#include "modlane/support/hash.hpp"
#include "modlane/support/openssl.hpp"

namespace modlane {
namespace curves {
namespace {

// On the other curves, every string of the right length is a key.
bool has_range(const CurveContext& context) {
  return context.model == Model::weierstrass || context.model == Model::ristretto255;
}

CurveResults full_width(const CurveContext& context, Bytes scalar) {
  const auto storage = std::make_shared<ResultStorage>(1, context.scalar_bytes);
  const std::span<std::uint8_t> output = storage->output(0, context.scalar_bytes);
  const bool is_number = context.model == Model::weierstrass;
  if (!is_number && scalar.size() != output.size()) {
    throw Error("a key for " + context.name + " has " + std::to_string(output.size()) + " bytes");
  }
  const LimbColumn number(1, context.scalar_bits);
  if (has_range(context) && context.group().read_key(scalar, number[0]) != CurveStatus::ok) {
    throw Error(std::string(describe(CurveStatus::scalar_out_of_range)));
  }
  if (is_number) {
    write_big_endian(number[0], output);
  } else {
    std::ranges::copy(scalar, output.begin());
  }
  return ResultStorage::results(storage);
}

Owned<EVP_PKEY> to_openssl(const PrivateKey& key) {
  const int id = openssl_id(key.curve());
  const Bytes scalar = key.scalar();
  if (!key.curve().weierstrass()) {
    return own(EVP_PKEY_new_raw_private_key(id, nullptr, scalar.data(), scalar.size()),
               EVP_PKEY_free);
  }
  const CurveResults point = multiply_base(Engine({.threads = 1}), key.curve(), scalar);
  // A secure number goes into parameters that are wiped as well.
  const auto number = own(BN_secure_new(), BN_clear_free);
  const auto builder = own(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  OSSL_PARAM_BLD* list = builder.get();
  require_openssl(
      BN_bin2bn(scalar.data(), static_cast<int>(scalar.size()), number.get()) != nullptr &&
      OSSL_PARAM_BLD_push_utf8_string(list, OSSL_PKEY_PARAM_GROUP_NAME, OBJ_nid2sn(id), 0) == 1 &&
      OSSL_PARAM_BLD_push_BN(list, OSSL_PKEY_PARAM_PRIV_KEY, number.get()) == 1 &&
      OSSL_PARAM_BLD_push_octet_string(list, OSSL_PKEY_PARAM_PUB_KEY, point[0].data(),
                                       point[0].size()) == 1);
  const auto parameters = own(OSSL_PARAM_BLD_to_param(list), OSSL_PARAM_free);
  const auto context =
      own(EVP_PKEY_CTX_new_from_name(nullptr, id == NID_sm2 ? "SM2" : "EC", nullptr),
          EVP_PKEY_CTX_free);
  EVP_PKEY* made = nullptr;
  require_openssl(EVP_PKEY_fromdata_init(context.get()) == 1 &&
                  EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_KEYPAIR, parameters.get()) == 1);
  return own(made, EVP_PKEY_free);
}

PrivateKey from_hex(std::string_view text, const std::optional<Curve>& curve) {
  const std::string_view digits = without_hex_prefix(only_word(text));
  WipedBytes scalar((digits.size() + 1) / 2);
  if (digits.empty() || !read_hex(digits, scalar)) {
    throw Error(
        "no private key was found: expected PEM, DER, JWK, a Tink keyset, or one line of hex");
  }
  if (!curve) throw Error("a key in hex does not say what its curve is; name the curve");
  if (!curve->weierstrass() && digits.size() % 2 != 0) {
    throw Error("the key has an odd number of hex digits");
  }
  return {*curve, scalar};
}

}  // namespace
}  // namespace curves

CurveResults random_scalars(const Curve& curve, std::size_t count) {
  const curves::CurveContext& context = curves::CurveContext::of(curve);
  const auto storage = std::make_shared<curves::ResultStorage>(count, context.scalar_bytes);
  const auto draw = [&](std::size_t first, std::size_t items) {
    const auto size = static_cast<int>(items * context.scalar_bytes);
    require_openssl(RAND_priv_bytes(storage->start(first), size) == 1);
  };
  constexpr std::size_t at_once = 1024;
  const curves::LimbColumn number(1, context.scalar_bits);
  for (std::size_t item = 0; item < count; ++item) {
    if (item % at_once == 0) draw(item, std::min(at_once, count - item));
    const std::span<std::uint8_t> bytes = storage->output(item, context.scalar_bytes);
    std::uint8_t& top = curve.weierstrass() ? bytes.front() : bytes.back();
    for (; curves::has_range(context); draw(item, 1)) {
      top &= 0xffU >> (8 * bytes.size() - context.scalar_bits);
      if (context.group().read_key(bytes, number[0]) == CurveStatus::ok) break;
    }
  }
  return curves::ResultStorage::results(storage);
}

PrivateKey::PrivateKey(Curve curve, Bytes scalar)
    : curve_(std::move(curve)),
      scalar_(curves::full_width(curves::CurveContext::of(curve_), scalar)) {}

PrivateKey PrivateKey::generate(const Curve& curve) {
  const CurveResults scalar = random_scalars(curve, 1);
  return {curve, scalar[0]};
}

PrivateKey PrivateKey::parse(Bytes contents, const std::optional<Curve>& curve) {
  if (contents.empty()) throw Error("the key is empty");
  const std::string_view text =
      without_byte_order_mark({reinterpret_cast<const char*>(contents.data()), contents.size()});
  const std::vector<StoredKey> keys = parse_keys(text, curve);
  return keys.empty() ? curves::from_hex(text, curve) : secret_of(main_key(keys));
}

PrivateKey PrivateKey::read(const std::filesystem::path& path, const std::optional<Curve>& curve) {
  return parse_secret_file(path, max_key_file_bytes, [&](std::string_view text) {
    return parse(support::bytes_of(text), curve);
  });
}

void PrivateKey::save(const std::filesystem::path& path) const {
  const auto memory = own(BIO_new(BIO_s_secmem()), BIO_free_all);
  require_openssl(PEM_write_bio_PKCS8PrivateKey(memory.get(), curves::to_openssl(*this).get(),
                                                nullptr, nullptr, 0, nullptr, nullptr) == 1);
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &text));
  if (!create_secret_file(path, {text, size})) {
    throw Error(shown_file(path) + " already exists; a key never overwrites a file");
  }
}

}  // namespace modlane
