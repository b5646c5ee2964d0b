// Engines, seeded inputs, and the check that two contenders agree.
#pragma once

#include <vector>

#include "modlane/modlane.hpp"

namespace modlane::bench {

using Numbers = std::vector<Integer>;

inline constexpr const char* ifma = "avx512ifma";

inline Engine one_core(const std::string& backend, Reduction reduction = Reduction::automatic) {
  return Engine({.backend = backend, .threads = 1, .reduction = reduction});
}

// Of exactly this many bits.
Integer random_bits(std::size_t bits);
Integer random_odd(std::size_t bits);
Integer random_prime(std::size_t bits);
std::vector<Integer> random_below(const Integer& m, std::size_t count);

// Numbers below m, as a plain array.
struct Plain {
  Plain(const std::vector<Integer>& numbers, const Integer& m);

  [[nodiscard]] LimbArray array() const { return {limbs, width}; }
  [[nodiscard]] Destination destination() { return {limbs, width}; }

  std::size_t width;
  std::vector<Limb> limbs;
};

// For each item an odd modulus, a number below it, and another as long as the modulus.
struct OwnModuli {
  OwnModuli(std::size_t bits, std::size_t count);

  Plain m, a, b;
};

// Throws if they differ. The peer may have done only the first items.
void require_equal(const std::vector<Integer>& ours, const std::vector<Integer>& peer);

}  // namespace modlane::bench
