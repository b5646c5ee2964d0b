// The lane primitives of AVX2. Its includer has <immintrin.h> above the target region.
#pragma once

#include "kernels/simd/prelude.hpp"

namespace modlane::kernels {

// Region is private to a back end's file, so each target region gets functions of its own.
template <class Region>
struct Avx2Isa {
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

}  // namespace modlane::kernels
