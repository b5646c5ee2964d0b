// Whole calls beside GMP. Each side takes its own number of the same items: GMP's time for one does
// not depend on how many there are, so it gets enough to hide the timer and no more.
#pragma once

#include "bench/timing.hpp"
#include "modlane/engine.hpp"

namespace modlane::bench {

struct Items {
  std::size_t ours;
  std::size_t theirs = ours;
};

// From and to plain arrays.
Comparison mul_against_gmp(const Engine& engine, const Integer& m, Items items, int rounds = 15);
Comparison pow_against_gmp(const Engine& engine, const Integer& m, Items items, int rounds = 15);
// Modulo one prime.
Comparison inv_against_gmp(const Engine& engine, std::size_t bits, Items items);

}  // namespace modlane::bench
