// The kernels of kernels/transforms.hpp, for a lane type whose radix is the multiplier's width.
// Butterflies reduce lazily, as in Harvey's "Faster arithmetic for number-theoretic transforms"
// (2014), but by Montgomery's method, so that a twiddle factor is one vector in memory.
#pragma once

#include "kernels/simd/lane.hpp"

namespace modlane::kernels {

// Arithmetic modulo one group of primes.
template <class L>
class PrimeLanes {
 public:
  using V = Vec<L>;
  struct Factor {
    V value;
    V quotient;  // value / p modulo B.
  };

  MODLANE_INLINE PrimeLanes(const PrimeGroups& primes, std::size_t group)
      : p_(vectors(primes.primes)[group]),
        twice_p_(p_ + p_),
        inverse_(vectors(primes.inverses)[group]),
        twiddles_(vectors(primes.twiddles.data) + group * primes.twiddles.group_step) {}

  MODLANE_INLINE static const V* vectors(const Limb* at) { return reinterpret_cast<const V*>(at); }

  // t + a b / B, rounded down.
  MODLANE_INLINE static V add_high(const V& t, const V& a, const V& b) {
    Acc<L> low{};
    Acc<L> high = L::widen(t);
    L::mac(low, high, a, b);
    if constexpr (!L::split) high = high + L::carry(low);
    return L::truncate(high);
  }

  [[nodiscard]] MODLANE_INLINE V below_p(const V& a) const { return below(a, p_); }
  [[nodiscard]] MODLANE_INLINE V below_twice_p(const V& a) const { return below(a, twice_p_); }
  [[nodiscard]] MODLANE_INLINE V difference(const V& a, const V& b) const {
    return a - b + twice_p_;
  }

  [[nodiscard]] MODLANE_INLINE Factor factor(const V& b) const {
    return {b, L::mul_low(L::widen(b), inverse_)};
  }
  // a b / B, below 2p if a b < p B.
  [[nodiscard]] MODLANE_INLINE V times(const V& a, const Factor& b) const {
    return add_high(p_, a, b.value) - add_high(V{}, L::mul_low(L::widen(a), b.quotient), p_);
  }
  // (low + high B) / B^2, below 2p.
  [[nodiscard]] MODLANE_INLINE V reduce_twice(const Acc<L>& low, Acc<L> high) const {
    const V negated = V{} - inverse_;
    Acc<L> top{};
    L::cancel(low, high, L::mul_low(low, negated), p_);
    L::cancel(high, top, L::mul_low(high, negated), p_);
    return L::truncate(top);
  }

  // Takes a polynomial modulo X^size - w(block)^2 to its values, or back to size times itself.
  // Blocks are finished one by one, so each is in the nearest cache that can hold it.
  template <bool Inverse>
  void transform(V* x, std::size_t size, std::size_t block) const {
    if (std::countr_zero(size) % 2 != 0) {
      if constexpr (!Inverse) radix_2<false>(x, size / 2, block);
      for (std::size_t i = 0; i < 2 && size > 2; ++i) {
        transform<Inverse>(x + i * size / 2, size / 2, 2 * block + i);
      }
      if constexpr (Inverse) radix_2<true>(x, size / 2, block);
    } else if (size > cached_size) {
      if constexpr (!Inverse) radix_4<false>(x, size / 4, block, 1);
      for (std::size_t i = 0; i < 4; ++i) {
        transform<Inverse>(x + i * size / 4, size / 4, 4 * block + i);
      }
      if constexpr (Inverse) radix_4<true>(x, size / 4, block, 1);
    } else {
      for (std::size_t up = 1, down = size / 4; down != 0; up *= 4, down /= 4) {
        const std::size_t blocks = Inverse ? down : up;
        radix_4<Inverse>(x, Inverse ? up : down, block * blocks, blocks);
      }
    }
  }

 private:
  static constexpr std::size_t cached_size = 256;

  // For a below twice the bound. Only AVX-512 has an unsigned minimum.
  MODLANE_INLINE static V below(const V& a, const V& bound) {
    const V less = a - bound;
    if constexpr (L::streams == 1 && L::lanes == 8)
      return {{a.raw[0] < less.raw[0] ? a.raw[0] : less.raw[0]}};
    return select(L::negative(less), a, less);
  }

  // Going back takes -1 / w(j). That is w(i) for the i opposite j between two powers of two.
  template <bool Inverse>
  [[nodiscard]] MODLANE_INLINE Factor twiddle(std::size_t j) const {
    if constexpr (!Inverse) return factor(twiddles_[j]);
    return factor(j == 0 ? p_ - twiddles_[0] : twiddles_[j ^ (std::bit_floor(j) - 1)]);
  }

