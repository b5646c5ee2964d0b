// Sums and products modulo one word. Operands may be any words, and no branch may ask whether they
// are reduced, so each first goes through Barrett's reduction with a quotient of one digit.
#pragma once

#include "kernels/simd/whole_lanes.hpp"

namespace modlane::kernels {

// C is VectorColumns or ScalarColumns. With Short, the modulus is below 2^32.
template <class C, bool Short>
class WordField {
 public:
  using V = typename C::V;

  MODLANE_INLINE explicit WordField(const WordModulus& m)
      : bits_(m.bits),
        m_(C::splat(m.value)),
        radix_(C::splat(m.radix)),
        estimator_(C::splat(whole ? m.word_reciprocal : m.half_reciprocal)),
        reciprocal_(C::splat(m.reciprocal)),
        divisor_(m_ << (64 - m.bits)) {}

  // With Narrow, the operands are below 2^32.
  template <WordOp Op, bool Narrow>
  [[nodiscard]] MODLANE_INLINE V apply(const V& a, const V& b) const {
    if constexpr (Op == WordOp::mul && Narrow) return reduce(low_product<true>(a, b));
    const V x = Narrow ? divide(a) : reduce(a);
    if constexpr (Op == WordOp::mul && !Short) return multiply(x, b);
    const V y = Narrow ? divide(b) : reduce(b);
    if constexpr (Op == WordOp::mul) return divide(low_product<true>(x, y));
    const V subtrahend = Op == WordOp::add ? m_ - y : y;
    return x - subtrahend + (m_ & below(x, subtrahend));
  }

 private:
  static constexpr bool whole = C::factor_bits == 64;  // One instruction multiplies two words.

  struct Double {
    V high, low;
  };

  MODLANE_INLINE static V low_half(const V& a) { return a & C::splat(0xffffffff); }

  // With Short, both are below 2^63.
  MODLANE_INLINE static V below(const V& a, const V& b) {
    return Short ? C::negative(a - b) : C::below(a, b);
  }
  MODLANE_INLINE static V cond_sub(const V& a, const V& m) { return a - (m & ~below(a, m)); }

  // a b mod 2^64. With Narrow, both are below 2^32.
  template <bool Narrow>
  MODLANE_INLINE static V low_product(const V& a, const V& b) {
    if constexpr (whole) {
      return a * b;
    } else if constexpr (Narrow) {
      return C::product(a, b);
    } else {
      return C::product(a, b) + ((C::product(a >> 32, b) + C::product(a, b >> 32)) << 32);
    }
  }

  // a b + c
  MODLANE_INLINE static Double multiply_add(const V& a, const V& b, const V& c) {
    if constexpr (whole) {
      const auto sum = C::add_product(C::widen(c), a, b);
      return {C::truncate(sum >> 64), C::truncate(sum)};
    } else {
      const V first = C::product(a, b) + low_half(c);
      const V second = C::product(a >> 32, b) + (first >> 32) + (c >> 32);
      const V third = C::product(a, b >> 32) + low_half(second);
      return {C::product(a >> 32, b >> 32) + (second >> 32) + (third >> 32),
              low_half(first) | (third << 32)};
    }
  }

  // x mod m, for x < 2^32 m. The quotient is short by less than 4, and by less than 2 if it comes
  // from a whole word or m has over 33 bits.
  [[nodiscard]] MODLANE_INLINE V divide(const V& x) const {
    if constexpr (whole) {
      return cond_sub(x - multiply_add(x, estimator_, V{}).high * m_, m_);
    } else {
      const V q = Short ? C::product(x >> bits_, estimator_) >> 31
                        : C::product(x >> 32, estimator_) >> (bits_ - 1);
      V r = x - C::product(q, m_);
      if constexpr (!Short) r = r - (C::product(q, m_ >> 32) << 32);
      if (Short || bits_ == 33) r = cond_sub(r, m_ + m_);
      return cond_sub(r, m_);
    }
  }

  // x mod m, for any x.
  [[nodiscard]] MODLANE_INLINE V reduce(const V& x) const {
    if constexpr (Short && !whole) return divide(C::product(x >> 32, radix_) + low_half(x));
    return divide(x);
  }

