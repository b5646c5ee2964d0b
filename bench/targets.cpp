// The speed targets of the engine. `modlane_targets TEXT` runs only the rows whose name holds TEXT.
#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>

#include "bench/against_gmp.hpp"
#include "bench/crypto_mb.hpp"
#include "bench/jobs.hpp"
#include "bench/peers.hpp"
#include "bench/report.hpp"
#include "tests/support/encodings.hpp"

namespace modlane::bench {
namespace {

Comparison chain_against_openssl() {
  const Factors in(random_odd(256));
  Chain chain(one_core(ifma), in.m, in.a, in.b);
  Numbers theirs(in.a.size());
  const Comparison result =
      compare(chain.contender(), openssl_chain(theirs, in.a, in.b, in.m, chain_length));
  require_equal(chain.result(), theirs);
  return result;
}

Comparison prod_against_gmp(const std::string& backend) {
  const Integer m = random_odd(4096);
  constexpr std::size_t items = 10'000;
  const Engine engine = one_core(backend);
  const Plain a(random_below(m, items), m);
  Integer ours;
  Integer theirs;
  const Comparison result =
      compare({items, [&] { ours = engine.prod(a.array(), m)[0]; }}, gmp_prod(theirs, a, m));
  require_equal({ours}, {theirs});
  return result;
}

Comparison fused_division_against_calls(const std::string& backend) {
  constexpr std::size_t items = 20'000;
  const Engine engine = one_core(backend);
  const Factors in(random_prime(256), items);
  const Formula divide([](const Residue& x, const Residue& y) { return x / y; });
  std::optional<Results> fused;
  std::optional<Results> calls;
  const Comparison result =
      compare({items, [&] { fused = engine.run(divide, {in.a, in.b}, in.m); }},
              {items, [&] { calls = engine.mul(in.a, engine.inv(in.b, in.m), in.m); }});
  require_equal(fused.value().values(), calls.value().values());
  require_equal(engine.mul(fused.value(), in.b, in.m).values(), in.a);
  return result;
}

Comparison special_against_generic(const std::string& backend, const char* prime) {
  const Factors in(Modulus(prime).value());
  Chain special(one_core(backend), in.m, in.a, in.b);
  Chain generic(one_core(backend, Reduction::montgomery), in.m, in.a, in.b);
  const Comparison result = compare(special.contender(), generic.contender());
  require_equal(special.result(), in.chained());
  require_equal(special.result(), generic.result());
  return result;
}

Comparison two_threads_against_one() {
  const Powers in(random_odd(1024), 2048);
  std::optional<Results> two;
  std::optional<Results> one;
  const Comparison result =
      compare(in.on(Engine({.threads = 2}), two), in.on(Engine({.threads = 1}), one));
  require_equal(two.value().values(), one.value().values());
  return result;
}

Comparison pow_against_avx2(const kernels::Backend& backend, std::size_t bits) {
  const Powers in(random_odd(bits), (std::size_t{1} << 27) / bits / bits);
  std::optional<Results> ours;
  std::optional<Results> theirs;
  const Comparison result =
      compare(in.on(Engine(backend, {.threads = 1}), ours), in.on(one_core("avx2"), theirs));
  require_equal(ours.value().values(), theirs.value().values());
  return result;
}

Table products() {
  Table all;
  for (const std::size_t bits : {256, 384, 512, 1024, 2048, 4096, 8192}) {
    all.push_back({fmt::format("Resident multiply, {} bits, {}", bits, ifma), "Ceiling", ifma,
                   bits <= 1024 ? 0.8 : 0,
                   [=] { return chain_against_ceiling(one_core(ifma), bits); }});
  }
  all.push_back(
      {"Resident multiply, 256 bits, avx512ifma", "OpenSSL", ifma, 12, chain_against_openssl});
  for (const std::string backend : {ifma, "avx2"}) {
    all.push_back({"`mul` from and to arrays, 256 bits, " + backend, "GMP", backend,
                   backend == ifma ? 8.0 : 1,
                   [=] { return mul_against_gmp(one_core(backend), random_odd(256), {100'000}); }});
    all.push_back({"`inv`, shared modulus, 256 bits, " + backend, "GMP", backend,
                   backend == ifma ? 90.0 : 1,
                   [=] { return inv_against_gmp(one_core(backend), 256, {20'000}); }});
    all.push_back({"Fused `x / y`, 256 bits, " + backend, "`mul(x, inv(y))`", backend, 0.67,
                   [=] { return fused_division_against_calls(backend); }});
    all.push_back({"`prod`, 4096 bits, " + backend, "GMP", backend, backend == ifma ? 7.0 : 1,
                   [=] { return prod_against_gmp(backend); }});
  }
  return all;
}

Table powers() {
  Table all;
  struct PowTarget {
    const char* backend;
    std::array<double, 4> musts;
  };
  for (const PowTarget target :
       {PowTarget{ifma, {8, 7, 6, 5.5}}, PowTarget{"avx2", {1.8, 1.8, 1.4, 1.4}}}) {
    for (std::size_t i = 0; i < target.musts.size(); ++i) {
      const std::size_t bits = std::size_t{256} << i;
      all.push_back({fmt::format("`pow`, {} bits, {}", bits, target.backend), "GMP", target.backend,
                     target.musts[i], [=] {
                       return pow_against_gmp(one_core(target.backend), random_odd(bits),
                                              {2048U >> 2 * i});
                     }});
    }
  }
  all.push_back(crypto_mb_row(1024, 1.2));
  all.push_back(crypto_mb_row(2048, 1.3));
  all.push_back(crypto_mb_row(3072, 0));
  all.push_back(crypto_mb_row(4096, 1.3));
  all.push_back({"`pow`, even modulus, 1024 bits, avx512ifma", "GMP", ifma, 2,
                 [] { return pow_against_gmp(one_core(ifma), 2 * random_odd(1023), {128}); }});
  all.push_back({"A batch of one `pow`, 2048 bits", "GMP", "auto", 0.5,
                 [] { return pow_against_gmp(one_core("auto"), random_odd(2048), {1}); }});
  all.push_back({"Two threads, `pow`, 1024 bits", "One thread", "auto", 1.85,
                 two_threads_against_one, unless(Engine().threads() > 1, "two cores")});
  return all;
}

// Many processors with AVX-512 IFMA lack AVX-IFMA, and can time its code only as avxifma_vl.
Table other_widths() {
  Table all;
  for (const auto& target : {std::pair("avx512f", 1.6), {"avxifma", 1.8}, {"avxifma_vl", 1.8}}) {
    const kernels::Backend* backend = test::find_usable(target.first);
    for (const std::size_t bits : {256, 512, 1024, 2048}) {
      all.push_back({fmt::format("`pow`, {} bits, {}", bits, target.first), "avx2", "auto",
                     target.second, [=] { return pow_against_avx2(*backend, bits); },
                     unless(backend != nullptr, target.first)});
    }
  }
  return all;
}

Table special_reductions(const std::vector<std::string>& on) {
  const std::array<std::pair<const char*, double>, 10> primes{{{"p192", 1.4},
                                                               {"p224", 1.4},
                                                               {"p25519", 1.4},
                                                               {"p256", 1.15},
                                                               {"p384", 1.4},
                                                               {"p521", 1.8},
                                                               {"p448", 0},
                                                               {"secp256k1", 1.4},
                                                               {"2^256-189", 1.4},
                                                               {"2^512-569", 1.4}}};
  Table all;
  for (const std::string& backend : on) {
    for (const auto& prime : primes) {
      all.push_back({fmt::format("Special reduction, {}, {}", prime.first, backend), "Montgomery",
                     backend, backend == ifma ? prime.second : 0,
                     [=] { return special_against_generic(backend, prime.first); }});
    }
  }
  return all;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  using namespace modlane::bench;
  return report({products(), powers(), other_widths(), special_reductions({ifma}),
                 special_reductions({"avx2", "portable"})},
                argc, argv);
}
