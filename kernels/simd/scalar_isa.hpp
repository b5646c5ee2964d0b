// A "register" of one lane, in plain C++.
#pragma once

#include <cstdint>

namespace modlane::kernels {

struct ScalarIsa {
  using Raw = std::uint64_t;
  using Signed = std::int64_t;

  // Hides that a mask is 0 or all ones, or the optimiser may turn a select into a branch.
  static Raw opaque(Raw mask) {
    asm("" : "+r"(mask));
    return mask;
  }
  static Raw select(Raw mask, Raw a, Raw b) { return b ^ ((a ^ b) & mask); }
  static Raw negative(Raw a) { return opaque(0 - (a >> 63)); }
  static Raw equal(Raw a, Raw b) { return negative(~(a ^ b) & ((a ^ b) - 1)); }
  static Raw mul_signed(Raw a, Raw b) {
    return static_cast<Raw>(Signed{static_cast<std::int32_t>(a)} * static_cast<std::int32_t>(b));
  }
};

}  // namespace modlane::kernels
