#include "bench/curves/group_peers.hpp"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "modlane/support/openssl.hpp"

#ifdef MODLANE_HAS_CRYPTO_MB
#include <crypto_mb/ec_nistp256.h>
#include <crypto_mb/ed25519.h>
#include <crypto_mb/x25519.h>
#endif
#ifdef MODLANE_HAS_SECP256K1
#include <secp256k1_recovery.h>
#include <secp256k1_schnorrsig.h>
#endif
#ifdef MODLANE_HAS_SODIUM
#include <sodium.h>
#endif

namespace modlane::bench {
namespace {

void succeed(bool done) {
  if (!done) throw Error("the peer failed");
}

// `work` takes an item and room for a result of that size, and tells whether it succeeded.
template <class Work>
PeerWork one_by_one(std::size_t size, const Work& work) {
  return [=](Column& results) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].resize(size);
      succeed(work(i, results[i].data()));
    }
  };
}

PeerWork openssl_keys(const Columns& in) {
  const std::shared_ptr group =
      own(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1), EC_GROUP_free);
  const std::shared_ptr point = own(EC_POINT_new(group.get()), EC_POINT_free);
  const std::shared_ptr k = own(BN_new(), BN_free);
  const std::shared_ptr scratch = own(BN_CTX_new(), BN_CTX_free);
  return one_by_one(65, [=, &in](std::size_t i, std::uint8_t* out) {
    return BN_bin2bn(in[0][i].data(), 32, k.get()) != nullptr &&
           EC_POINT_mul(group.get(), point.get(), k.get(), nullptr, nullptr, scratch.get()) == 1 &&
           EC_POINT_point2oct(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, out, 65,
                              scratch.get()) == 65;
  });
}

#ifdef MODLANE_HAS_SECP256K1
const secp256k1_context* secp256k1() {
  static const auto context =
      own(secp256k1_context_create(SECP256K1_CONTEXT_NONE), secp256k1_context_destroy);
  return context.get();
}

PeerWork secp256k1_recovery(const Columns& in) {
  return one_by_one(65, [&](std::size_t i, std::uint8_t* out) {
    secp256k1_ecdsa_recoverable_signature signature;
    secp256k1_pubkey key;
    std::size_t size = 65;
    return secp256k1_ecdsa_recoverable_signature_parse_compact(
               secp256k1(), &signature, in[1][i].data(), in[1][i].back()) == 1 &&
           secp256k1_ecdsa_recover(secp256k1(), &key, &signature, in[0][i].data()) == 1 &&
           secp256k1_ec_pubkey_serialize(secp256k1(), out, &size, &key,
                                         SECP256K1_EC_UNCOMPRESSED) == 1;
  });
}

PeerWork secp256k1_bip340(const Columns& in) {
  return one_by_one(0, [&](std::size_t i, std::uint8_t* /*out*/) {
    secp256k1_xonly_pubkey key;
    return secp256k1_xonly_pubkey_parse(secp256k1(), &key, in[0][i].data()) == 1 &&
           secp256k1_schnorrsig_verify(secp256k1(), in[2][i].data(), in[1][i].data(), 32, &key) ==
               1;
  });
}
#endif

#ifdef MODLANE_HAS_SODIUM
PeerWork sodium_keys(const Columns& in) {
  return one_by_one(32, [&](std::size_t i, std::uint8_t* out) {
    return crypto_scalarmult_curve25519_base(out, in[0][i].data()) == 0;
  });
}

PeerWork sodium_ed25519(const Columns& in) {
  return one_by_one(0, [&](std::size_t i, std::uint8_t* /*out*/) {
    return crypto_sign_verify_detached(in[2][i].data(), in[1][i].data(), 32, in[0][i].data()) == 0;
  });
}

PeerWork sodium_ristretto255(const Columns& in) {
  return one_by_one(32, [&](std::size_t i, std::uint8_t* out) {
    return crypto_scalarmult_ristretto255(out, in[0][i].data(), in[1][i].data()) == 0;
  });
}
#endif

#ifdef MODLANE_HAS_CRYPTO_MB
constexpr std::size_t mb_lanes = 8;

// The addresses in eight items from `first` on.
template <class T, class Items>
std::array<T*, mb_lanes> lanes_of(Items& items, std::size_t first, std::size_t offset = 0) {
  std::array<T*, mb_lanes> lanes{};
  for (std::size_t i = 0; i < mb_lanes; ++i) {
    lanes.at(i) = reinterpret_cast<T*>(items[first + i].data() + offset);
  }
  return lanes;
}

