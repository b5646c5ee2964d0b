// Unrolled multiplication and squaring for small sizes, by coarsely integrated operand scanning
// (CIOS). Each row of the product is woven into the
// round of reduction that retires a column, so only n + 1 columns are live. A Rounds type has:
//
//   limbs, descending    its size; whether it takes the rows from the top down
//   Rounds{constants}
//   begin(t, i)          once row i has given its first term
//   column(t, i, j)      once it has given term j, for 0 < j < n
//   finish(r, t)
#pragma once

#include "kernels/simd/ops/linear.hpp"

namespace modlane::kernels {

// The terms of a b, or of a^2 with each cross product once and one of its factors doubled.
template <class L, int N, bool Square>
struct Rows {
  const Vec<L>* a;
  const Vec<L>* b;
  Vec<L> factor{};

  // Term j of row i.
  MODLANE_INLINE void add(Acc<L>* t, int i, int j) {
    if (j == 0) {
      // For a split square, a can stay in up to half of the registers, beside the columns.
      if (!Square || !L::split || N * L::streams > L::registers / 2) a = reread(a);
      factor = Square ? a[i] : b[i];
    }
    if constexpr (Square && L::split) {
      add_split(t, i, j);
    } else if (!Square || j >= i) {
      if (Square && j == i + 1) factor = factor + factor;
      L::mac(t[i + j], t[i + j + 1], factor, a[j]);
    }
  }

  // A split multiplier drops the top bit of a doubled limb, so row i takes limb i of 2a. Its lowest
  // bit is from a[i - 1], and meets only the limbs below that. The rows run up to the diagonal: the
  // first then start while the last product is still carrying.
  MODLANE_INLINE void add_split(Acc<L>* t, int i, int j) {
    if (j == 0 && i >= 2) factor = (a[i] + a[i]) | (a[i - 1] >> (L::bits - 1));
    if (j == i - 1) factor = a[i] + a[i];
    if (j <= i) L::mac(t[i + j], t[i + j + 1], j == i ? a[i] : factor, a[j]);
  }
};

// One pack: r is the reduced sum of these products.
template <class L, class Rounds, class... Products>
MODLANE_INLINE void weave(Vec<L>* r, const Vec<L>* constants, Products... rows) {
  constexpr int n = Rounds::limbs;
  // A split multiplier adds in place, so each column is a slow chain. Running a row ahead keeps the
  // product's terms off the path from one quotient to the next.
  constexpr int lead = L::split && !Rounds::descending ? 1 : 0;
  Acc<L> t[2 * n];
  MODLANE_UNROLL
  for (int j = 0; j < 2 * n; ++j) t[j] = Acc<L>{};
  Rounds rounds{constants};
  MODLANE_UNROLL
  for (int k = -lead; k < n; ++k) {
    const int i = Rounds::descending ? n - 1 - k : k;
    MODLANE_UNROLL
    for (int j = 0; j < n; ++j) {
      if (k + lead < n) (rows.add(t, i + lead, j), ...);
      if (k >= 0 && j == 0) rounds.begin(t, i);
      if (k >= 0 && j > 0) rounds.column(t, i, j);
    }
  }
  rounds.finish(r, t);
}

// Op::mul or Op::sqr. Squaring needs 2a < R, which a^2 < R m and 4m <= R give.
template <class L, class Rounds, bool Square>
void interleaved(const Field<L>& field, Vec<L>* r, const Vec<L>* a, const Vec<L>* b) {
  constexpr int n = Rounds::limbs;
  const Vec<L>* constants = field.constants;
  const std::size_t step = field.constants_step;
  for (const Vec<L>* end = a + field.packs * n; a != end;
       r += n, a += n, b += n, constants += step) {
    weave<L, Rounds>(r, constants, Rows<L, n, Square>{a, b});
  }
}

// An Op::select and the Op::sqr that overwrites it, as in a ladder. The choice stays in registers.
template <class L, class Rounds>
void interleaved_select_sqr(const Field<L>& field, Vec<L>* r, const Vec<L>* masks,
                            const Vec<L>* if_set, const Vec<L>* if_clear) {
  constexpr int n = Rounds::limbs;
  const Vec<L>* constants = field.constants;
  const std::size_t step = field.constants_step;
  for (std::size_t at = 0, end = field.packs * n; at != end; at += n, constants += step) {
    Vec<L> chosen[n];
    select_limbs<L>(chosen, Vec<L>(*masks++), if_set + at, if_clear + at, n);
    weave<L, Rounds>(r + at, constants, Rows<L, n, true>{chosen, chosen});
  }
}

// Op::mul_add.
template <class L, class Rounds>
void interleaved_sum(const Field<L>& field, Vec<L>* r, const Vec<L>* a, const Vec<L>* b,
                     const Vec<L>* c, const Vec<L>* d) {
  constexpr int n = Rounds::limbs;
  using Terms = Rows<L, n, false>;
  const Vec<L>* constants = field.constants;
  for (std::size_t at = 0; at != field.packs * n; at += n, constants += field.constants_step) {
    weave<L, Rounds>(r + at, constants, Terms{a + at, b + at}, Terms{c + at, d + at});
  }
}

}  // namespace modlane::kernels
