// Sums and products of arrays of 32-bit words, at the speed of memory. Arrays of 64-bit words get
// the same from Engine, as limb arrays of width 1.
#pragma once

#include <cstdint>
#include <span>

#include "modlane/engine.hpp"

namespace modlane::words {

/// An operand has a word of any value for each result, or one word that all items share.
using Operand = std::span<const std::uint32_t>;
/// It may be the very array of an operand.
using Destination = std::span<std::uint32_t>;

// The time does not depend on the operands' values. Each throws Error if m is 0, if the lengths
// differ, or if the results overlap an operand in part.
void add(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out);
void sub(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out);
void mul(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out);

}  // namespace modlane::words
