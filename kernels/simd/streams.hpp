// S registers that take every step together. Their dependency chains are independent, which keeps
// the multiplier busy where one small product alone would wait on its own carries.
#pragma once

#include "kernels/simd/lane.hpp"

namespace modlane::kernels {

// Isa::Raw is one register of unsigned 64-bit lanes, and Isa::Signed the same with a sign.
template <class Isa, int S>
struct Streams {
  typename Isa::Raw raw[S];
};

// The body of a function that returns `expression` for each stream s.
#define MODLANE_EACH_STREAM(expression)                     \
  Streams<Isa, S> result;                                   \
  MODLANE_UNROLL                                            \
  for (int s = 0; s < S; ++s) result.raw[s] = (expression); \
  return result

#define MODLANE_STREAM_OPERATOR(op)                                                                \
  template <class Isa, int S>                                                                      \
  MODLANE_INLINE Streams<Isa, S> operator op(const Streams<Isa, S>& a, const Streams<Isa, S>& b) { \
    MODLANE_EACH_STREAM(a.raw[s] op b.raw[s]);                                                     \
  }
MODLANE_STREAM_OPERATOR(+)
MODLANE_STREAM_OPERATOR(-)
MODLANE_STREAM_OPERATOR(*)
MODLANE_STREAM_OPERATOR(&)
MODLANE_STREAM_OPERATOR(|)
MODLANE_STREAM_OPERATOR(^)
#undef MODLANE_STREAM_OPERATOR

template <class Isa, int S>
MODLANE_INLINE Streams<Isa, S> operator~(const Streams<Isa, S>& a) {
  MODLANE_EACH_STREAM(~a.raw[s]);
}

template <class Isa, int S>
MODLANE_INLINE Streams<Isa, S> operator<<(const Streams<Isa, S>& a, unsigned count) {
  MODLANE_EACH_STREAM(a.raw[s] << count);
}

template <class Isa, int S>
MODLANE_INLINE Streams<Isa, S> operator>>(const Streams<Isa, S>& a, unsigned count) {
  MODLANE_EACH_STREAM(a.raw[s] >> count);
}

template <class Isa, int S>
MODLANE_INLINE Streams<Isa, S> select(const Streams<Isa, S>& mask, const Streams<Isa, S>& if_set,
                                      const Streams<Isa, S>& if_clear) {
  MODLANE_EACH_STREAM(Isa::select(mask.raw[s], if_set.raw[s], if_clear.raw[s]));
}

// The kernels of split lanes count on 32 registers, unless the instruction set says otherwise.
template <class Isa>
inline constexpr int registers_of = 32;
template <class Isa>
  requires(Isa::registers > 0)
inline constexpr int registers_of<Isa> = Isa::registers;

// The part of a lane type that does not depend on the multiplier.
template <class Isa, int S>
struct WordLanes {
  using Instructions = Isa;
  using V = Streams<Isa, S>;
  using Raw = typename Isa::Raw;
  static constexpr int streams = S;
  static constexpr unsigned lanes = sizeof(V) / sizeof(Limb);
  static constexpr int registers = registers_of<Isa>;

  MODLANE_INLINE static V splat(Limb x) { MODLANE_EACH_STREAM(Raw{} + x); }
  // GCC would read memory again for each instruction that takes the value.
  MODLANE_INLINE static V read_once(const V& a) {
    MODLANE_EACH_STREAM(*static_cast<const volatile Raw*>(&a.raw[s]));
  }
  MODLANE_INLINE static V equal(const V& a, const V& b) {
    MODLANE_EACH_STREAM(Isa::equal(a.raw[s], b.raw[s]));
  }
  MODLANE_INLINE static V negative(const V& a) { MODLANE_EACH_STREAM(Isa::negative(a.raw[s])); }
  // Without a sign.
  MODLANE_INLINE static V below(const V& a, const V& b) {
    constexpr Limb mask = sizeof(Raw) == sizeof(Limb) ? ~Limb{0} : 1;  // Vectors compare to masks.
    MODLANE_EACH_STREAM(Isa::opaque(Raw(a.raw[s] < b.raw[s]) * mask));
  }
  MODLANE_INLINE static V shift_signed(const V& a, unsigned count) {
    MODLANE_EACH_STREAM(Raw(typename Isa::Signed(a.raw[s]) >> count));
  }
  // Of the low 32 bits of each.
  MODLANE_INLINE static V mul_signed(const V& a, const V& b) {
    MODLANE_EACH_STREAM(Isa::mul_signed(a.raw[s], b.raw[s]));
  }
};

}  // namespace modlane::kernels
