// What a back end offers for a modulus of one word: a kernel that runs straight over the caller's
// arrays, with consecutive items in its lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/layout.hpp"

namespace modlane::kernels {

// Any m from 1 to 2^64 - 1.
struct WordModulus {
  explicit WordModulus(Limb m);

  Limb value;
  unsigned bits;
  Limb radix;            // 2^32 mod m
  Limb half_reciprocal;  // (2^(31 + bits) - 1) / m, which is below 2^32.
  Limb word_reciprocal;  // (2^64 - 1) / m
  Limb reciprocal;       // (2^128 - 1) / d - 2^64, where d is m shifted to a length of 64 bits.
};

enum class WordOp : std::uint8_t { add, sub, mul };

// Words of any value, at any address.
struct WordOperand {
  const void* words = nullptr;
  bool shared = false;  // There is only one.
};

// `out` is apart from an operand, or else its very array.
struct WordJob {
  WordOp op = WordOp::add;
  std::size_t word_bytes = sizeof(Limb);  // Or 4, if the modulus fits that.
  WordOperand a, b;
  void* out = nullptr;
  std::size_t count = 0;
};

// The time depends on the modulus, and not on the operands' values.
using WordKernel = void (*)(const WordModulus& m, const WordJob& job);

}  // namespace modlane::kernels
