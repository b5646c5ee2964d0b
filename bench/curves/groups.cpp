// The speed targets of public keys, recovery, BIP-340, Ed25519 and ristretto255, from bytes to
// bytes on one core.
#include <openssl/evp.h>

#include <algorithm>

#include "bench/curves/group_peers.hpp"
#include "bench/report.hpp"
#include "bench/workload.hpp"
#include "modlane/curves.hpp"
#include "modlane/support/openssl.hpp"

namespace modlane::bench {
namespace {

constexpr std::size_t items = 4096;
// The peers have no larger batches to gain from, so they take the first items only.
constexpr std::size_t peer_items = 128;

Column copied(const CurveResults& results) {
  Column column;
  for (std::size_t i = 0; i < results.size(); ++i) {
    column.emplace_back(results[i].begin(), results[i].end());
  }
  return column;
}

Column random_strings() { return copied(random_scalars(Curve("x25519"), items)); }

// Inputs for all items, and modlane's work on them.
struct Job {
  Columns inputs;
  std::function<CurveResults(const Engine&, const Columns&)> run;
  // Whether a peer's results are right. By default they must be modlane's.
  std::function<bool(const Columns&, const Column&)> accepts = {};
};

Job public_keys(const Curve& curve) {
  return {{copied(random_scalars(curve, items))}, [=](const Engine& engine, const Columns& in) {
            return multiply_base(engine, curve, in[0]);
          }};
}
Job p256_keys() { return public_keys(Curve("p256")); }
Job x25519_keys() { return public_keys(Curve("x25519")); }

// The third column has nonces for the peer. modlane derives its own, and that is in its time.
Job p256_signing() {
  const Curve curve("p256");
  const auto run = [=](const Engine& engine, const Columns& in) {
    return sign(engine, curve, in[0], in[1], {SignatureForm::raw});
  };
  const auto accepts = [=](const Columns& in, const Column& signatures) {
    const auto first = [&](const Column& all) { return ByteStrings(all).slice(0, peer_items); };
    return verify(Engine(), curve, multiply_base(Engine(), curve, first(in[0])), first(in[1]),
                  signatures, SignatureForm::raw)
        .ok();
  };
  return {{copied(random_scalars(curve, items)), random_strings(),
           copied(random_scalars(curve, items))},
          run,
          accepts};
}

Job recovery() {
  const Curve curve("secp256k1");
  const Column digests = random_strings();
  const CurveResults signatures =
      sign(Engine(), curve, random_scalars(curve, items), digests, {SignatureForm::recoverable});
  return {{digests, copied(signatures)}, [=](const Engine& engine, const Columns& in) {
            return recover(engine, curve, in[0], in[1]);
          }};
}

Job bip340() {
  return {bip340_signed(copied(random_scalars(Curve("secp256k1"), items)), random_strings()),
          [](const Engine& engine, const Columns& in) {
            return verify_bip340(engine, in[0], in[1], in[2]);
          }};
}

Job ed25519() {
  const Column seeds = random_strings();
  Columns inputs{copied(multiply_base(Engine(), Curve("ed25519"), seeds)), random_strings(),
                 Column(items, String(64))};
  for (std::size_t i = 0; i < items; ++i) {
    const auto key =
        own(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seeds[i].data(), 32),
            EVP_PKEY_free);
    const auto context = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::size_t size = 64;
    require_openssl(
        EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
        EVP_DigestSign(context.get(), inputs[2][i].data(), &size, inputs[1][i].data(), 32) == 1);
  }
  return {inputs, [](const Engine& engine, const Columns& in) {
            return verify_ed25519(engine, in[0], in[1], in[2]);
          }};
}

Job ristretto255() {
  const Curve curve("ristretto255");
  const CurveResults points = multiply_base(Engine(), curve, random_scalars(curve, items));
  return {{copied(random_scalars(curve, items)), copied(points)},
          [=](const Engine& engine, const Columns& in) {
            return multiply(engine, curve, in[0], in[1]);
          }};
}

Row row(const std::string& work, Job (*make)(), const std::string& backend, GroupPeer peer,
        double threshold) {
  const auto measure = [=] {
    const Engine engine = one_core(backend);
    const Job job = make();
    Column theirs(peer_items);
    const PeerWork run = peer.prepare(job.inputs);
    CurveResults ours = job.run(engine, job.inputs);
    const Comparison result = compare({items, [&] { ours = job.run(engine, job.inputs); }},
                                      at_best_stack({peer_items, [&] { run(theirs); }}));
    const Column all = copied(ours);
    const bool same = job.accepts ? job.accepts(job.inputs, theirs)
                                  : std::ranges::equal(theirs, std::span(all).first(peer_items));
    if (!same) throw Error("the results differ");
    return result;
  };
  return {work + ", " + backend,
          peer.name,
          backend,
          threshold,
          measure,
          unless(peer.prepare != nullptr, peer.name)};
}

Table targets() {
  const GroupPeers peers = group_peers();
  return {row("Public keys, p256", p256_keys, ifma, peers.mb_p256_keys, 1.7),
          row("Public keys, x25519", x25519_keys, ifma, peers.mb_x25519_keys, 1.7),
          row("ECDSA sign, p256", p256_signing, ifma, peers.mb_p256_signing, 1.1),
          row("Recovery, secp256k1", recovery, ifma, peers.recovery, 5),
          row("BIP-340 verify", bip340, ifma, peers.bip340, 5),
          row("Ed25519 verify", ed25519, ifma, peers.mb_ed25519, 1.3),
          row("Multiply, ristretto255", ristretto255, ifma, peers.ristretto255, 8),
          row("Public keys, p256", p256_keys, "avx2", peers.p256_keys, 1),
          row("Public keys, x25519", x25519_keys, "avx2", peers.x25519_keys, 1),
          row("Recovery, secp256k1", recovery, "avx2", peers.recovery, 1),
          row("BIP-340 verify", bip340, "avx2", peers.bip340, 1),
          row("Ed25519 verify", ed25519, "avx2", peers.ed25519, 1),
          row("Multiply, ristretto255", ristretto255, "avx2", peers.ristretto255, 1)};
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  return modlane::bench::report({modlane::bench::targets()}, argc, argv);
}
