// AVX-512 IFMA: eight lanes with a 52-bit multiplier.
#include <immintrin.h>

#include "kernels/simd/prelude.hpp"

MODLANE_TARGET_BEGIN("avx512f,avx512dq,avx512ifma")
#include "kernels/simd/avx512_isa.hpp"
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/x86_probes.hpp"

namespace modlane::kernels {
namespace {

struct Region {};
struct Ifma : Avx512Isa<Region> {
  MODLANE_INLINE static Raw add_low(Raw t, Raw a, Raw b) {
    return Raw(_mm512_madd52lo_epu64(__m512i(t), __m512i(a), __m512i(b)));
  }
  MODLANE_INLINE static Raw add_high(Raw t, Raw a, Raw b) {
    return Raw(_mm512_madd52hi_epu64(__m512i(t), __m512i(a), __m512i(b)));
  }

  // Column k has word k of each of eight rows, for 2 <= K <= 5. Loads are the limit, so they are
  // wide, and those of an odd word overlap the one before.
  template <int K>
  MODLANE_INLINE static void load_columns(Raw* columns, const Limb* const* rows) {
    if constexpr (K >= 4) load_four(columns, rows);
    if constexpr (K < 4) load_two(columns, rows, 0);
    if constexpr (K % 2 != 0) {
      Raw last[2];
      load_two(last, rows, K - 2);
      columns[K - 1] = last[1];
    }
  }

 private:
  MODLANE_INLINE static Raw evens(__m512i a, __m512i b) {
    return Raw(_mm512_maskz_unpacklo_epi64(0xff, a, b));
  }
  MODLANE_INLINE static Raw odds(__m512i a, __m512i b) {
    return Raw(_mm512_maskz_unpackhi_epi64(0xff, a, b));
  }
  MODLANE_INLINE static __m128i two_words(const Limb* at) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
  }
  MODLANE_INLINE static __m256i four_words(const Limb* at) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
  }

  MODLANE_INLINE static void load_two(Raw* columns, const Limb* const* rows, int k) {
    __m512i x[2];
    MODLANE_UNROLL
    for (int i = 0; i < 2; ++i) {
      x[i] = _mm512_castsi128_si512(two_words(rows[i] + k));
      x[i] = _mm512_inserti64x2(x[i], two_words(rows[i + 2] + k), 1);
      x[i] = _mm512_inserti64x2(x[i], two_words(rows[i + 4] + k), 2);
      x[i] = _mm512_inserti64x2(x[i], two_words(rows[i + 6] + k), 3);
    }
    columns[0] = evens(x[0], x[1]);
    columns[1] = odds(x[0], x[1]);
  }

  MODLANE_INLINE static void load_four(Raw* columns, const Limb* const* rows) {
    __m512i x[4];
    MODLANE_UNROLL
    for (int i = 0; i < 4; ++i) {
      x[i] = _mm512_inserti32x8(_mm512_castsi256_si512(four_words(rows[i])),
                                four_words(rows[i + 4]), 1);
    }
    const auto first = __m512i(Raw{0, 1, 8, 9, 4, 5, 12, 13});
    const auto second = __m512i(Raw{2, 3, 10, 11, 6, 7, 14, 15});
    MODLANE_UNROLL
    for (int k = 0; k < 2; ++k) {
      const auto low = __m512i(k == 0 ? evens(x[0], x[1]) : odds(x[0], x[1]));
      const auto high = __m512i(k == 0 ? evens(x[2], x[3]) : odds(x[2], x[3]));
      columns[k] = Raw(_mm512_permutex2var_epi64(low, first, high));
      columns[k + 2] = Raw(_mm512_permutex2var_epi64(low, second, high));
    }
  }
};

constexpr auto ranges = ranges_52_bits<Ifma>;
constexpr Transforms transforms = transforms_52_bits<Ifma>;
constexpr WordKernel words = words_32_bits<Ifma>;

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
  static constexpr CpuBackend backend(
      {.name = "avx512ifma", .trusted_with_keys = true, .probe = probe_52_bits<Ifma>},
      {.ranges = ranges,
       .transforms = &transforms,
       .words = words,
       .why_unusable = why_unusable,
       .karatsuba_leaf = 11,
       .limb_seconds = 0.07e-9});
  return backend;
}

}  // namespace modlane::kernels
