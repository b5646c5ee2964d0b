// Reduction modulo the special primes. The sparse form that lets Solinas fold 32-bit words (Bos,
// section 5) does not line up with limbs of 29, 52 or 59 bits. But in any radix such a prime has
// only a few signed digits, mostly powers of two. So this is Montgomery's round with those digits
// as constants: a few shifts in place of n multiplications, with the same bounds and no correction.
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

template <class L, unsigned Prime>
struct Special {
  static constexpr int limbs = limbs_for(special_primes[Prime].bits, L::bits);
  static constexpr bool signed_columns = true;

  static consteval std::int64_t digit(unsigned position) {
    std::int64_t sum = 0;
    for (const Term& term : special_primes[Prime].terms) {
      if (term.exponent / L::bits == position) sum += term.coefficient << term.exponent % L::bits;
    }
    return sum;
  }

  template <int J>
  MODLANE_INLINE static void add_digits(Acc<L>* t, const Vec<L>& q) {
    if constexpr (J < limbs) {
      static_assert(digit(J) <= std::int64_t{limb_mask<L>} &&
                    -digit(J) <= std::int64_t{limb_mask<L>});
      if constexpr (digit(J) != 0) L::template mac_digit<digit(J)>(t[J], t[J + 1], q);
      add_digits<J + 1>(t, q);
    }
  }

  MODLANE_INLINE static void round(Acc<L>* t, const Vec<L>* /*constants*/) {
    if constexpr (digit(0) == -1) {
      t[1] = t[1] + L::carry_signed(t[0]);
      add_digits<1>(t, L::low(t[0]));
    } else {
      constexpr Limb inverse = montgomery_inverse(static_cast<Limb>(digit(0)), L::bits);
      const Vec<L> q =
          digit(0) == 1 ? L::low(Acc<L>{} - t[0]) : L::mul_low(t[0], L::splat(inverse));
      L::template cancel_digit<digit(0)>(t[0], t[1], q);
      add_digits<1>(t, q);
    }
  }

  // r = t[0..2n) / R mod p.
  static void reduce(Vec<L>* r, Acc<L>* t, const Vec<L>* constants, int /*n*/,
                     Acc<L>* /*scratch*/) {
    for (int i = 0; i < limbs; ++i) round(t + i, constants);
    carry_columns<L, signed_columns>(r, t + limbs, limbs);
  }
};

}  // namespace modlane::kernels