  template <bool Inverse>
  MODLANE_INLINE void butterfly(V& x, V& y, const Factor& w) const {
    if constexpr (Inverse) {
      const V sum = below_twice_p(x + y);
      y = times(difference(y, x), w);
      x = sum;
    } else {
      const V u = below_twice_p(x);
      const V v = times(y, w);
      x = u + v;
      y = difference(u, v);
    }
  }

  // These two work on a copy, which no store can change, so that it stays in registers.
  template <bool Inverse>
  MODLANE_INLINE void radix_2(V* x, std::size_t half, std::size_t block) const {
    const PrimeLanes lanes = *this;
    const Factor w = lanes.twiddle<Inverse>(block);
    for (V* const end = x + half; x != end; ++x) lanes.butterfly<Inverse>(x[0], x[half], w);
  }

  template <bool Inverse>
  MODLANE_INLINE void radix_4(V* x, std::size_t quarter, std::size_t first,
                              std::size_t blocks) const {
    const PrimeLanes lanes = *this;
    for (std::size_t j = first; j != first + blocks; ++j, x += 3 * quarter) {
      const Factor outer = lanes.twiddle<Inverse>(j);
      const Factor left = lanes.twiddle<Inverse>(2 * j);
      const Factor right = lanes.twiddle<Inverse>(2 * j + 1);
      for (V* const end = x + quarter; x != end; ++x) {
        V a = x[0];
        V b = x[quarter];
        V c = x[2 * quarter];
        V d = x[3 * quarter];
        if constexpr (!Inverse) {
          lanes.butterfly<false>(a, c, outer);
          lanes.butterfly<false>(b, d, outer);
        }
        lanes.butterfly<Inverse>(a, b, left);
        lanes.butterfly<Inverse>(c, d, right);
        if constexpr (Inverse) {
          lanes.butterfly<true>(a, c, outer);
          lanes.butterfly<true>(b, d, outer);
        }
        x[0] = a;
        x[quarter] = b;
        x[2 * quarter] = c;
        x[3 * quarter] = d;
      }
    }
  }

  V p_, twice_p_, inverse_;
  const V* twiddles_;
};

template <class L>
class TransformKernels {
 public:
  static consteval Transforms describe(double butterfly_seconds) {
    return {L::lanes, L::bits, butterfly_seconds, &forward, &convolve, &subtract, &load, &reduce};
  }

 private:
  using V = Vec<L>;
  using Lanes = PrimeLanes<L>;

  // Their columns fill the registers.
  static constexpr std::size_t block =
      L::split && L::registers == 32 ? Conversion::rows_at_once : 4;
  // A whole column holds so many products of B^2 / 16, and then one of B^2 / 4.
  static constexpr std::size_t products_per_carry = L::split ? 1024 : 11;

  MODLANE_INLINE static V* at(const Runs& rows, std::size_t group, std::size_t run) {
    return reinterpret_cast<V*>(rows.data) + group * rows.group_step + run * rows.step;
  }

  static void forward(const PrimeGroups& primes, Runs to, Runs from, std::size_t runs, bool monic) {
    for (std::size_t group = 0; group < primes.groups; ++group) {
      const Lanes lanes(primes, group);
      for (std::size_t run = 0; run < runs; ++run) {
        V* const x = at(to, group, run);
        const V* const source = at(from, group, run);
        if (const std::size_t half = to.length / 2; from.length == half && half != 0) {
          // The first butterflies have nothing to add but the leading 1.
          for (std::size_t i = 0; i < half; ++i) x[i] = x[half + i] = source[i];
          if (monic) {
            x[0] = x[0] + L::splat(1);
            x[half] = lanes.difference(x[half], L::splat(1));
          }
          if (half == 1) continue;
          lanes.template transform<false>(x, half, 0);
          lanes.template transform<false>(x + half, half, 1);
          continue;
        }
        for (std::size_t i = 0; i < to.length; ++i) x[i] = i < from.length ? source[i] : V{};
        V& top = x[from.length & (to.length - 1)];
        if (monic) top = top + L::splat(1);
        lanes.template transform<false>(x, to.length, 0);
      }
    }
  }

  static void convolve(const PrimeGroups& primes, Runs to, Runs a, Runs b, std::size_t runs,
                       const Limb* scale) {
    for (std::size_t group = 0; group < primes.groups; ++group) {
      const Lanes lanes(primes, group);
      const typename Lanes::Factor by = lanes.factor(Lanes::vectors(scale)[group]);
      for (std::size_t run = 0; run < runs; ++run) {
        V* const x = at(to, group, run);
        const V* const u = at(a, group, run);
        const V* const v = at(b, group, run);
        for (std::size_t i = 0; i < to.length; ++i) {
          x[i] = lanes.times(lanes.times(u[i], by), lanes.factor(lanes.below_twice_p(v[i])));
        }
        lanes.template transform<true>(x, to.length, 0);
      }
    }
  }

