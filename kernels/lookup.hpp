// Table look-ups at a position per lane. Entries are `step` vectors apart, and a position past the
// last gives 0.
#pragma once

#include "kernels/schoolbook.hpp"

namespace modlane::kernels {

template <class L>
struct LookupBlock {
  template <int K>
  MODLANE_INLINE static void run(Vec<L>* r, const Vec<L>* entry, std::size_t step,
                                 std::size_t entries, const Vec<L>* position) {
    Vec<L> found[K];
    MODLANE_UNROLL
    for (int k = 0; k < K; ++k) found[k] = Vec<L>{};
    // Counting the position down instead lets GCC end the loop by a test of the secret.
    const Vec<L> wanted = *position;
    Vec<L> at{};
    for (; entries != 0; --entries, entry += step) {
      const Vec<L> mask = L::equal(at, wanted);
      at = at + L::splat(1);
      MODLANE_UNROLL
      for (int k = 0; k < K; ++k) found[k] = select(mask, entry[k], found[k]);
    }
    MODLANE_UNROLL
    for (int k = 0; k < K; ++k) r[k] = found[k];
  }
};

// Reads every entry, so that its addresses say nothing of the position.
template <class L>
void lookup(Vec<L>* r, const Vec<L>* table, std::size_t step, std::size_t entries,
            const Vec<L>* position, int n) {
  for (int i = 0, limbs = 0; i < n; i += limbs) {
    limbs = block_rows<L>(n - i);
    run_block<LookupBlock<L>, L::rows>(limbs, r + i, table + i, step, entries, position);
  }
}

template <class L>
void gather_vartime(Vec<L>* r, const Vec<L>* table, std::size_t step, std::size_t entries,
                    const Vec<L>* position, int n) {
  // A scan moves whole vectors, which beats moving lanes one by one for a small table.
  if (entries <= 2 * L::lanes) return lookup<L>(r, table, step, entries, position, n);
  for (unsigned lane = 0; lane < L::lanes; ++lane) {
    const Limb at = reinterpret_cast<const Limb*>(position)[lane];
    for (int i = 0; i < n; ++i) {
      reinterpret_cast<Limb*>(r + i)[lane] =
          at < entries ? reinterpret_cast<const Limb*>(table + at * step + i)[lane] : 0;
    }
  }
}

template <class L>
struct TableBlock {
  using Entry = std::conditional_t<L::bits <= 32, std::uint32_t, Limb>;

  template <int K>
  MODLANE_INLINE static void run(Limb* r, const Entry* table, Limb entries, const Limb* position,
                                 std::size_t packs, std::size_t n) {
    for (; packs != 0; --packs, r += n * L::lanes, position += L::lanes) {
      MODLANE_UNROLL_SOME
      for (unsigned lane = 0; lane < L::lanes; ++lane) {
        const Entry* entry = table + std::min(position[lane], entries) * n;
        MODLANE_UNROLL
        for (int k = 0; k < K; ++k) r[k * L::lanes + lane] = entry[k];
      }
    }
  }
};

// Op::table_vartime, for all the packs of a tile.
template <class L>
void table_vartime(Vec<L>* r, const std::uint32_t* table, Limb entries, const Vec<L>* position,
                   std::size_t packs, int n) {
  constexpr int most = 5;
  const auto* first = reinterpret_cast<const typename TableBlock<L>::Entry*>(table);
  for (int i = 0; i < n; i += most) {
    run_block<TableBlock<L>, most>(std::min(most, n - i), reinterpret_cast<Limb*>(r + i), first + i,
                                   entries, reinterpret_cast<const Limb*>(position), packs, n);
  }
}

}  // namespace modlane::kernels
