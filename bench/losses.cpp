// The work that modlane is known to do slower than its peers, on one thread.
#include <fmt/core.h>

#include <algorithm>

#include "bench/against_gmp.hpp"
#include "bench/report.hpp"
#include "bench/workload.hpp"
#include "tests/curves/openssl_peer.hpp"

namespace modlane::bench {
namespace {

Comparison one_ecdh(const std::string& name) {
  const Engine engine = one_core("auto");
  const Curve curve(name);
  const test::OpensslKey own(curve);
  const test::OpensslKey other(curve);
  const std::vector<std::uint8_t> scalar = own.scalar();
  const std::vector<std::uint8_t> point = other.point();
  const auto ours = [&] { return multiply(engine, curve, Bytes(scalar), Bytes(point)); };
  const CurveResults secret = ours();
  if (!std::ranges::equal(secret[0], own.agree(other))) throw Error("the secrets differ");
  return compare({1, ours}, {1, [&] { return own.agree(other); }});
}

Table rows() {
  Table all;
  const auto add = [&](const std::string& work, const char* peer,
                       std::function<Comparison()> measure) {
    all.push_back({work, peer, "auto", 0, std::move(measure)});
  };
  add("`mul`, 256 bits, a batch of 1", "GMP",
      [] { return mul_against_gmp(one_core("auto"), random_odd(256), {1, 4096}); });
  add("`pow`, 256 bits, a batch of 1", "GMP",
      [] { return pow_against_gmp(one_core("auto"), random_odd(256), {1, 256}); });
  add("`inv`, 256 bits, a batch of 1", "GMP",
      [] { return inv_against_gmp(one_core("auto"), 256, {1, 256}); });
  for (const char* curve : {"x25519", "p256"}) {
    add(fmt::format("ECDH, {}, a batch of 1", curve), "OpenSSL", [=] { return one_ecdh(curve); });
  }
  for (const std::size_t bits : {256, 512, 1024, 2048}) {
    add(fmt::format("`pow`, {} bits, portable", bits), "GMP", [=] {
      return pow_against_gmp(one_core("portable"), random_odd(bits), {(1U << 27) / bits / bits});
    });
  }
  return all;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  return modlane::bench::report({modlane::bench::rows()}, argc, argv);
}
