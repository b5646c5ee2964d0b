// Which lane type and kernels serve each size. A back end and its plain C++ model share a table.
#pragma once

#include "kernels/simd/executor.hpp"
#include "kernels/simd/mul/interleaved.hpp"
#include "kernels/simd/mul/separated.hpp"
#include "kernels/simd/ops/dot.hpp"
#include "kernels/simd/ops/rows.hpp"
#include "kernels/simd/reduce/barrett.hpp"
#include "kernels/simd/reduce/bipartite.hpp"
#include "kernels/simd/reduce/classical.hpp"
#include "kernels/simd/reduce/cyclotomic.hpp"
#include "kernels/simd/reduce/incomplete.hpp"
#include "kernels/simd/reduce/montgomery.hpp"
#include "kernels/simd/reduce/pseudo_mersenne.hpp"
#include "kernels/simd/reduce/solinas_folding.hpp"
#include "kernels/simd/reduce/solinas_generic.hpp"
#include "kernels/simd/reduce/solinas_montgomery.hpp"
#include "kernels/simd/split_lanes.hpp"
#include "kernels/simd/transforms.hpp"
#include "kernels/simd/whole_lanes.hpp"
#include "kernels/simd/words.hpp"

namespace modlane::kernels {

// The coefficients, and the limbs in each, for which the cyclotomic kernels are unrolled.
inline constexpr std::pair<int, int> unrolled_cyclotomies[]{{5, 1},  {7, 1},  {11, 1},
                                                            {13, 1}, {17, 1}, {5, 2}};

// L for First to Last limbs. Montgomery's and the pseudo-Mersenne kernels are unrolled up to
// Unrolled limbs.
template <class L, int First, int Unrolled, int Last>
class Range {
 public:
  static consteval SizeRange describe() {
    return {Last, Unrolled, L::bits, L::lanes, L::factor_bits, L::column_bits, &prepare};
  }

 private:
  // A split column takes 4n halves below B, beside Karatsuba's 32 * 43 and a sign. A whole one
  // takes 2n products below B^2, and a carry.
  static_assert(L::split ? 2 * Last + 32 * 43 < 1 << (63 - L::bits)
                         : 2 * Last < 1 << (L::column_bits - 2 * L::bits));

  // Folded columns have no room for a second product. Their squares are short enough for a select
  // to count.
  template <class Rounds, bool Folds = false>
  static ProductKernels<L> interleaved_kernels() {
    ProductKernels<L> kernels{&interleaved<L, Rounds, false>, &interleaved<L, Rounds, true>};
    if constexpr (!Folds && Rounds::limbs <= most_fused_limbs(L::bits)) {
      kernels.mul_add = &interleaved_sum<L, Rounds>;
    }
    if constexpr (Folds && Rounds::limbs <= most_fused_limbs(L::bits)) {
      kernels.select_sqr = &interleaved_select_sqr<L, Rounds>;
    }
    return kernels;
  }
  template <class Reduction>
  static constexpr ProductKernels<L> separated_kernels{&separated<L, Reduction, false>,
                                                       &separated<L, Reduction, true>};

  template <int N = First>
  static ProductKernels<L> montgomery(const Layout& layout) {
    if constexpr (N > Unrolled) {
      return separated_kernels<Montgomery<L>>;
    } else {
      if (layout.limbs != N || layout.karatsuba_levels != 0) return montgomery<N + 1>(layout);
      return interleaved_kernels<MontgomeryRounds<L, N>>();
    }
  }

  template <int N = First>
  static ProductKernels<L> barrett(const Layout& layout) {
    if constexpr (N > Last || !unrolls_barrett(N, L::factor_bits)) {
      return separated_kernels<Barrett<L>>;
    } else {
      if (layout.limbs != N || layout.karatsuba_levels != 0) return barrett<N + 1>(layout);
      return {&interleaved<L, BarrettRounds<L, N>, false>,
              &interleaved<L, BarrettRounds<L, N>, false>};
    }
  }

  template <unsigned Prime = 0>
  static ProductKernels<L> special(const Layout& layout) {
    if constexpr (Prime == special_primes.size()) {
      return montgomery(layout);
    } else {
      constexpr bool folds = L::split && special_primes[Prime].folds;
      using Reduction = std::conditional_t<folds, Folding<L, Prime>, SparseMontgomery<L, Prime>>;
      if constexpr (First <= Reduction::limbs && Reduction::limbs <= Last) {
        if (layout.prime == Prime) {
          return layout.karatsuba_levels == 0 ? interleaved_kernels<Reduction, folds>()
                                              : separated_kernels<FixedSize<L, Reduction>>;
        }
      }
      return special<Prime + 1>(layout);
    }
  }

  template <int N = std::max<int>(First, fewest_folded_limbs(L::bits))>
  static ProductKernels<L> pseudo_mersenne(const Layout& layout) {
    if constexpr (N > Unrolled) {
      return separated_kernels<Crandall<L>>;
    } else {
      if (layout.limbs != N || layout.fold_digits == 0) return pseudo_mersenne<N + 1>(layout);
      if constexpr (folds_two_digits(N, L::bits)) {
        if (layout.fold_digits == 2) return interleaved_kernels<PseudoMersenne<L, N, 2>>();
      }
      if constexpr (L::split) {
        if (layout.form.c_negative) return interleaved_kernels<PseudoMersenne<L, N, 1, true>>();
      }
      return interleaved_kernels<PseudoMersenne<L, N, 1>>();
    }
  }

