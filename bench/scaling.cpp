// The points of the plots in docs/reference/performance.md: speed beside GMP's by size, and by
// batch length. bench/plots.py reads each row's name as "SERIES, at NUMBER UNIT".
#include <fmt/core.h>

#include <algorithm>

#include "bench/against_gmp.hpp"
#include "bench/report.hpp"
#include "bench/workload.hpp"

namespace modlane::bench {
namespace {

constexpr int rounds = 5;

Row by_size(const std::string& backend, unsigned bits) {
  return {fmt::format("{}, at {} bits", backend, bits), "GMP", backend, 0, [=] {
            const Engine engine = one_core(backend);
            const Integer m = random_odd(bits);
            const std::size_t packs = std::clamp((1U << 23) / bits / bits, 2U, 64U);
            return pow_against_gmp(engine, m, {packs * engine.method(Modulus(m)).lanes, packs},
                                   rounds);
          }};
}

struct Series {
  const char* name;
  decltype(&pow_against_gmp) measure;
  unsigned bits;
  std::size_t longest;
  std::size_t peer_items;
};

Row by_length(const Series& series, std::size_t length) {
  return {fmt::format("{}, {} bits, at {} items", series.name, series.bits, length), "GMP", "auto",
          0, [=] {
            return series.measure(one_core("auto"), random_odd(series.bits),
                                  {length, series.peer_items}, rounds);
          }};
}

Table rows() {
  Table all;
  for (const char* backend : {"avx512ifma", "avxifma", "avx512f", "avx2", "neon", "portable"}) {
    for (const unsigned bits : {128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 8192}) {
      all.push_back(by_size(backend, bits));
    }
  }
  for (const Series& series : {Series{"mul", mul_against_gmp, 256, 4096, 4096},
                               Series{"pow", pow_against_gmp, 256, 4096, 256},
                               Series{"pow", pow_against_gmp, 2048, 256, 4}}) {
    for (std::size_t length = 1; length <= series.longest; length *= 2) {
      all.push_back(by_length(series, length));
    }
  }
  return all;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  return modlane::bench::report({modlane::bench::rows()}, argc, argv);
}
