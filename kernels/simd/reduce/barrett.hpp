// Barrett's reduction, for any modulus with B^(n-1) <= 4m <= R and any x < R m.
//
// q = floor(floor(x / B^(n-2)) floor(R^2 / m) / B^(n+2)) never exceeds x / m. Before rounding it
// falls short by under 4/B for the limbs cut off x, 1/4 for the rounded reciprocal and (n + 2)/B
// for the skipped columns below n. That is less than 1, so x - q m is below 2m with no correction.
#pragma once

#include "kernels/simd/mul/schoolbook.hpp"

namespace modlane::kernels {

template <class L>
struct Barrett {
  // r = t[0..2n) mod m. Takes 4n + 6 columns of scratch.
  static void reduce(Vec<L>* r, Acc<L>* t, const Vec<L>* constants, const Field<L>& field) {
    const int n = field.limbs;
    const ConstantOffsets at = constant_offsets(n, Reducer::barrett);
    Acc<L>* estimate = t + 2 * n;
    auto* x = reinterpret_cast<Vec<L>*>(estimate + 2 * n + 4) + 1;
    x[-1] = Vec<L>{};  // Limb n - 2 when n is 1.
    carry_columns<L>(x, t, 2 * n);

    clear_columns<L>(estimate, n + 2);
    add_partial_product<L>(estimate, x + n - 2, constants + at.inverse, n + 2, n, 2 * n + 2);
    for (int i = 0; i < n; ++i) t[i] = L::widen(x[i]);
    carry_columns<L>(x, estimate + n, n + 2);

    // x - q m = x + q (R - m) modulo R.
    add_partial_product<L>(t, x + 2, constants + at.complement, n, 0, n);
    carry_columns<L>(r, t, n);
  }
};

// The same for interleaved.hpp. It needs the top of the product, so no round is woven in.
template <class L, int N>
struct BarrettRounds {
  static constexpr int limbs = N;
  static constexpr bool descending = false;

  const Vec<L>* constants;

  MODLANE_INLINE void begin(Acc<L>* /*t*/, int /*i*/) const {}
  MODLANE_INLINE void column(Acc<L>* /*t*/, int /*i*/, int /*j*/) const {}
  MODLANE_INLINE void finish(Vec<L>* r, const Acc<L>* t) const {
    constexpr ConstantOffsets at = constant_offsets(N, Reducer::barrett);
    Vec<L> limbs_of_x[2 * N + 1];
    Vec<L>* const x = limbs_of_x + 1;
    x[-1] = Vec<L>{};
    carry_columns<L>(x, t, 2 * N);
    Vec<L> q[N + 2];
    scan<N + 2, N>(q, x + N - 2, constants + at.inverse, nullptr);
    scan<N, 0>(r, q + 2, constants + at.complement, x);
  }

 private:
  // K carried limbs of a b, from column First up, plus `addend` if there is one. Each has K limbs.
  template <int K, int First>
  MODLANE_INLINE static void scan(Vec<L>* r, const Vec<L>* a, const Vec<L>* b,
                                  const Vec<L>* addend) {
    static_assert(!L::split);
    Acc<L> carry{};
    MODLANE_UNROLL
    for (int k = 0; k < K; ++k) {
      b = reread(b);
      Acc<L> sum = First == 0 ? L::widen(addend[k]) : Acc<L>{};
      MODLANE_UNROLL
      for (int i = 0; i < K; ++i) {
        const int j = First + k - i;
        if (0 <= j && j < K) L::mac(sum, sum, a[i], b[j]);
      }
      sum = sum + carry;
      r[k] = L::low(sum);
      carry = L::carry(sum);
    }
  }
};

}  // namespace modlane::kernels
