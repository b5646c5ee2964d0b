// The lane primitives of AVX-512 F and DQ. Its includer has <immintrin.h> above the target region.
#pragma once

#include "kernels/simd/prelude.hpp"

namespace modlane::kernels {

// Region is as in avx2_isa.hpp.
template <class Region>
struct Avx512Isa {
  using Raw [[gnu::vector_size(64)]] = std::uint64_t;
  using Signed [[gnu::vector_size(64)]] = std::int64_t;

  // Clang would otherwise scan a table with masked loads, which need not read the other entries.
  MODLANE_INLINE static Raw opaque(Raw mask) {
#if defined(__clang__)
    asm("" : "+v"(mask));
#endif
    return mask;
  }
  // In one instruction that overwrites b. From & and ^, GCC overwrites a copy of the mask.
  MODLANE_INLINE static Raw select(Raw mask, Raw a, Raw b) {
    return Raw(_mm512_ternarylogic_epi64(__m512i(b), __m512i(mask), __m512i(a), 0xb8));
  }
  MODLANE_INLINE static Raw equal(Raw a, Raw b) { return opaque(Raw(a == b)); }
  MODLANE_INLINE static Raw negative(Raw a) { return opaque(Raw(Signed(a) >> 63)); }
  // The unmasked intrinsics draw a false warning from GCC 12; the instructions are the same.
  MODLANE_INLINE static Raw mul(Raw a, Raw b) {
    return Raw(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(b)));
  }
  MODLANE_INLINE static Raw mul_signed(Raw a, Raw b) {
    return Raw(_mm512_maskz_mul_epi32(0xff, __m512i(a), __m512i(b)));
  }
};

}  // namespace modlane::kernels
