// Primality. Nothing here is constant time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modlane/engine.hpp"
#include "modlane/integer.hpp"

namespace modlane {

/// Baillie-PSW: trial division, a strong test to base 2, and a strong Lucas test with Selfridge's
/// parameters. A proof below 2^64, and no composite is known to pass. Sizes may be mixed. Numbers
/// below 2 are not prime. Throws Error if one has more than max_modulus_bits.
std::vector<bool> is_prime(const Engine& engine, std::span<const Integer> numbers);
/// One number, on the calling thread. A list is many times faster per number.
bool is_prime(const Integer& number);

inline constexpr std::uint32_t max_trial_bound = 65536;

/// The least prime in [from, to) that divides n, or 0. Throws Error if to > max_trial_bound.
std::uint32_t least_factor(const Integer& n, std::uint32_t from, std::uint32_t to);

}  // namespace modlane
