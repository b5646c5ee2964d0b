// Any 64-bit processor: one lane of 59-bit limbs, with 128-bit columns.
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/scalar_isa.hpp"

namespace modlane::kernels {
namespace {

void probe() {
  Limb factor = 0x04e3779b97f4a7c1;
  for (long round = 0; round < Probe::rounds; ++round) {
    MODLANE_UNROLL
    for (unsigned i = 0; i < Probe::width; ++i) {
      asm volatile("" : "+r"(factor));
      const __uint128_t product = __uint128_t{factor} * factor;
      asm volatile("" : : "r"(static_cast<Limb>(product)), "r"(static_cast<Limb>(product >> 64)));
    }
  }
}

}  // namespace

const Backend& portable_backend() {
  static constexpr CpuBackend backend(
      {.name = "portable", .trusted_with_keys = true, .probe = {probe}},
      {.ranges = ranges_64_bits<ScalarIsa>,
       .transforms = &transforms_64_bits<ScalarIsa>,
       .words = words_64_bits<ScalarIsa>,
       .limb_seconds = 0.8e-9});
  return backend;
}

}  // namespace modlane::kernels
