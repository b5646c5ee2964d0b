// The back ends that only tests and benchmarks link: the same code in another encoding.
#pragma once

#include <vector>

#include "kernels/simd/cpu_backend.hpp"

namespace modlane::test {

// The library's back ends, and then those.
inline std::vector<const kernels::Backend*> backends_and_encodings() {
  const auto built = kernels::all_backends();
  std::vector<const kernels::Backend*> all(built.begin(), built.end());
#if defined(MODLANE_AVXIFMA_VL)
  all.push_back(&kernels::avxifma_vl_backend());
#endif
  return all;
}

// Null if this build lacks it, or this machine cannot run it.
inline const kernels::Backend* find_usable(std::string_view name) {
  for (const kernels::Backend* each : backends_and_encodings()) {
    if (each->name() == name && each->why_unusable().empty()) return each;
  }
  return nullptr;
}

}  // namespace modlane::test
