// AVX-512 without IFMA: eight lanes with a 32-bit multiplier.
#include <immintrin.h>

#include "kernels/simd/prelude.hpp"

MODLANE_TARGET_BEGIN("avx512f,avx512dq")
#include "kernels/simd/avx512_isa.hpp"
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/x86_probes.hpp"

namespace modlane::kernels {
namespace {

struct Region {};
using Avx512 = Avx512Isa<Region>;

constexpr auto ranges = ranges_32_bits<Avx512>;
constexpr Transforms transforms = transforms_32_bits<Avx512>;
constexpr WordKernel words = words_32_bits<Avx512>;

}  // namespace
}  // namespace modlane::kernels
MODLANE_TARGET_END

namespace modlane::kernels {
namespace {

std::string_view why_unusable() {
  __builtin_cpu_init();
  const bool usable = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  return usable ? "" : "this processor has no AVX-512";
}

}  // namespace

const Backend& avx512f_backend() {
  static constexpr CpuBackend backend({.name = "avx512f",
                                       .fewest_items = 3,
                                       .trusted_with_keys = true,
                                       .probe = probe_32_bits<Avx512>},
                                      {.ranges = ranges,
                                       .transforms = &transforms,
                                       .words = words,
                                       .why_unusable = why_unusable,
                                       .limb_seconds = 0.09e-9,
                                       .fewest_packs = 2});
  return backend;
}

}  // namespace modlane::kernels
