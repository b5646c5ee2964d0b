// Unrolled multiplication and squaring for small sizes. Each row of the product is followed by the
// round of reduction that retires a column, so only n + 1 columns are live.
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

// Adds a[i] (a[i] + 2 (a[i+1] B + a[i+2] B^2 + ...)) at column 2i, given the limbs of 2a.
template <class L, int N>
MODLANE_INLINE void add_square_row(Acc<L>* t, const Vec<L>* a, const Vec<L>* twice, int i) {
  const Vec<L> x = a[i];
  L::mac(t[2 * i], t[2 * i + 1], x, x);
  MODLANE_UNROLL
  for (int j = 1; j < N; ++j) {
    // The first limb must not have the top bit of a[i], and a split multiplier drops its own.
    if (j == i + 1) L::mac(t[i + j], t[i + j + 1], x, a[j] + a[j]);
    if (j > i + 1) L::mac(t[i + j], t[i + j + 1], x, twice[j]);
  }
}

// A ProductKernel. Squaring needs 2a < R, which a^2 < R m and 4m <= R give.
template <class L, class Rounds, bool Square>
void interleaved(const Field<L>& field, Vec<L>* r, const Vec<L>* a, const Vec<L>* b) {
  constexpr int n = Rounds::limbs;
  const Vec<L>* constants = field.constants;
  const std::size_t step = field.constants_step;
  for (std::size_t left = field.packs; left != 0;
       --left, r += n, a += n, b += n, constants += step) {
    Acc<L> t[2 * n];
    Vec<L> twice[n];
    MODLANE_UNROLL
    for (int j = 0; j < n; ++j) {
      t[j] = t[n + j] = Acc<L>{};
      twice[j] = a[j] + a[j];
      if (L::split && j > 0) twice[j] = twice[j] | (a[j - 1] >> (L::bits - 1));
    }
    MODLANE_UNROLL
    for (int i = 0; i < n; ++i) {
      if constexpr (Square) {
        add_square_row<L, n>(t, a, twice, i);
      } else {
        const Vec<L> x = b[i];
        MODLANE_UNROLL
        for (int j = 0; j < n; ++j) L::mac(t[i + j], t[i + j + 1], x, a[j]);
      }
      Rounds::round(t + i, constants);
    }
    carry_columns<L, Rounds::signed_columns>(r, t + n, n);
  }
}

}  // namespace modlane::kernels
