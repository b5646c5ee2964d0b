// Classical long division (Knuth's Algorithm D), for any modulus with B^(n-1) <= 4m <= R and any
// x < R m. Round i takes a quotient digit from the remainder's top limbs and subtracts q m B^i.
//
// Lanes cannot divide, so the digit is the top three limbs times about B R / m, which also stands
// in for normalising m. It is never too large, and short by under 0.6 for that reciprocal, 1 for
// rounding and a little for the limbs left out. So the remainder stays below 2m B^i, and the next
// digit below 2B: its top bit is Knuth's correction step, put off by a round and done by mask.
#pragma once

#include "kernels/simd/mul/schoolbook.hpp"

namespace modlane::kernels {

template <class L>
struct Classical {
  using V = Vec<L>;

  // r = t[0..2n) mod m, below 2m.
  static void reduce(V* r, Acc<L>* t, const V* constants, const Field<L>& field) {
    const int n = field.limbs;
    const ConstantOffsets at = constant_offsets(n, Reducer::classical);
    const V* complement = constants + at.complement;
    Acc<L>* x = t + 2 * n + 2;
    auto* limbs = reinterpret_cast<V*>(x + 2 * n);
    carry_columns<L>(limbs, t, 2 * n);
    clear_columns<L>(x - 2, 2);  // The top four columns, when n is 1 or 2.
    for (int i = 0; i < 2 * n; ++i) x[i] = L::widen(limbs[i]);

    // Round i works modulo R B^i, where subtracting m is adding R - m.
    for (int i = n - 1; i >= 0; --i) {
      V q[2];
      estimate(q, x + n + i - 3, constants + at.inverse);
      const V correct = V{} - q[1];
      Acc<L> column = x[i];
      for (int j = 0; j < n; ++j) {
        Acc<L> next = x[i + j + 1] + L::widen(complement[j] & correct);
        L::mac(column, next, complement[j], q[0]);
        x[i + j] = column;
        column = next;
      }
    }
    carry_columns<L>(r, x, n);
  }

 private:
  MODLANE_INLINE static void estimate(V* q, const Acc<L>* top_columns, const V* reciprocal) {
    V top[4];
    carry_columns<L>(top, top_columns, 4);
    Acc<L> sum[6] = {};
    MODLANE_UNROLL
    for (int k = 1; k < 9; ++k) {
      L::mac(sum[k / 3 + k % 3], sum[k / 3 + k % 3 + 1], top[1 + k / 3], reciprocal[k % 3]);
    }
    V digits[4];
    carry_columns<L>(digits, sum + 1, 4);
    // The remainder's top bit is clear. If the carries left out make it look set, it is close to 0.
    const V wrapped = L::negative(top[3] << (64 - L::bits));
    q[0] = digits[2] & ~wrapped;
    q[1] = digits[3] & ~wrapped;
  }
};

}  // namespace modlane::kernels
