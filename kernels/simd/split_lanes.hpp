// Lanes for a multiplier that adds the low or the high 52 bits of a 104-bit product to a register.
// It reads only the low 52 bits of each factor, so factors must be carried.
#pragma once

#include "kernels/simd/streams.hpp"

namespace modlane::kernels {

template <class Isa, int S>
struct SplitLanes : WordLanes<Isa, S> {
  using Base = WordLanes<Isa, S>;
  using V = typename Base::V;
  using Acc = V;
  static constexpr unsigned bits = 52;
  static constexpr bool split = true;
  static constexpr int rows = (Base::registers == 32 ? 10 : 6) / S;  // Each keeps two vectors live.
  static constexpr unsigned factor_bits = 52;
  static constexpr unsigned column_bits = 64;
  static constexpr Limb mask = (Limb{1} << bits) - 1;

  MODLANE_INLINE static V add_low(const V& t, const V& a, const V& b) {
    MODLANE_EACH_STREAM(Isa::add_low(t.raw[s], a.raw[s], b.raw[s]));
  }
  MODLANE_INLINE static V add_high(const V& t, const V& a, const V& b) {
    MODLANE_EACH_STREAM(Isa::add_high(t.raw[s], a.raw[s], b.raw[s]));
  }

  MODLANE_INLINE static Acc widen(const V& a) { return a; }
  MODLANE_INLINE static V truncate(const Acc& t) { return t; }
  MODLANE_INLINE static V low(const Acc& t) { return t & Base::splat(mask); }
  MODLANE_INLINE static Acc carry(const Acc& t) { return Base::shift_signed(t, bits); }
  MODLANE_INLINE static Acc carry_signed(const Acc& t) { return carry(t); }
  MODLANE_INLINE static V mul_low(const Acc& t, const V& b) { return add_low(V{}, t, b); }

  MODLANE_INLINE static void mac(Acc& t0, Acc& t1, const V& a, const V& b) {
    t0 = add_low(t0, a, b);
    t1 = add_high(t1, a, b);
  }

  // The low half of a b can only round t0 up to a multiple of B, so it is never computed.
  MODLANE_INLINE static void cancel(const Acc& t0, Acc& t1, const V& a, const V& b) {
    t1 = t1 + add_high(carry(t0 + Base::splat(mask)), a, b);
  }

  // Shifts run on other pipes than the multiplier, so a power of two uses one of each, or a shift
  // alone if that stays below 2^56. For such a digit, `a` may be any signed value of Size bits.
  template <std::int64_t D, unsigned Size = bits>
  MODLANE_INLINE static void mac_digit(Acc& t0, Acc& t1, const V& a) {
    constexpr Limb size = D < 0 ? -D : D;
    constexpr unsigned shift = std::countr_zero(size);
    if constexpr (std::has_single_bit(size) && Size + shift <= 56) {
      t0 = D < 0 ? t0 - (a << shift) : t0 + (a << shift);
    } else if constexpr (std::has_single_bit(size)) {
      const V signed_a = D < 0 ? V{} - a : a;
      t0 = add_low(t0, signed_a, Base::splat(size));
      t1 = t1 + Base::shift_signed(signed_a, bits - shift);
    } else {
      mac(t0, t1, a, Base::splat(Limb(D) & mask));
      if constexpr (D < 0) t1 = t1 - a;
    }
  }

  template <std::int64_t D>
  MODLANE_INLINE static void cancel_digit(const Acc& t0, Acc& t1, const V& a) {
    if constexpr (D == 1) {
      t1 = t1 + carry(t0 + a);
    } else if constexpr (D > 0 && std::has_single_bit(Limb(D + 1))) {
      constexpr unsigned shift = std::countr_zero(Limb(D + 1));
      t1 = t1 + Base::shift_signed(Base::shift_signed(t0 - a, shift) + a, bits - shift);
    } else if constexpr (D > 0) {
      cancel(t0, t1, a, Base::splat(D));
    } else {
      t1 = t1 + carry(t0) - add_high(V{}, a, Base::splat(-D));
    }
  }
};

}  // namespace modlane::kernels
