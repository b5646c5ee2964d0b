// Solinas's reduction modulo p = 2^b - c for a short c, as in Bos, section 5, but on the 52-bit
// columns of split lanes in place of 32-bit words. Values need no Montgomery form.
//
// R = 2^s 2^b is 2^s c modulo p, so each high column is added, times the digits of 2^s c, n columns
// further down. Then whatever lies above bit b is folded the same way. Columns stay below 2^57, so
// the result is within 2^6 B^(n-1) of a number below 2^b, and that is below 2p with no correction.
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

template <class L, unsigned Prime>
struct Folding {
  static constexpr unsigned bits = special_primes[Prime].bits;
  static constexpr int limbs = limbs_for(bits, L::bits);
  static constexpr unsigned spare = limbs * L::bits - bits;
  static constexpr unsigned top_bits = L::bits - spare;
  static_assert(top_bits >= 8);

  // Of 2^Shift c.
  template <int J, unsigned Shift>
  static constexpr std::int64_t digit = -special_primes[Prime].digit(J, L::bits, false, Shift);
  // c is one small number, not powers of two.
  static constexpr bool needs_multiplier = digit<0, 0> > 1;
  static constexpr bool subtracts = digit<0, 0> < 0;

  static constexpr bool descending = true;

  const Vec<L>* constants;  // Unused: the digits are in the code.
  Acc<L> beyond{};

  template <unsigned Shift, int J = 0>
  MODLANE_INLINE static void add_multiple(Acc<L>* t, const Vec<L> x) {
    if constexpr (J < limbs) {
      if constexpr (digit<J, Shift> != 0) {
        static_assert(J + 2 < limbs, "a fold must land well below the column that it empties");
        L::template mac_digit<digit<J, Shift>>(t[J], t[J + 1], x);
      }
      add_multiple<Shift, J + 1>(t, x);
    }
  }

  MODLANE_INLINE void begin(Acc<L>* /*t*/, int /*i*/) const {}

  MODLANE_INLINE void column(Acc<L>* t, int i, int j) {
    if (j != limbs - 1) return;
    const Acc<L> x = t[i + limbs];
    if constexpr (needs_multiplier) {
      if (i == limbs - 1) {
        L::template mac_digit<digit<0, spare>>(t[i], beyond, x);
      } else {
        add_multiple<spare>(t + i, x);
        t[i + 1] = L::add_low(t[i + 1], L::carry(x), L::splat(digit<0, spare>));
      }
    } else {
      add_multiple<spare>(t + i, x);
    }
  }

  MODLANE_INLINE void finish(Vec<L>* r, Acc<L>* t) const {
    Acc<L>& top = t[limbs - 1];
    // One unit stays in the top column, to outweigh any negative column below it.
    if constexpr (subtracts) top = top - L::splat(1);
    const Vec<L> above = L::shift_signed(top, top_bits);
    top = top & L::splat((Limb{1} << top_bits) - 1);
    if constexpr (subtracts) top = top + L::splat(1);
    if constexpr (needs_multiplier) {
      t[0] = L::add_low(t[0], above + (beyond << spare), L::splat(digit<0, 0>));
    } else if constexpr (digit<0, 0> == 1 && std::bit_width(Limb{digit<1, 0>}) <= top_bits) {
      // The multiple of the second digit is small enough for a column.
      t[0] = t[0] + above;
      t[1] = t[1] + (above << std::countr_zero(Limb{digit<1, 0>}));
    } else {
      add_multiple<0>(t, above);
    }
    carry_columns<L>(r, t, limbs);
  }
};

}  // namespace modlane::kernels
