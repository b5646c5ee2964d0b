// Between numbers that lie back to back and a pack of their words, by shuffles of whole registers.
// Where W is a power of two, log2(W) rounds that each part the even words from the odd do it.
#pragma once

#include "kernels/simd/lane.hpp"

namespace modlane::kernels {

template <class L, int W>
class Transposition {
 public:
  // A vector of clear signs goes first.
  static void to_pack(Limb* to, const Limb* rows) {
    auto* const pack = reinterpret_cast<Vec<L>*>(to);
    pack[0] = Vec<L>{};
    MODLANE_UNROLL
    for (int s = 0; s < L::streams; ++s) {
      Raw x[W];
      MODLANE_UNROLL
      for (int i = 0; i < W; ++i) __builtin_memcpy(x + i, rows + (s * W + i) * group, sizeof(Raw));
      shuffle<true>(x, std::make_index_sequence<group>());
      MODLANE_UNROLL
      for (int i = 0; i < W; ++i) pack[1 + i].raw[s] = x[i];
    }
  }

  static void to_rows(Limb* rows, const Limb* from) {
    const auto* const pack = reinterpret_cast<const Vec<L>*>(from);
    MODLANE_UNROLL
    for (int s = 0; s < L::streams; ++s) {
      Raw x[W];
      MODLANE_UNROLL
      for (int i = 0; i < W; ++i) x[i] = pack[i].raw[s];
      shuffle<false>(x, std::make_index_sequence<group>());
      MODLANE_UNROLL
      for (int i = 0; i < W; ++i) __builtin_memcpy(rows + (s * W + i) * group, x + i, sizeof(Raw));
    }
  }

 private:
  using Raw = typename L::Raw;
  static constexpr std::size_t group = sizeof(Raw) / sizeof(Limb);

  template <bool Part, std::size_t... I>
  MODLANE_INLINE static void shuffle(Raw* x, std::index_sequence<I...> /*lanes*/) {
    MODLANE_UNROLL
    for (int round = 1; round < W; round *= 2) {
      Raw y[W];
      MODLANE_UNROLL
      for (int i = 0; i < W / 2; ++i) {
        if constexpr (Part) {
          y[i] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], (2 * I)...);
          y[W / 2 + i] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], (2 * I + 1)...);
        } else {
          y[2 * i] = __builtin_shufflevector(x[i], x[W / 2 + i], (I / 2 + I % 2 * group)...);
          y[2 * i + 1] =
              __builtin_shufflevector(x[i], x[W / 2 + i], (group / 2 + I / 2 + I % 2 * group)...);
        }
      }
      MODLANE_UNROLL
      for (int i = 0; i < W; ++i) x[i] = y[i];
    }
  }
};

// Registers of two words gain nothing on the host's own way.
template <class L, int W = 8>
Transposer transposer_for(std::size_t words) {
  if constexpr (sizeof(typename L::Raw) <= 2 * sizeof(Limb) || W == 0) {
    return {};
  } else {
    if (words != W) return transposer_for<L, W / 2>(words);
    return {&Transposition<L, W>::to_pack, &Transposition<L, W>::to_rows};
  }
}

}  // namespace modlane::kernels