  static void subtract(const PrimeGroups& primes, Runs to, Runs a, Runs b, std::size_t runs) {
    for (std::size_t group = 0; group < primes.groups; ++group) {
      const Lanes lanes(primes, group);
      for (std::size_t run = 0; run < runs; ++run) {
        for (std::size_t i = 0; i < to.length; ++i) {
          const V difference = lanes.difference(at(a, group, run)[i], at(b, group, run)[i]);
          at(to, group, run)[i] = lanes.below_p(lanes.below_twice_p(difference));
        }
      }
    }
  }

  MODLANE_INLINE static std::size_t digits_step(const PrimeGroups& primes) {
    return (primes.groups + 1) * L::lanes;
  }

  // Sets the rows of `to` at these places from the digits in the scratch.
  static void convert(const PrimeGroups& primes, Runs to, const std::size_t* places,
                      std::size_t count, const Conversion& conversion) {
    const std::size_t step = digits_step(primes);
    const std::size_t digits = conversion.digits;
    const V* weight = Lanes::vectors(conversion.matrix);
    for (std::size_t group = 0; group < primes.groups; ++group) {
      Acc<L> low[block]{};
      Acc<L> high[block]{};
      for (std::size_t i = 0; i < digits;) {
        for (const std::size_t end = std::min(digits, i + products_per_carry); i < end; ++i) {
          const V w = *weight++;
          MODLANE_UNROLL
          for (std::size_t r = 0; r < block; ++r) {
            L::mac(low[r], high[r], L::splat(conversion.scratch[r * step + i]), w);
          }
        }
        if (i == digits) break;
        MODLANE_UNROLL
        for (std::size_t r = 0; r < block; ++r) {
          high[r] = high[r] + L::carry(low[r]);
          low[r] = L::widen(L::low(low[r]));
        }
      }
      const Lanes lanes(primes, group);
      MODLANE_UNROLL
      for (std::size_t r = 0; r < block; ++r) {
        if (r < count) at(to, group, 0)[places[r]] = lanes.reduce_twice(low[r], high[r]);
      }
    }
  }

  static void load(const PrimeGroups& primes, Runs to, const Limb* numbers, std::size_t width,
                   const Conversion& conversion) {
    constexpr unsigned digit_bits = L::bits - 2;
    for (std::size_t first = 0; first < to.length; first += block) {
      const std::size_t count = std::min(block, to.length - first);
      std::size_t places[block]{};
      for (std::size_t r = 0; r < count; ++r, numbers += width) {
        places[r] = first + r;
        for (std::size_t i = 0; i < conversion.digits; ++i) {
          const std::size_t word = i * digit_bits / 64;
          const __uint128_t above = word + 1 < width ? numbers[word + 1] : 0;
          const auto bits = static_cast<Limb>((above << 64 | numbers[word]) >> i * digit_bits % 64);
          conversion.scratch[r * digits_step(primes) + i] = bits & ((Limb{1} << digit_bits) - 1);
        }
      }
      convert(primes, to, places, count, conversion);
    }
  }

  static void reduce(const PrimeGroups& primes, Runs to, Runs from, std::size_t runs,
                     const ExplicitCrt& crt) {
    constexpr unsigned fraction_bits = ExplicitCrt::fraction_bits;
    const std::size_t step = digits_step(primes);
    Limb* const scratch = crt.conversion.scratch;
    for (std::size_t run = 0, row = 0; run < runs;) {
      std::size_t sources[block]{};  // The last block is filled up with the first row.
      std::size_t places[block]{};
      std::size_t count = 0;
      for (; count < block && run < runs; ++count) {
        sources[count] = run * from.step + row;
        places[count] = run * to.step + row;
        if (++row == to.length) {
          row = 0;
          ++run;
        }
      }

      V fractions[block]{};
      for (std::size_t group = 0; group < primes.groups; ++group) {
        const Lanes lanes(primes, group);
        const typename Lanes::Factor cofactor = lanes.factor(Lanes::vectors(crt.cofactors)[group]);
        const V reciprocal = Lanes::vectors(crt.reciprocals)[group];
        const V* const rows = at(from, group, 0);
        MODLANE_UNROLL
        for (std::size_t r = 0; r < block; ++r) {
          const V y = lanes.below_p(lanes.times(rows[sources[r]], cofactor));
          reinterpret_cast<V*>(scratch + r * step)[group] = y;
          fractions[r] = Lanes::add_high(fractions[r], y, reciprocal);
        }
      }
      MODLANE_UNROLL
      for (std::size_t r = 0; r < block; ++r) {
        Limb* const last = scratch + (r + 1) * step - L::lanes;
        *reinterpret_cast<V*>(last) = fractions[r];
        Limb sum = Limb{1} << (fraction_bits - 1);
        for (unsigned lane = 0; lane < L::lanes; ++lane) sum += last[lane];
        scratch[r * step + crt.conversion.digits - 1] = sum >> fraction_bits;
      }
      convert(primes, to, places, count, crt.conversion);
    }
  }
};

}  // namespace modlane::kernels
