// Executable::add_products.
#pragma once

#include "kernels/simd/mul/karatsuba.hpp"
#include "kernels/simd/ops/read.hpp"

namespace modlane::kernels {

// A limb of the total takes one carried limb from each pack.
template <class L>
void add_products(const Layout& layout, const Tile& tile, Limb* scratch) {
  using V = Vec<L>;
  const int n = static_cast<int>(layout.limbs);
  auto* const total = reinterpret_cast<Acc<L>*>(scratch);
  auto* const limbs = reinterpret_cast<V*>(total + 2 * n + 1);
  auto* const t = reinterpret_cast<Acc<L>*>(tile.workspace);
  clear_columns<L>(total, 2 * n + 1);
  for (std::size_t p = 0; p < tile.packs; ++p) {
    for (int i = 0; i < 2; ++i) {
      const Input& port = tile.inputs[i];
      const V* const number = reinterpret_cast<const V*>(port.data) + p * port.step + 1;
      read_limbs<L>(limbs + i * n, n, number, port.words, 0, 1);
    }
    product<L, false>(t, limbs, limbs + n, n, static_cast<int>(layout.karatsuba_levels), t + 2 * n);
    Acc<L> carry{};
    for (int i = 0; i < 2 * n; ++i) {
      const Acc<L> column = t[i] + carry;
      total[i] = total[i] + L::widen(L::low(column));
      carry = L::carry(column);
    }
  }
  carry_columns<L>(limbs, total, 2 * n + 1);
  const Output& out = tile.outputs[0];
  repack<L, 64, L::bits>(reinterpret_cast<V*>(out.data), out.step, limbs, 2 * n + 1);
}

}  // namespace modlane::kernels
