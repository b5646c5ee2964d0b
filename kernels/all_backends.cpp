#include <array>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/simd/cpu_backend.hpp"

namespace modlane::kernels {

std::span<const Backend* const> all_backends() {
  static const std::array all{
      &portable_backend(),
#if defined(__x86_64__)
      &avx2_backend(),
      &avx512ifma_backend(),
#endif
      &cuda_backend(),
  };
  return all;
}

}  // namespace modlane::kernels
