// Montgomery's reduction. Round i adds q m B^i with the q < B that clears column i, so n rounds
// give (t + Q m) / R with Q < R. For t < R m that is below 2m, and needs no correction.
#pragma once

#include "kernels/schoolbook.hpp"

namespace modlane::kernels {

// One round over the low N limbs of m, on the columns t[0..N]. Returns q.
template <class L, int N>
MODLANE_INLINE Vec<L> montgomery_round(Acc<L>* t, const Vec<L>* m, const Vec<L>& inverse) {
  const Vec<L> q = L::mul_low(t[0], inverse);
  L::cancel(t[0], t[1], q, m[0]);
  MODLANE_UNROLL
  for (int j = 1; j < N; ++j) L::mac(t[j], t[j + 1], q, m[j]);
  return q;
}

// The rounds for interleaved.hpp.
template <class L, int N>
struct MontgomeryRounds {
  static constexpr int limbs = N;
  static constexpr bool signed_columns = false;

  MODLANE_INLINE static void round(Acc<L>* t, const Vec<L>* constants) {
    constexpr ConstantOffsets at = constant_offsets(N, Reducer::montgomery);
    montgomery_round<L, N>(t, constants + at.modulus, constants[at.inverse]);
  }
};

// K rounds for any length: their quotients need only the low K limbs of m, and the rest of m is
// then an ordinary block of rows.
template <class L>
struct MontgomeryBlock {
  template <int K>
  static void run(Acc<L>* t, const Vec<L>* m, int n, const Vec<L>* inverse) {
    Vec<L> q[K];
    Acc<L> c[2 * K];
    MODLANE_UNROLL
    for (int k = 0; k < K; ++k) {
      c[k] = t[k];
      c[K + k] = Acc<L>{};
    }
    MODLANE_UNROLL
    for (int k = 0; k < K; ++k) q[k] = montgomery_round<L, K>(c + k, m, *inverse);
    slide<L, K>(t + K, m + K, n - K, q, c + K);
  }
};

template <class L>
struct Montgomery {
  // r = t[0..2n) / R mod m.
  static void reduce(Vec<L>* r, Acc<L>* t, const Vec<L>* constants, int n, Acc<L>* /*scratch*/) {
    const ConstantOffsets at = constant_offsets(n, Reducer::montgomery);
    for (int i = 0, rows = 0; i < n; i += rows) {
      rows = block_rows<L>(n - i);
      run_block<L, MontgomeryBlock<L>>(rows, t + i, constants + at.modulus, n,
                                       constants + at.inverse);
    }
    carry_columns<L>(r, t + n, n);
  }
};

}  // namespace modlane::kernels
