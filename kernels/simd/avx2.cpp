// AVX2: four lanes with a 32-bit multiplier.
#include <immintrin.h>

#include "kernels/simd/prelude.hpp"

MODLANE_TARGET_BEGIN("avx2")
#include "kernels/simd/avx2_isa.hpp"
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/x86_probes.hpp"

namespace modlane::kernels {
namespace {

struct Region {};
using Avx2 = Avx2Isa<Region>;

constexpr auto ranges = ranges_32_bits<Avx2>;
constexpr Transforms transforms = transforms_32_bits<Avx2>;
constexpr WordKernel words = words_32_bits<Avx2>;

}  // namespace
}  // namespace modlane::kernels
MODLANE_TARGET_END

namespace modlane::kernels {
namespace {

// The built-in also checks that the operating system saves the registers.
std::string_view why_unusable() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") ? "" : "this processor has no AVX2";
}

}  // namespace

const Backend& avx2_backend() {
  static constexpr CpuBackend backend(
      {.name = "avx2", .fewest_items = 3, .trusted_with_keys = true, .probe = probe_32_bits<Avx2>},
      {.ranges = ranges,
       .transforms = &transforms,
       .words = words,
       .why_unusable = why_unusable,
       .limb_seconds = 0.15e-9,
       .fewest_packs = 4});
  return backend;
}

}  // namespace modlane::kernels
