// NEON: two lanes a register, with a 32-bit multiplier that adds in place. Every 64-bit Arm
// processor has it, so it needs no target region.
#include "kernels/simd/neon.hpp"

#include <arm_neon.h>

#include "kernels/simd/ranges.hpp"
#include "kernels/simd/scalar_isa.hpp"

namespace modlane::kernels {
namespace {

struct Neon {
  using Raw = uint64x2_t;
  using Signed = int64x2_t;

  MODLANE_INLINE static Raw select(Raw mask, Raw a, Raw b) { return vbslq_u64(mask, a, b); }
  MODLANE_INLINE static Raw equal(Raw a, Raw b) { return vceqq_u64(a, b); }
  MODLANE_INLINE static Raw negative(Raw a) { return vcltzq_s64(Signed(a)); }
  MODLANE_INLINE static Raw mul_signed(Raw a, Raw b) {
    return Raw(vmull_s32(vmovn_s64(Signed(a)), vmovn_s64(Signed(b))));
  }
};

// The multiplier reads its factors as 32-bit lanes, side by side. One uzp1 packs those of two
// streams in a register, whose halves then feed umlal and umlal2.
struct PairedColumns : VectorColumns<Neon, 2> {
  MODLANE_INLINE static uint32x4_t narrow(const V& a) {
    return vuzp1q_u32(uint32x4_t(a.raw[0]), uint32x4_t(a.raw[1]));
  }
  MODLANE_INLINE static Acc product(const V& a, const V& b) {
    const uint32x4_t x = narrow(a);
    const uint32x4_t y = narrow(b);
    return {{vmull_u32(vget_low_u32(x), vget_low_u32(y)), vmull_high_u32(x, y)}};
  }
  MODLANE_INLINE static Acc add_product(const Acc& t, const V& a, const V& b) {
    const uint32x4_t x = narrow(a);
    const uint32x4_t y = narrow(b);
    Raw first = vmlal_u32(t.raw[0], vget_low_u32(x), vget_low_u32(y));
    Raw second = vmlal_high_u32(t.raw[1], x, y);
#if defined(__clang__)  // It would load many factors ahead, and spill them. GCC has a flag for
                        // this.
    asm volatile("" : "+w"(first), "+w"(second));
#endif
    return {{first, second}};
  }
};

// Eight rows and their window of nine columns take 26 of the 32 registers.
template <unsigned Bits>
using Lanes = WholeLanes<PairedColumns, Bits, 8>;

// The radices and kernels of ranges_32_bits, with two streams at every size.
constexpr std::array ranges{
    Range<Lanes<29>, 1, 20, 31>::describe(),
    Range<Lanes<28>, 33, 0, 127>::describe(),
    Range<Lanes<27>, 132, 0, 456>::describe(),
};
constexpr Transforms transforms = TransformKernels<Lanes<32>>::describe(3e-9);
// Two lanes do not make up for building a product of words from four.
constexpr WordKernel words = words_64_bits<ScalarIsa>;

// No product waits for another, so one register takes them all.
void probe() {
  const uint32x2_t factor = vdup_n_u32(0x1e3779b9);
  for (long round = 0; round < Probe::rounds; ++round) {
    uint64x2_t product;
    asm volatile(".rept %c2\numull %0.2d, %1.2s, %1.2s\n.endr"
                 : "=&w"(product)
                 : "w"(factor), "i"(Probe::width));
  }
}

}  // namespace

const Backend& neon_backend() {
  static constexpr CpuBackend backend(
      {.name = "neon",
       .fewest_items = 3,
       .needs_trial = true,
       .trusted_with_keys = true,
       .probe = {probe, 2}},
      {.ranges = ranges, .transforms = &transforms, .words = words, .limb_seconds = 0.4e-9});
  return backend;
}

}  // namespace modlane::kernels
