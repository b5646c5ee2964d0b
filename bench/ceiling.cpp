#include "bench/ceiling.hpp"

namespace modlane::bench {
namespace {

constexpr long probe_rounds = 200'000;
constexpr int probe_width = 14;  // Two pipes with a latency of 4 need 8.

#if defined(__x86_64__)
// In assembly, as a compiler spills the accumulators of the same loop written with intrinsics.
// The factors are not zero, so the core draws the power that it would in earnest.
[[gnu::target("avx512f,avx512ifma")]] void probe() {
  long left = probe_rounds;
  asm volatile(
      "vpbroadcastq %[x], %%zmm14\n"
      "vpbroadcastq %[y], %%zmm15\n"
      "1:\n"
      ".irp reg, 0, 1, 2, 3, 4, 5, 6\n"
      "vpmadd52luq %%zmm14, %%zmm15, %%zmm\\reg\n"
      ".endr\n"
      ".irp reg, 7, 8, 9, 10, 11, 12, 13\n"
      "vpmadd52huq %%zmm14, %%zmm15, %%zmm\\reg\n"
      ".endr\n"
      "dec %[left]\n"
      "jnz 1b\n"
      "vzeroupper"
      : [left] "+&r"(left)
      : [x] "r"(0x9e3779b97f4a7L), [y] "r"(0xbf58476d1ce4dL)
      : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
        "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}
#else
void probe() { __builtin_trap(); }
#endif

}  // namespace

Contender ifma_ceiling(unsigned limbs) {
  return {8.0 * probe_rounds * probe_width / (4.0 * limbs * limbs + limbs), probe};
}

}  // namespace modlane::bench