  template <class Sized>
  static constexpr Kernels<L> cyclotomic_kernels{
      .products = {&Sized::mul, &Sized::mul},
      .custom_add = &Sized::template add<false>,
      .custom_sub = &Sized::template add<true>,
      .to_coefficients = &Cyclotomic<L>::to_coefficients,
      .from_coefficients = &Cyclotomic<L>::from_coefficients};

  template <std::size_t I = 0>
  static Kernels<L> cyclotomic(const Layout& layout) {
    if constexpr (I == std::size(unrolled_cyclotomies)) {
      return layout.limbs == layout.form.coefficients ? cyclotomic_kernels<Cyclotomic<L, 0, 1>>
                                                      : cyclotomic_kernels<Cyclotomic<L>>;
    } else {
      constexpr int count = unrolled_cyclotomies[I].first;
      constexpr int width = unrolled_cyclotomies[I].second;
      if constexpr (First <= count * width && count * width <= Last &&
                    (width == 1 || L::bits > 32)) {
        if (layout.form.coefficients == count && layout.limbs == count * width) {
          return cyclotomic_kernels<Cyclotomic<L, count, width>>;
        }
      }
      return cyclotomic<I + 1>(layout);
    }
  }

  static Kernels<L> choose(const Layout& layout) {
    switch (layout.reducer) {
      case Reducer::montgomery:
        return {montgomery(layout)};
      case Reducer::barrett:
        return {barrett(layout)};
      case Reducer::classical:
        return {separated_kernels<Classical<L>>};
      case Reducer::pseudo_mersenne:
        return {pseudo_mersenne(layout)};
      case Reducer::solinas_generic:
        return {separated_kernels<Solinas<L>>};
      case Reducer::cyclotomic:
        return cyclotomic(layout);
      case Reducer::incomplete:
        return {{&Incomplete<L>::template multiply<false>, &Incomplete<L>::template multiply<true>},
                montgomery(layout),
                &Incomplete<L>::add,
                &Incomplete<L>::sub};
      case Reducer::bipartite:
        if constexpr (L::split && Last >= fewest_bipartite_limbs) {
          return {separated_kernels<Bipartite<L>>};
        }
        break;
      case Reducer::solinas_montgomery:
      case Reducer::solinas_folding:
        break;
    }
    return {special(layout)};
  }

  template <int N = First>
  static SumKernels<L> sums(const Layout& layout) {
    if constexpr (N > std::min(Unrolled, 11)) {
      return Sums<L, 0>::kernels();
    } else {
      return layout.limbs == N ? Sums<L, N>::kernels() : sums<N + 1>(layout);
    }
  }

  class Decoded final : public CpuExecutable {
   public:
    Decoded(const Layout& of, const Code& steps)
        : CpuExecutable(of, steps, L::column_bits), kernels_(choose(of)), sums_(sums(of)) {}

    [[nodiscard]] Fault run(const Tile& tile) const override {
      return Executor<L>(*this, tile, kernels_, sums_).run(code());
    }
    [[nodiscard]] Transposer transposer(std::size_t words) const override {
      return transposer_for<L>(words);
    }
    void add_products(const Tile& tile) const override {
      kernels::add_products<L>(layout(), tile, tile.workspace + workspace_limbs(1));
    }

   private:
    Kernels<L> kernels_;
    SumKernels<L> sums_;
  };

  static std::unique_ptr<const Executable> prepare(const Layout& layout, const Code& code) {
    return std::make_unique<const Decoded>(layout, code);
  }
};

// In each table the last range reaches 8,192 bits, and half as much again for the three
// coefficients of the shortest cyclotomic form.

template <class Isa>
inline constexpr std::array ranges_52_bits{
    Range<SplitLanes<Isa, 3>, 1, 4, 4>::describe(),
    Range<SplitLanes<Isa, 2>, 5, 8, 8>::describe(),
    Range<SplitLanes<Isa, 1>, 9, 20, 237>::describe(),
};

// Each radix serves until its columns could overflow. With 16 registers, two streams gain more from
// hiding the quotients' latency than they lose to spills, except in the longer unrolled kernels.
template <class Isa>
inline constexpr std::array ranges_32_bits{
    Range<WholeLanes<VectorColumns<Isa, 2>, 29, 4>, 1, 10, 10>::describe(),
    Range<WholeLanes<VectorColumns<Isa, 1>, 29, 6>, 11, 20, 20>::describe(),
    Range<WholeLanes<VectorColumns<Isa, 2>, 29, 4>, 21, 0, 31>::describe(),
    Range<WholeLanes<VectorColumns<Isa, 2>, 28, 4>, 33, 0, 127>::describe(),
    Range<WholeLanes<VectorColumns<Isa, 2>, 27, 4>, 132, 0, 456>::describe(),
};

// Five spare bits in a word hold the sums of linear.hpp.
template <class Isa>
inline constexpr std::array ranges_64_bits{
    Range<WholeLanes<ScalarColumns<Isa>, 59, 6>, 1, 18, 210>::describe(),
};

template <class Isa>
inline constexpr Transforms transforms_52_bits =
    TransformKernels<SplitLanes<Isa, 1>>::describe(1.15e-9);
template <class Isa>
inline constexpr Transforms transforms_32_bits =
    TransformKernels<WholeLanes<VectorColumns<Isa, 1>, 32, 1>>::describe(1.3e-9);
template <class Isa>
inline constexpr Transforms transforms_64_bits =
    TransformKernels<WholeLanes<ScalarColumns<Isa>, 64, 1>>::describe(1.5e-9);

}  // namespace modlane::kernels
