#include "kernels/simd/cpu_backend.hpp"

#include <algorithm>

#include "kernels/special_primes.hpp"

namespace modlane::kernels {
namespace {

constexpr unsigned max_karatsuba_levels = 3;  // See karatsuba.hpp.
constexpr std::size_t level1_cache_bytes = 32768;
constexpr std::size_t max_tile_lanes = 128;

bool is_split(const SizeRange& range) { return range.factor_bits == range.limb_bits; }

unsigned karatsuba_levels(Product product, unsigned limbs, unsigned leaf) {
  if (product == Product::schoolbook || limbs < 2) return 0;
  unsigned levels = product == Product::karatsuba ? 1 : 0;
  while (levels < max_karatsuba_levels && limbs >> (levels + 1) >= leaf) ++levels;
  return levels;
}

// A column takes n products of the factors, and then up to n of the reduction and a carry. The
// special reduction adds at most 5 terms instead, but needs a sign bit.
unsigned max_spread_product(const SizeRange& range, const Layout& layout) {
  if (is_split(range) || layout.karatsuba_levels != 0) return 1;
  const unsigned products = 1U << (range.column_bits - 2 * range.limb_bits);
  const unsigned n = layout.limbs;
  return (layout.reducer == Reducer::special ? products / 2 - 6 : products - n - 1) / n;
}

}  // namespace

Workspace divide_workspace(const Layout& layout, const Code& code, std::size_t packs,
                           unsigned column_bits) {
  Workspace at{};
  at.residues = scratch_columns(layout.limbs) * (column_bits / 64);
  at.arrays = at.residues + packs * layout.limbs * code.residue_slots;
  at.words = at.arrays + packs * layout.limbs * code.array_slots;
  at.indices = at.words + packs * code.word_slots;
  at.end = at.indices + code.index_slots / layout.lanes + 1;
  return at;
}

Layout CpuBackend::layout(const Request& request) const {
  const SizeRange& range = *std::ranges::find_if(traits_.ranges, [&](const SizeRange& each) {
    return limbs_for(request.modulus_bits, each.limb_bits) <= each.max_limbs;
  });
  Layout layout;
  layout.limb_bits = range.limb_bits;
  layout.limbs = limbs_for(request.modulus_bits, range.limb_bits);
  layout.lanes = range.lanes;
  layout.reducer = request.reducer;
  if (request.reducer == Reducer::special && is_split(range) &&
      special_primes[request.prime].folds) {
    layout.reducer = Reducer::folding;
  }
  layout.prime = request.prime;
  layout.karatsuba_levels = karatsuba_levels(request.product, layout.limbs, traits_.karatsuba_leaf);
  // A limb of a multiple of m must leave a word's top bit free. A spread of 4, doubled by a
  // squaring, still fits a 32-bit factor at 29 bits.
  layout.max_magnitude = 1U << std::min(6U, 62 - range.limb_bits);
  layout.max_spread = 4;
  layout.max_spread_product = max_spread_product(range, layout);
  layout.slot_budget = traits_.slot_budget;
  layout.entries_per_product = 3 * layout.limbs + 4;  // n steps against 4n^2 or so.
  layout.checked = traits_.checked || MODLANE_CHECKED;
  return layout;
}

std::size_t CpuBackend::best_packs(const Layout& layout, const Code& code) const {
  const std::size_t room = level1_cache_bytes / (sizeof(Limb) * layout.limbs * layout.lanes);
  const std::size_t slots = std::size_t{code.residue_slots} + 1;
  const std::size_t packs =
      std::max(room / (slots + code.array_slots), std::min(room / slots, traits_.fewest_packs));
  return std::clamp<std::size_t>(packs, 1, max_tile_lanes / layout.lanes);
}

std::size_t CpuBackend::workspace_limbs(const Layout& layout, const Code& code,
                                        std::size_t packs) const {
  return divide_workspace(layout, code, packs, range_of(layout).column_bits).end * layout.lanes;
}

Fault CpuBackend::run(const Layout& layout, const Code& code, const Tile& tile) const {
  return range_of(layout).run(layout, code, tile);
}

const SizeRange& CpuBackend::range_of(const Layout& layout) const {
  return *std::ranges::find_if(traits_.ranges, [&](const SizeRange& range) {
    return range.limb_bits == layout.limb_bits && layout.limbs <= range.max_limbs;
  });
}

}  // namespace modlane::kernels
