// What the host asks of a back end for a modulus, and how the back end then holds its residues.
#pragma once

#include <cstdint>

#include "kernels/field/forms.hpp"

namespace modlane::kernels {

using Limb = std::uint64_t;

// Each has a descriptor in field/reductions.cpp, and a file of its name in simd/reduce.
enum class Reducer : std::uint8_t {
  montgomery,  // A back end may answer with `bipartite`.
  barrett,
  solinas_montgomery,  // A prime of special_primes.hpp. A back end may answer with
                       // `solinas_folding`.
  solinas_folding,
  classical,
  pseudo_mersenne,
  solinas_generic,  // Any other generalized Mersenne number.
  cyclotomic,
  incomplete,
  bipartite,
};

enum class Product : std::uint8_t { fastest, schoolbook, karatsuba };

// R >= 4m lets products of values below 2m come out below 2m with no correction.
inline constexpr unsigned spare_bits = 2;
constexpr unsigned limbs_for(unsigned modulus_bits, unsigned limb_bits) {
  return (modulus_bits + spare_bits + limb_bits - 1) / limb_bits;
}

struct Request {
  unsigned modulus_bits = 0;
  Reducer reducer{};
  unsigned prime = 0;  // Into special_primes, for Reducer::solinas_montgomery.
  Product product{};
  bool even = false;      // The modulus may be.
  bool complete = false;  // Every result is to be corrected to below m.
  Form form{};

  bool operator==(const Request&) const = default;
};

// How a special reduction compares with Montgomery's, or for an even modulus with Barrett's.
enum class CostRank : std::uint8_t { unfit, slower, faster, fastest };

// How a back end holds residues. Memory is an array of vectors of `lanes` Limbs. A residue is
// `limbs` vectors in a row, limb j of every lane side by side; a pack is the `lanes` items in it.
struct Layout {
  unsigned limb_bits = 0;
  unsigned limbs = 0;
  unsigned lanes = 0;
  Reducer reducer{};
  unsigned prime = 0;
  unsigned karatsuba_levels = 0;
  unsigned max_magnitude = 0;           // No value may reach this multiple of m. A power of two.
  unsigned max_limb_bound = 0;          // No limb may pass this many carried limbs.
  unsigned max_limb_bound_product = 0;  // The same for the two factors of a product, multiplied.
  unsigned max_limb_bound_products =
      0;                               // And for Op::mul_add's two, added; 0 declines that fusion.
  bool in_place = false;               // Operations address arrays and batches where they lie.
  unsigned slot_budget = 0;            // Residues beyond it are spilled to array memory.
  unsigned entries_per_product = 0;    // Array entries that a scan reads in the time of a product.
  bool pairs_lookups = false;          // Two look-ups in a row, in one array, take one scan.
  bool subtracts_canonically = false;  // There is an Op::sub_canonical.
  bool checked = false;
  bool even = false;  // These three are the request's.
  bool complete = false;
  Form form{};
  unsigned factor_bits = 0;  // What the multiplier reads of a limb.
  unsigned fold_digits = 0;  // Of R mod m, if a pseudo-Mersenne product has an unrolled kernel.
  unsigned near_power = 0;   // If not 0, a k for which 0 <= 2^k - m <= 2^(k - 31).
  bool short_gap = false;    // And 2^k - m is below 2^46.

  // With no spare bits, every operation corrects its own result to below m.
  [[nodiscard]] bool saturated_limbs() const { return max_magnitude == 1; }
  // Whether the multiplier gives the low and the high half of a product apart.
  [[nodiscard]] bool split() const { return factor_bits == limb_bits; }
  bool operator==(const Layout&) const = default;
};

// Where each of a lane's constants starts, in limbs.
struct ConstantOffsets {
  unsigned modulus;
  unsigned one;    // 1 in the layout's representation.
  unsigned radix;  // R in it.
  // Montgomery: -1/m in one limb. Barrett: R^2 / m in n + 2 limbs. Classical: B R / m in 3.
  // Pseudo-Mersenne: FoldOffsets. Cyclotomic: -1/m, and then CyclotomicOffsets.
  unsigned inverse;
  unsigned odd_part;  // Of m.
  // Barrett and classical: R - m. For 2^power - c: |c|. Incomplete: -R mod m.
  unsigned complement;
  unsigned size;
  unsigned entry = radix;  // In Montgomery's form, S in it.
};

// For wrapped.hpp: a product modulo B^length - 1 is halved while that pays, three times at most.
inline constexpr unsigned max_halvings = 3;
constexpr bool halves(unsigned length, unsigned halvings) {
  return halvings < max_halvings && length >= 16 && length % 2 == 0;
}

// With wider factors, the carries between its three products would take what they save.
constexpr bool unrolls_barrett(unsigned limbs, unsigned factor_bits) {
  return factor_bits == 32 && limbs <= 10;
}

// For bipartite.hpp.
struct BipartiteShape {
  explicit constexpr BipartiteShape(unsigned n)
      : low((n + 1) / 2), high(n - low + 2), length((n + 3) / 4 * 4), inverse(4 * n) {}

