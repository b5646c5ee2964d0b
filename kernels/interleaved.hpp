// Unrolled multiplication and squaring for small sizes. Each row of the product is woven into the
// round of reduction that retires a column, so only n + 1 columns are live. A Rounds type has:
//
//   limbs, descending    its size; whether it takes the rows from the top down
//   Rounds{constants}
//   begin(t, i)          once row i has given its first term
//   column(t, i, j)      once it has given term j, for 0 < j < n
//   finish(r, t)
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

// The terms of a b, or of a^2 = sum of a[i] (a[i] + 2 (a[i+1] B + a[i+2] B^2 + ...)) B^2i.
// A split multiplier cannot take a doubled limb, so for a square it gets the limbs of 2a as b.
template <class L, int N, bool Square>
struct Rows {
  const Vec<L>* a;
  const Vec<L>* b;
  Vec<L> factor{};

  // Term j of row i.
  MODLANE_INLINE void add(Acc<L>* t, int i, int j) {
    if (j == 0) {
      // Up to 16 vectors of 2a can stay in registers beside the columns.
      if (!Square || !L::split) a = reread(a);
      if (Square && L::split && N * L::streams > 16) b = reread(b);
      factor = Square ? a[i] : b[i];
    }
    if (Square && j < i) return;
    if (Square && !L::split && j == i + 1) factor = factor + factor;
    if (Square && L::split && j > i) {
      // The first limb must lack the top bit of a[i], and the multiplier drops its own.
      L::mac(t[i + j], t[i + j + 1], factor, j == i + 1 ? a[j] + a[j] : b[j]);
    } else {
      L::mac(t[i + j], t[i + j + 1], factor, a[j]);
    }
  }
};

// Op::mul or Op::sqr. Squaring needs 2a < R, which a^2 < R m and 4m <= R give.
template <class L, class Rounds, bool Square>
void interleaved(const Field<L>& field, Vec<L>* r, const Vec<L>* a, const Vec<L>* b) {
  constexpr int n = Rounds::limbs;
  // A split multiplier adds in place, so each column is a slow chain. Running a row ahead keeps the
  // product's terms off the path from one quotient to the next.
  constexpr int lead = L::split && !Rounds::descending ? 1 : 0;
  const Vec<L>* constants = field.constants;
  const std::size_t step = field.constants_step;
  for (const Vec<L>* end = a + field.packs * n; a != end;
       r += n, a += n, b += n, constants += step) {
    Acc<L> t[2 * n];
    MODLANE_UNROLL
    for (int j = 0; j < 2 * n; ++j) t[j] = Acc<L>{};
    Vec<L> twice[n];
    MODLANE_UNROLL
    for (int j = 2; j < n; ++j) {
      if (Square && L::split) twice[j] = (a[j] + a[j]) | (a[j - 1] >> (L::bits - 1));
    }
    Rows<L, n, Square> rows{a, Square ? twice : b};
    Rounds rounds{constants};
    MODLANE_UNROLL
    for (int k = -lead; k < n; ++k) {
      const int i = Rounds::descending ? n - 1 - k : k;
      MODLANE_UNROLL
      for (int j = 0; j < n; ++j) {
        if (k + lead < n) rows.add(t, i + lead, j);
        if (k >= 0 && j == 0) rounds.begin(t, i);
        if (k >= 0 && j > 0) rounds.column(t, i, j);
      }
    }
    rounds.finish(r, t);
  }
}

}  // namespace modlane::kernels
