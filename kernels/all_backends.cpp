#include <array>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/simd/cpu_backend.hpp"
#include "kernels/simd/neon.hpp"
#include "kernels/spu/spu_backend.hpp"

namespace modlane::kernels {
namespace {

// Stands in for a back end that this build lacks, to say why. Each lambda makes a new instance.
template <class Reason>
const Backend& absent(std::string_view name, Reason /*reason*/,
                      Hardware hardware = Hardware::processor) {
  static const CpuBackend backend({.name = name, .hardware = hardware},
                                  {.why_unusable = [] { return std::string_view(Reason{}()); }});
  return backend;
}

}  // namespace

std::span<const Backend* const> all_backends() {
  static const std::array all{
      &portable_backend(),
#if defined(__x86_64__)
      &avx2_backend(),
#if MODLANE_HAS_AVX512F
      &avx512f_backend(),
#else
      &absent("avx512f", [] { return "this build was made without it"; }),
#endif
#if MODLANE_HAS_AVXIFMA
      &avxifma_backend(),
#else
      &absent("avxifma", [] { return "this build was made without it"; }),
#endif
      &avx512ifma_backend(),
#else
      &absent("avx2", [] { return "this build is not for x86-64"; }),
      &absent("avx512f", [] { return "this build is not for x86-64"; }),
      &absent("avxifma", [] { return "this build is not for x86-64"; }),
      &absent("avx512ifma", [] { return "this build is not for x86-64"; }),
#endif
#if defined(__aarch64__)
      &neon_backend(),
#else
      &absent("neon", [] { return "this build is not for 64-bit Arm"; }),
#endif
#if MODLANE_HAS_CUDA
      &cuda_backend(),
#else
      &absent(
          "cuda", [] { return "this build was made without CUDA"; }, Hardware::device),
#endif
#if MODLANE_HAS_SPU
      &spu_backend(),
#else
      &absent("spu", [] { return "this build was made without the SPU"; }),
#endif
  };
  return all;
}

}  // namespace modlane::kernels