  unsigned low;  // The limbs that each half of the quotient is worked out in.
  unsigned high;
  unsigned length;                      // Of the wrapped product.
  unsigned inverse;                     // 1/m mod B^low
  unsigned reciprocal = inverse + low;  // B^(2n - low) / m
  unsigned factor = reciprocal + high;  // -m, as wrapped.hpp takes it.
  unsigned end = factor + length + max_halvings;
};

// On saturated limbs Barrett's reduction works modulo d = 2^s m, with the top bit set: `complement`
// is d, and `inverse` is (R^2 - 1) / d - R and then s.
constexpr ConstantOffsets constant_offsets(unsigned n, Reducer reducer) {
  const auto with_inverse = [n](unsigned limbs) {
    return ConstantOffsets{0, n, 2 * n, 3 * n, 3 * n + limbs, 4 * n + limbs, 5 * n + limbs};
  };
  switch (reducer) {
    case Reducer::barrett:
      return with_inverse(n + 2);
    case Reducer::classical:
      return with_inverse(3);
    case Reducer::pseudo_mersenne:
      return with_inverse(n + 9);
    case Reducer::solinas_generic:
      return with_inverse(0);
    case Reducer::cyclotomic:
      return {0, n, 2 * n, 3 * n, 0, 0, 7 * n + 2};
    case Reducer::incomplete:
      return {0, n, 2 * n, 3 * n, 0, 3 * n + 1, 4 * n + 1};
    case Reducer::bipartite:
      return {0, n, 2 * n, 4 * n, 0, 0, BipartiteShape(n).end, 3 * n};
    case Reducer::solinas_folding:
      return {0, n, 2 * n, 3 * n, 0, 0, 3 * n};
    case Reducer::montgomery:
    case Reducer::solinas_montgomery:
      break;
  }
  return {0, n, 2 * n, 3 * n, 0, 0, 3 * n + 1};
}

// For pseudo_mersenne.hpp, from ConstantOffsets::inverse. A multiplier is two limbs of a number,
// and two of that number times 2^(factor_bits - limb_bits).
struct FoldOffsets {
  static constexpr unsigned radix_multiplier = 0;  // |c| R / 2^power
  static constexpr unsigned c_multiplier = 4;
  static constexpr unsigned top_bits = 8;  // Those of the top limb that lie below 2^power.
  static constexpr unsigned bias = 9;      // n limbs, for a negative c.
};

// On split lanes, no column of an unrolled product reaches 2^this.
inline constexpr unsigned unrolled_column_bits = 58;

// For cyclotomic.hpp, where a product is divided by S = 2^(shift * rounds).
struct CyclotomicOffsets {
  explicit constexpr CyclotomicOffsets(unsigned n) : entry(3 * n + 1), limbs(n) {}

  unsigned entry;  // R S^2 and R, as coefficients.
  unsigned limbs;
  unsigned exit = entry + limbs;
  unsigned t = exit + limbs;  // These three have a coefficient's width.
  unsigned cofactor = t + limbs / 3;
  unsigned minus_t = cofactor + limbs / 3;
  unsigned chain = t + limbs;           // t^i / (1 - t^coefficients) mod B.
  unsigned reciprocal = chain + limbs;  // 2^(t_bits + 4) / t
};

// -1/m mod 2^limb_bits, from the low word of an odd m. That word is its own inverse to 3 bits, and
// each of Newton's steps doubles them.
constexpr Limb montgomery_inverse(Limb low_word, unsigned limb_bits) {
  Limb x = low_word;
  for (int i = 0; i < 5; ++i) x *= 2 - low_word * x;
  return (0 - x) & ((Limb{1} << limb_bits) - 1);
}

}  // namespace modlane::kernels
