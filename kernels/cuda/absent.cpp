// Stands in for the back end in a build without CUDA, to say so.
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/simd/cpu_backend.hpp"

namespace modlane::kernels {

const Backend& cuda_backend() {
  static constexpr CpuBackend absent(
      {.name = "cuda",
       .ranges = {},
       .why_unusable = [] { return std::string_view("this build was made without CUDA"); },
       .karatsuba_leaf = 0,
       .fewest_items = 0});
  return absent;
}

}  // namespace modlane::kernels
