// The divisors of a number that are still open, and how a find splits one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "modlane/factor.hpp"

namespace modlane::factoring {

inline std::size_t bit_length(const Integer& n) { return mpz_sizeinbase(n.get_mpz_t(), 2); }

/// Where a rho walk x -> x^2 + c stands.
struct Walk {
  Limb x = 2;
  Limb mark = 2;
  Limb c = 1;
  std::uint64_t slices = 0;
};

struct Piece : Factorizer::Cofactor {
  Walk walk = {};

  [[nodiscard]] const Integer& value() const { return power.base; }
};

/// By the place of their number in the input.
using Queue = std::multimap<std::uint64_t, Piece>;

/// The oldest `count` pieces, or all.
std::vector<Queue::node_type> take_oldest(Queue& queue, std::size_t count);

/// Coprime powers whose product is `whole`, as finely cut as the divisors allow. So a prime that
/// divides twice need not be found twice.
std::vector<Power> split(const Power& whole, std::span<const Integer> divisors);

/// Takes the root if the base, which is above 1, is a perfect power.
bool take_root(Power& power);

}  // namespace modlane::factoring
