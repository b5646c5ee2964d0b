// Seeded inputs, and the check that two contenders agree.
#pragma once

#include <vector>

#include "modlane/modlane.hpp"

namespace modlane::bench {

using Numbers = std::vector<Integer>;

// Of exactly this many bits.
Integer random_bits(std::size_t bits);
Integer random_odd(std::size_t bits);
std::vector<Integer> random_below(const Integer& m, std::size_t count);

// Numbers below m, as a plain array.
struct Plain {
  Plain(const std::vector<Integer>& numbers, const Integer& m);

  [[nodiscard]] LimbArray array() const { return {limbs, width}; }
  [[nodiscard]] Destination destination() { return {limbs, width}; }

  std::size_t width;
  std::vector<Limb> limbs;
};

// Throws if they differ. The peer may have done only the first items.
void require_equal(const std::vector<Integer>& ours, const std::vector<Integer>& peer);

}  // namespace modlane::bench
