#define MODLANE_KEEP_LOOPS
#include "tests/support/models.hpp"

#include "kernels/simd/ranges.hpp"
#include "kernels/simd/scalar_isa.hpp"

namespace modlane::test {
namespace {

// Like the instructions, these ignore the bits of a factor that the multiplier does not read.
struct ModelIsa : kernels::ScalarIsa {
  static constexpr Raw mask = (Raw{1} << 52) - 1;

  static Raw mul(Raw a, Raw b) { return (a & 0xffffffff) * (b & 0xffffffff); }
  static Raw add_low(Raw t, Raw a, Raw b) { return t + (a * b & mask); }
  static Raw add_high(Raw t, Raw a, Raw b) {
    return t + static_cast<Raw>(__uint128_t{a & mask} * (b & mask) >> 52);
  }
};

constexpr kernels::CpuBackend model(std::string_view name,
                                    std::span<const kernels::SizeRange> ranges,
                                    const kernels::Transforms& transforms,
                                    kernels::WordKernel words) {
  return {{.name = name},
          {.ranges = ranges,
           .transforms = &transforms,
           .words = words,
           .karatsuba_leaf = 12,
           .slot_budget = 5,
           .checked = true}};
}

}  // namespace

const kernels::Backend& model_32_bits() {
  static constexpr auto backend =
      model("model32", kernels::ranges_32_bits<ModelIsa>, kernels::transforms_32_bits<ModelIsa>,
            kernels::words_32_bits<ModelIsa>);
  return backend;
}

const kernels::Backend& model_52_bits() {
  static constexpr auto backend =
      model("model52", kernels::ranges_52_bits<ModelIsa>, kernels::transforms_52_bits<ModelIsa>,
            kernels::words_32_bits<ModelIsa>);
  return backend;
}

const kernels::Backend& model_64_bits() {
  static constexpr auto backend =
      model("model64", kernels::ranges_64_bits<ModelIsa>, kernels::transforms_64_bits<ModelIsa>,
            kernels::words_64_bits<ModelIsa>);
  return backend;
}

}  // namespace modlane::test
