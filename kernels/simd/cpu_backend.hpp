// What the CPU back ends share. Each is a table of size ranges, and only the functions in that
// table are compiled for its instruction set.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "kernels/backend.hpp"

namespace modlane::kernels {

// One lane type, for moduli of up to max_limbs limbs that no earlier range takes.
struct SizeRange {
  unsigned max_limbs;
  unsigned unrolled_limbs;
  unsigned limb_bits;
  unsigned lanes;
  unsigned factor_bits;  // What the multiplier reads of a limb.
  unsigned column_bits;
  std::unique_ptr<const Executable> (*prepare)(const Layout& layout, const Code& code);
};

struct CpuTraits {
  std::span<const SizeRange> ranges{};
  const Transforms* transforms = nullptr;
  WordKernel words = nullptr;
  std::string_view (*why_unusable)() = [] { return std::string_view(); };
  unsigned karatsuba_leaf = 16;  // Halving pays while the halves have at least this many limbs.
  // A product of n limbs takes an item about n^2 + 4 times this, on a processor of today.
  double limb_seconds = 1e-9;
  std::size_t fewest_packs = 1;  // Worth having in a tile, even if its arrays leave the L1 cache.
  unsigned slot_budget = ~0U;    // All slots are in ordinary memory.
  bool checked = false;
};

// Op::mul_add is unrolled up to here. Longer kernels would double the time of a build.
constexpr unsigned most_fused_limbs(unsigned limb_bits) { return limb_bits > 32 ? 8 : 10; }

// The unrolled pseudo-Mersenne kernels start here. Shorter moduli leave no room to fold into.
constexpr unsigned fewest_folded_limbs(unsigned limb_bits) { return limb_bits > 32 ? 3 : 5; }

// From here, split lanes gain by bipartite.hpp.
inline constexpr unsigned fewest_bipartite_limbs = 32;

// Whether there is one for two digits, as secp256k1 needs on 32-bit factors.
constexpr bool folds_two_digits(unsigned limbs, unsigned limb_bits) {
  return limb_bits < 32 && limbs == limbs_for(256, limb_bits);
}

// 2n for a product, and at most 4n + 16 for Karatsuba or a reduction, beside Solinas's words.
// Divsteps need 5 (59n / 30 + 2) vectors, or 5n + 5 columns, where limbs are widest and 8.7n + 10
// where columns are vectors.
inline std::size_t scratch_columns(const Layout& layout) {
  return 9 * layout.limbs + 16 + layout.form.words;
}

// Where a tile's memory lies in its workspace, in vectors.
struct Workspace {
  std::size_t residues, arrays, words, indices, addresses, end;
};

// What an executable needs whatever its lane type. Range adds the kernels that it has chosen.
class CpuExecutable : public Executable {
 public:
  // Decoding sets c in the first of two look-ups that one scan serves, and j in a select whose
  // result the next step squares in place.
  CpuExecutable(Layout layout, Code code, unsigned column_bits);
  ~CpuExecutable() override;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] Workspace divide_workspace(std::size_t packs) const;
  [[nodiscard]] std::size_t workspace_limbs(std::size_t packs) const final;

 private:
  Layout layout_;
  Code code_;
  unsigned column_bits_;
};

class CpuBackend final : public Backend {
 public:
  constexpr CpuBackend(const Capabilities& capabilities, const CpuTraits& traits)
      : Backend(capabilities), traits_(traits) {}

  [[nodiscard]] std::string_view why_unusable() const override { return traits_.why_unusable(); }
  [[nodiscard]] CostRank cost_rank(const Request& request) const override;
  [[nodiscard]] Layout layout(const Request& request) const override;
  [[nodiscard]] Rating rate(const Layout& layout) const override;
  [[nodiscard]] std::size_t best_packs(const Layout& layout, const Code& code) const override;
  [[nodiscard]] std::unique_ptr<const Executable> prepare(const Layout& layout,
                                                          const Code& code) const override;
  [[nodiscard]] const Transforms* transforms() const override { return traits_.transforms; }
  [[nodiscard]] bool adds_products() const override { return true; }
  [[nodiscard]] WordKernel words() const override { return traits_.words; }

 private:
  CpuTraits traits_;
};

const Backend& portable_backend();
const Backend& avx2_backend();
const Backend& avx512f_backend();
const Backend& avxifma_backend();
const Backend& avxifma_vl_backend();  // Only tests and benchmarks link it.
const Backend& avx512ifma_backend();

}  // namespace modlane::kernels
