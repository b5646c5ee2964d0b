// Any 64-bit processor: one lane of 59-bit limbs, with 128-bit columns.
#include "kernels/simd/ranges.hpp"
#include "kernels/simd/scalar_isa.hpp"

namespace modlane::kernels {

const Backend& portable_backend() {
  static constexpr CpuBackend backend({.name = "portable",
                                       .ranges = ranges_64_bits<ScalarIsa>,
                                       .why_unusable = [] { return std::string_view(); },
                                       .karatsuba_leaf = 16,
                                       .fewest_items = 0});
  return backend;
}

}  // namespace modlane::kernels
