// AVX-IFMA: four lanes with a 52-bit multiplier, and 16 registers.
//
// With MODLANE_AVXIFMA_VL this is avxifma_vl, for tests and timing on processors with AVX-512 IFMA.
// The compiler makes the same instructions, and the assembler encodes the products for AVX-512VL.
#include <cpuid.h>
#include <immintrin.h>

#include "kernels/simd/known_answers.hpp"
#include "kernels/simd/prelude.hpp"

// GCC 12 has no target for AVX-IFMA, so its two instructions are in assembly.
MODLANE_TARGET_BEGIN("avx2")
#include "kernels/simd/avx2_isa.hpp"
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/x86_probes.hpp"

#if defined(MODLANE_AVXIFMA_VL)
#define MODLANE_ENCODING "%{evex%} "
#define MODLANE_NAME "avxifma_vl"
#define MODLANE_NEEDS "AVX-512 IFMA"
#else
#define MODLANE_ENCODING "%{vex%} "
#define MODLANE_NAME "avxifma"
#define MODLANE_NEEDS "AVX-IFMA"
#endif
#if defined(__clang__)  // Given the choice, it puts every such operand in memory.
#define MODLANE_FACTOR "x"
#else
#define MODLANE_FACTOR "xm"
#endif

namespace modlane::kernels {
namespace {

struct Region {};
struct AvxIfma : Avx2Isa<Region> {
  static constexpr int registers = 16;

  MODLANE_INLINE static Raw add_low(Raw t, Raw a, Raw b) {
    asm(MODLANE_ENCODING "vpmadd52luq %2, %1, %0" : "+x"(t) : "%x"(a), MODLANE_FACTOR(b));
    return t;
  }
  MODLANE_INLINE static Raw add_high(Raw t, Raw a, Raw b) {
    asm(MODLANE_ENCODING "vpmadd52huq %2, %1, %0" : "+x"(t) : "%x"(a), MODLANE_FACTOR(b));
    return t;
  }
};

// Up to 8 limbs, two streams gain more from hiding the quotients' latency than they lose to spills.
// Past 11, the columns of even one unrolled product outgrow the registers.
constexpr std::array ranges{
    Range<SplitLanes<AvxIfma, 2>, 1, 8, 8>::describe(),
    Range<SplitLanes<AvxIfma, 1>, 9, 11, 237>::describe(),
};
constexpr Transforms transforms = transforms_52_bits<AvxIfma>;
constexpr WordKernel words = words_32_bits<AvxIfma>;

}  // namespace
}  // namespace modlane::kernels
MODLANE_TARGET_END

namespace modlane::kernels {
namespace {

// The built-in also checks that the operating system saves the registers.
bool has_instructions() {
  __builtin_cpu_init();
#if defined(MODLANE_AVXIFMA_VL)
  return __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vl");
#else
  // Bit 23 of EAX in leaf 7, subleaf 1. A processor without that subleaf gives zeros.
  unsigned eax = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused);
  return __builtin_cpu_supports("avx2") && (eax >> 23 & 1) != 0;
#endif
}

std::string_view why_unusable();

constexpr CpuBackend backend({.name = MODLANE_NAME,
                              .fewest_items = 2,
                              .trusted_with_keys = true,
                              .probe = probe_52_bits<AvxIfma>},
                             {.ranges = ranges,
                              .transforms = &transforms,
                              .words = words,
                              .why_unusable = why_unusable,
                              .karatsuba_leaf = 11,
                              .limb_seconds = 0.2e-9,
                              .fewest_packs = 4});

std::string_view why_unusable() {
  static const std::string_view reason = [] {
    if (!has_instructions()) return "this processor has no " MODLANE_NEEDS;
    return gives_known_answers(backend) ? "" : "it failed its known-answer test";
  }();
  return reason;
}

}  // namespace

#if defined(MODLANE_AVXIFMA_VL)
const Backend& avxifma_vl_backend() { return backend; }
#else
const Backend& avxifma_backend() { return backend; }
#endif

}  // namespace modlane::kernels
