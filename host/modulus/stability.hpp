// Granger's bounds for cyclotomic moduli with t = c 2^l < 2^k in one word. They imply those of
// kernels::cyclotomy, whose coefficients have no sign.
#pragma once

#include <bit>

namespace modlane::host {

// Summing a coefficient's products adds this many bits.
constexpr unsigned sum_bits(unsigned coefficients) { return std::bit_width(coefficients / 2 - 1); }

// The largest k for which a product's coefficient fits two words: inequality 15.
constexpr unsigned longest_stable_t(unsigned coefficients, unsigned word_bits) {
  return (2 * word_bits - 5 - sum_bits(coefficients)) / 2;
}

// The least l with which so many rounds of reduction are enough: inequality 16.
constexpr unsigned fewest_stable_zeros(unsigned coefficients, unsigned k, unsigned rounds) {
  return 1 + (sum_bits(coefficients) + k + 3 + rounds - 1) / rounds;
}

}  // namespace modlane::host
