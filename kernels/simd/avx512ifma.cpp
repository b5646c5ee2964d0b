// AVX-512 IFMA: eight lanes with a 52-bit multiplier.
#include <immintrin.h>

#include "kernels/simd/prelude.hpp"

MODLANE_TARGET_BEGIN("avx512f,avx512dq,avx512ifma")
#include "kernels/simd/ranges.hpp"

namespace modlane::kernels {
namespace {

struct Ifma {
  using Raw [[gnu::vector_size(64)]] = std::uint64_t;
  using Signed [[gnu::vector_size(64)]] = std::int64_t;

  // Clang would otherwise scan a table with masked loads, which need not read the other entries.
  MODLANE_INLINE static Raw opaque(Raw mask) {
#if defined(__clang__)
    asm("" : "+v"(mask));
#endif
    return mask;
  }
  MODLANE_INLINE static Raw select(Raw mask, Raw a, Raw b) { return b ^ ((a ^ b) & mask); }
  MODLANE_INLINE static Raw equal(Raw a, Raw b) { return opaque(Raw(a == b)); }
  MODLANE_INLINE static Raw negative(Raw a) { return opaque(Raw(Signed(a) >> 63)); }
  MODLANE_INLINE static Raw mul_signed(Raw a, Raw b) {
    // The unmasked intrinsic draws a false warning from GCC 12; the instruction is the same.
    return Raw(_mm512_maskz_mul_epi32(0xff, __m512i(a), __m512i(b)));
  }
  MODLANE_INLINE static Raw add_low(Raw t, Raw a, Raw b) {
    return Raw(_mm512_madd52lo_epu64(__m512i(t), __m512i(a), __m512i(b)));
  }
  MODLANE_INLINE static Raw add_high(Raw t, Raw a, Raw b) {
    return Raw(_mm512_madd52hi_epu64(__m512i(t), __m512i(a), __m512i(b)));
  }
};

constexpr auto ranges = ranges_52_bits<Ifma>;

}  // namespace
}  // namespace modlane::kernels
MODLANE_TARGET_END

namespace modlane::kernels {
namespace {

// The built-in also checks that the operating system saves the registers.
std::string_view why_unusable() {
  __builtin_cpu_init();
  const bool usable = __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512dq");
  return usable ? "" : "this processor has no AVX-512 IFMA";
}

}  // namespace

const Backend& avx512ifma_backend() {
  static constexpr CpuBackend backend({.name = "avx512ifma",
                                       .ranges = ranges,
                                       .why_unusable = why_unusable,
                                       .karatsuba_leaf = 16,
                                       .fewest_items = 0});
  return backend;
}

}  // namespace modlane::kernels