template <class Work>
PeerWork by_eights(std::size_t size, const Work& work) {
  return [=](Column& results) {
    for (String& each : results) each.resize(size);
    for (std::size_t first = 0; first < results.size(); first += mb_lanes) {
      succeed(work(first, results) == 0);
    }
  };
}

Column little_endian(Column numbers) {
  for (String& each : numbers) std::ranges::reverse(each);
  return numbers;
}

PeerWork mb_p256_keys(const Columns& in) {
  return by_eights(65, [keys = little_endian(in[0])](std::size_t first, Column& out) {
    std::array<std::array<int64u, 8>, mb_lanes> points{};
    const mbx_status status = mbx_nistp256_ecpublic_key_mb8(
        lanes_of<int64u>(points, 0).data(), lanes_of<int64u>(points, 0, 4).data(), nullptr,
        lanes_of<const int64u>(keys, first).data(), nullptr);
    for (std::size_t i = 0; i < mb_lanes; ++i) {
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(points.at(i).data());
      out[first + i][0] = 4;
      std::reverse_copy(bytes, bytes + 32, &out[first + i][1]);
      std::reverse_copy(bytes + 32, bytes + 64, &out[first + i][33]);
    }
    return status;
  });
}

PeerWork mb_x25519_keys(const Columns& in) {
  return by_eights(32, [&](std::size_t first, Column& out) {
    return mbx_x25519_public_key_mb8(lanes_of<int8u>(out, first).data(),
                                     lanes_of<const int8u>(in[0], first).data());
  });
}

PeerWork mb_p256_signing(const Columns& in) {
  return by_eights(64, [&in, keys = little_endian(in[0]), nonces = little_endian(in[2])](
                           std::size_t first, Column& out) {
    return mbx_nistp256_ecdsa_sign_mb8(
        lanes_of<int8u>(out, first).data(), lanes_of<int8u>(out, first, 32).data(),
        lanes_of<const int8u>(in[1], first).data(), lanes_of<const int64u>(nonces, first).data(),
        lanes_of<const int64u>(keys, first).data(), nullptr);
  });
}

PeerWork mb_ed25519(const Columns& in) {
  return by_eights(0, [&](std::size_t first, Column& /*out*/) {
    std::array<int32u, mb_lanes> sizes{};
    sizes.fill(32);
    return mbx_ed25519_verify_mb8(lanes_of<const ed25519_sign_component>(in[2], first).data(),
                                  lanes_of<const ed25519_sign_component>(in[2], first, 32).data(),
                                  lanes_of<const int8u>(in[1], first).data(), sizes.data(),
                                  lanes_of<const ed25519_public_key>(in[0], first).data());
  });
}
#endif

}  // namespace

GroupPeers group_peers() {
  GroupPeers peers;
  peers.p256_keys.prepare = openssl_keys;
#ifdef MODLANE_HAS_SECP256K1
  peers.recovery.prepare = secp256k1_recovery;
  peers.bip340.prepare = secp256k1_bip340;
#endif
#ifdef MODLANE_HAS_SODIUM
  succeed(sodium_init() >= 0);
  peers.x25519_keys.prepare = sodium_keys;
  peers.ed25519.prepare = sodium_ed25519;
  peers.ristretto255.prepare = sodium_ristretto255;
#endif
#ifdef MODLANE_HAS_CRYPTO_MB
  peers.mb_p256_keys.prepare = mb_p256_keys;
  peers.mb_x25519_keys.prepare = mb_x25519_keys;
  peers.mb_p256_signing.prepare = mb_p256_signing;
  peers.mb_ed25519.prepare = mb_ed25519;
#endif
  return peers;
}

Columns bip340_signed([[maybe_unused]] const Column& keys, const Column& messages) {
  Columns made{Column(messages.size(), String(32)), messages, Column(messages.size(), String(64))};
#ifdef MODLANE_HAS_SECP256K1
  for (std::size_t i = 0; i < keys.size(); ++i) {
    secp256k1_keypair pair;
    secp256k1_xonly_pubkey key;
    succeed(secp256k1_keypair_create(secp256k1(), &pair, keys[i].data()) == 1 &&
            secp256k1_keypair_xonly_pub(secp256k1(), &key, nullptr, &pair) == 1 &&
            secp256k1_xonly_pubkey_serialize(secp256k1(), made[0][i].data(), &key) == 1 &&
            secp256k1_schnorrsig_sign32(secp256k1(), made[2][i].data(), messages[i].data(), &pair,
                                        nullptr) == 1);
  }
#endif
  return made;
}

}  // namespace modlane::bench
