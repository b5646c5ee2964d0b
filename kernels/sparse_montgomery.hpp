// Montgomery's reduction for a special prime. In any radix such a prime has only a few signed
// digits, mostly powers of two, so a round is a few shifts in place of n multiplications. The
// bounds are those of montgomery.hpp. It works from the low end, and so does not mind a term close
// to the top one, which makes folding slow unless the limbs are the prime's own 32-bit words.
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

template <class L, unsigned Prime>
struct SparseMontgomery {
  static constexpr int limbs = limbs_for(special_primes[Prime].bits, L::bits);
  template <int J>
  static constexpr std::int64_t digit = special_primes[Prime].digit(J, L::bits);

  static constexpr bool descending = false;

  const Vec<L>* constants;  // Unused: the digits are in the code.

  template <int J>
  MODLANE_INLINE static void add_digits(Acc<L>* t, const Vec<L>& q) {
    if constexpr (J < limbs) {
      if constexpr (digit<J> != 0) L::template mac_digit<digit<J>>(t[J], t[J + 1], q);
      add_digits<J + 1>(t, q);
    }
  }

  MODLANE_INLINE void begin(Acc<L>* t, int i) const {
    t += i;
    if constexpr (digit<0> == -1) {
      t[1] = t[1] + L::carry_signed(t[0]);
      add_digits<1>(t, L::low(t[0]));
    } else {
      constexpr Limb inverse = montgomery_inverse(static_cast<Limb>(digit<0>), L::bits);
      const Vec<L> q =
          digit<0> == 1 ? L::low(Acc<L>{} - t[0]) : L::mul_low(t[0], L::splat(inverse));
      L::template cancel_digit<digit<0>>(t[0], t[1], q);
      add_digits<1>(t, q);
    }
  }

  MODLANE_INLINE void column(Acc<L>* /*t*/, int /*i*/, int /*j*/) const {}

  MODLANE_INLINE void finish(Vec<L>* r, const Acc<L>* t) const {
    carry_columns<L, true>(r, t + limbs, limbs);
  }
};

}  // namespace modlane::kernels
