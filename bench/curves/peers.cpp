#include "bench/curves/peers.hpp"

#include <algorithm>
#include <array>
#include <memory>

#ifdef MODLANE_HAS_CRYPTO_MB
#include <crypto_mb/ec_nistp256.h>
#include <crypto_mb/ec_nistp384.h>
#include <crypto_mb/ec_nistp521.h>
#include <crypto_mb/x25519.h>
#endif
#ifdef MODLANE_HAS_SECP256K1
#include <secp256k1.h>
#include <secp256k1_ecdh.h>
#endif

namespace modlane::bench {

#ifdef MODLANE_HAS_CRYPTO_MB
namespace {

constexpr std::size_t lanes = 8;
using Words = std::array<int64u, 9>;

Words as_words(Bytes bytes, bool big_endian) {
  Words words{};
  auto* first = reinterpret_cast<std::uint8_t*>(words.data());
  std::ranges::copy(bytes, first);
  if (big_endian) std::reverse(first, first + bytes.size());
  return words;
}

Agreement prepare_crypto_mb(const Curve& curve, const CurveResults& scalars,
                            const CurveResults& points) {
  const std::size_t size = curve.field_bytes();
  const bool nist = !curve.montgomery();
  std::vector<std::array<Words, 3>> items;
  items.reserve(scalars.size());
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    items.push_back({as_words(scalars[i], nist),
                     as_words(points[i].subspan(nist ? 1 : 0, size), nist),
                     as_words(points[i].last(size), nist)});
  }
  auto* ecdh = mbx_nistp256_ecdh_mb8;
  if (curve.name() == "p384") ecdh = mbx_nistp384_ecdh_mb8;
  if (curve.name() == "p521") ecdh = mbx_nistp521_ecdh_mb8;
  return [=](std::vector<std::uint8_t>& secrets) {
    for (std::size_t first = 0; first < secrets.size() / size; first += lanes) {
      std::array<int8u*, lanes> out{};
      std::array<std::array<const int64u*, lanes>, 3> words{};
      std::array<std::array<const int8u*, lanes>, 3> bytes{};
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        out.at(lane) = &secrets[(first + lane) * size];
        for (std::size_t i = 0; i < words.size(); ++i) {
          words.at(i).at(lane) = items[first + lane].at(i).data();
          bytes.at(i).at(lane) = reinterpret_cast<const int8u*>(words.at(i).at(lane));
        }
      }
      const mbx_status status = nist ? ecdh(out.data(), words[0].data(), words[1].data(),
                                            words[2].data(), nullptr, nullptr)
                                     : mbx_x25519_mb8(out.data(), bytes[0].data(), bytes[1].data());
      if (status != 0) throw Error("crypto_mb failed");
    }
  };
}

}  // namespace

EcdhPeer crypto_mb() { return {"crypto_mb", prepare_crypto_mb}; }
#else
EcdhPeer crypto_mb() { return {"crypto_mb", nullptr}; }
#endif

#ifdef MODLANE_HAS_SECP256K1
namespace {

Agreement prepare_libsecp256k1(const Curve& curve, const CurveResults& scalars,
                               const CurveResults& points) {
  const std::shared_ptr<secp256k1_context> context(
      secp256k1_context_create(SECP256K1_CONTEXT_VERIFY), secp256k1_context_destroy);
  const auto keep_x = [](unsigned char* out, const unsigned char* x, const unsigned char*, void*) {
    std::copy_n(x, 32, out);
    return 1;
  };
  return [=, size = curve.field_bytes()](std::vector<std::uint8_t>& secrets) {
    for (std::size_t i = 0; i < secrets.size() / size; ++i) {
      secp256k1_pubkey point;
      if (secp256k1_ec_pubkey_parse(context.get(), &point, points[i].data(), points[i].size()) !=
              1 ||
          secp256k1_ecdh(context.get(), &secrets[i * size], &point, scalars[i].data(), keep_x,
                         nullptr) != 1) {
        throw Error("libsecp256k1 failed");
      }
    }
  };
}

}  // namespace

EcdhPeer libsecp256k1() { return {"libsecp256k1", prepare_libsecp256k1}; }
#else
EcdhPeer libsecp256k1() { return {"libsecp256k1", nullptr}; }
#endif

}  // namespace modlane::bench
