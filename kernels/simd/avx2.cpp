// AVX2: four lanes with a 32-bit multiplier.
#include <immintrin.h>

#include "kernels/simd/prelude.hpp"

MODLANE_TARGET_BEGIN("avx2")
#include "kernels/simd/ranges.hpp"

namespace modlane::kernels {
namespace {

struct Avx2 {
  using Raw [[gnu::vector_size(32)]] = std::uint64_t;
  using Signed [[gnu::vector_size(32)]] = std::int64_t;

  MODLANE_INLINE static Raw opaque(Raw a) {
#if defined(__clang__)  // GCC has a flag for this, and pays for the asm in register moves.
    asm("" : "+x"(a));
#endif
    return a;
  }
  MODLANE_INLINE static Raw select(Raw mask, Raw a, Raw b) {
    return Raw(_mm256_blendv_pd(__m256d(b), __m256d(a), __m256d(mask)));
  }
  MODLANE_INLINE static Raw equal(Raw a, Raw b) { return Raw(a == b); }
  MODLANE_INLINE static Raw negative(Raw a) { return Raw(Signed(a) < 0); }
  MODLANE_INLINE static Raw mul(Raw a, Raw b) {
    return Raw(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }
  MODLANE_INLINE static Raw mul_signed(Raw a, Raw b) {
    return Raw(_mm256_mul_epi32(__m256i(a), __m256i(b)));
  }
};

// No product waits for another, so one register takes them all.
void probe() {
  const Avx2::Raw factor = Avx2::Raw{} + 0x1e3779b9;
  for (long round = 0; round < Probe::rounds; ++round) {
    Avx2::Raw product;
    asm volatile(".rept %c2\nvpmuludq %1, %1, %0\n.endr"
                 : "=&x"(product)
                 : "x"(factor), "i"(Probe::width));
  }
}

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
      {.name = "avx2", .fewest_items = 3, .trusted_with_keys = true, .probe = {probe, 4}},
      {.ranges = ranges,
       .transforms = &transforms,
       .words = words,
       .why_unusable = why_unusable,
       .limb_seconds = 0.15e-9,
       .fewest_packs = 4});
  return backend;
}

}  // namespace modlane::kernels