  // a b mod m, for a < m, by algorithm 4 of Möller and Granlund, "Improved division by invariant
  // integers" (2011).
  [[nodiscard]] MODLANE_INLINE V multiply(const V& a, const V& b) const {
    const Double u = multiply_add(a << (64 - bits_), b, V{});
    const Double q = multiply_add(u.high, reciprocal_, u.low);
    const V r = u.low - divisor_ - low_product<false>(q.high + u.high, divisor_);
    return cond_sub(r + (divisor_ & below(q.low, r)), divisor_) >> (64 - bits_);
  }

  unsigned bits_;
  V m_, radix_, estimator_, reciprocal_, divisor_;
};

template <class C>
class WordArrays {
 public:
  static void run(const WordModulus& m, const WordJob& job) {
    if (job.op == WordOp::add) return run<WordOp::add>(m, job);
    job.op == WordOp::sub ? run<WordOp::sub>(m, job) : run<WordOp::mul>(m, job);
  }

 private:
  using V = typename C::V;

  template <WordOp Op>
  static void run(const WordModulus& m, const WordJob& job) {
    if (job.word_bytes == 4) return run(&sweep<Op, true, true>, m, job);
    // Whole products are quickest with no second reduction.
    const bool is_short = m.bits <= 32 && C::factor_bits == 32;
    run(is_short ? &sweep<Op, true, false> : &sweep<Op, false, false>, m, job);
  }

  struct Stream {
    const char* at;
    std::size_t step;
  };

  using Sweep = void (*)(const WordModulus&, Stream, Stream, char*, std::size_t);

  MODLANE_INLINE static V next(Stream& from) {
    V x;
    MODLANE_UNROLL
    for (int s = 0; s < C::streams; ++s) {
      __builtin_memcpy(&x.raw[s], from.at + s * sizeof x.raw[s], sizeof x.raw[s]);
    }
    from.at += from.step;
    return x;
  }

  // With Narrow a lane holds two items, so that neither needs to be moved to another.
  template <WordOp Op, bool Short, bool Narrow>
  static void sweep(const WordModulus& m, Stream a, Stream b, char* out, std::size_t vectors) {
    const WordField<C, Short> field(m);
    for (; vectors != 0; --vectors, out += sizeof(V)) {
      const V x = next(a);
      const V y = next(b);
      const V low = C::splat(Narrow ? 0xffffffff : ~Limb{0});
      V r = field.template apply<Op, Narrow>(x & low, y & low);
      if constexpr (Narrow) r = r | (field.template apply<Op, true>(x >> 32, y >> 32) << 32);
      MODLANE_UNROLL
      for (int s = 0; s < C::streams; ++s) {
        __builtin_memcpy(out + s * sizeof r.raw[s], &r.raw[s], sizeof r.raw[s]);
      }
    }
  }

  // Shared words, and the items after the last whole vector, go through vectors of their own.
  static void run(Sweep each, const WordModulus& m, const WordJob& job) {
    const std::size_t vectors = job.count * job.word_bytes / sizeof(V);
    const std::size_t done = vectors * sizeof(V);
    const std::size_t rest = job.count * job.word_bytes - done;
    V own[2]{};
    Stream streams[2];
    for (int i = 0; i < 2; ++i) {
      const auto [words, shared] = i == 0 ? job.a : job.b;
      const auto* bytes = static_cast<const char*>(words);
      streams[i] = {bytes, sizeof(V)};
      if (shared) {
        Limb word = 0;
        __builtin_memcpy(&word, bytes, job.word_bytes);
        own[i] = C::splat(job.word_bytes == 4 ? word << 32 | word : word);
        streams[i] = {reinterpret_cast<const char*>(own + i), 0};
      } else if (rest != 0) {
        __builtin_memcpy(own + i, bytes + done, rest);
      }
    }
    auto* const out = static_cast<char*>(job.out);
    if (vectors != 0) each(m, streams[0], streams[1], out, vectors);
    if (rest == 0) return;
    auto* const last = reinterpret_cast<char*>(own);
    each(m, {last, 0}, {last + sizeof(V), 0}, last, 1);
    __builtin_memcpy(out + done, last, rest);
  }
};

// Three streams hide the latency of a product. Factors of 52 bits would not shorten one of 64.
template <class Isa>
inline constexpr WordKernel words_32_bits = &WordArrays<VectorColumns<Isa, 3>>::run;
template <class Isa>
inline constexpr WordKernel words_64_bits = &WordArrays<ScalarColumns<Isa>>::run;

}  // namespace modlane::kernels
