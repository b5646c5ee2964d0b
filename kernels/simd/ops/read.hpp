// Op::read for short residues, where changing the radix rivals the arithmetic. With the
// number of limbs known, every shift is a constant and the words stay in registers.
#pragma once

#include "kernels/simd/mul/schoolbook.hpp"
#include "kernels/simd/ops/repack.hpp"

namespace modlane::kernels {

inline constexpr int most_unrolled_read_limbs = 10;

// Each pack has `step` vectors, of which the first `words` hold a number. Gives its lowest limbs.
template <class L>
struct ReadBlock {
  template <int N>
  static void run(Vec<L>* r, const Vec<L>* in, std::size_t words, std::size_t step,
                  std::size_t packs) {
    constexpr std::size_t most = (N * L::bits + 63) / 64;
    for (; packs != 0; --packs, r += N, in += step) {
      Vec<L> x[most];
      MODLANE_UNROLL
      for (std::size_t i = 0; i < most; ++i) x[i] = i < words ? in[i] : Vec<L>{};
      MODLANE_UNROLL
      for (int i = 0; i < N; ++i) r[i] = digit_at<L, L::bits, 64>(x, most, i * L::bits);
    }
  }
};

// The same for n limbs.
template <class L>
void read_limbs(Vec<L>* r, int n, const Vec<L>* in, std::size_t words, std::size_t step,
                std::size_t packs) {
  if (n <= most_unrolled_read_limbs) {
    return run_block<ReadBlock<L>, most_unrolled_read_limbs>(n, r, in, words, step, packs);
  }
  for (; packs != 0; --packs, r += n, in += step) repack<L, L::bits, 64>(r, n, in, words);
}

}  // namespace modlane::kernels
