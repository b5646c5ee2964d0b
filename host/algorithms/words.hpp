// Calls on arrays of words with one modulus of a word, which skip the compiler and the scheduler.
// Each gives nothing for any other call, and for one that must fail or be refused.
#pragma once

#include <optional>

#include "kernels/backend.hpp"
#include "modlane/engine.hpp"

namespace modlane::host {

std::optional<Results> map_words(const Engine& engine, kernels::WordOp op, const Operand& a,
                                 const Operand& b, const Operand& m, Destination out);
std::optional<Results> dot_words(const Engine& engine, const Operand& a, const Operand& b,
                                 const Operand& m);
std::optional<Results> prod_words(const Engine& engine, const Operand& a, const Operand& m);
std::optional<Results> cumprod_words(const Engine& engine, const Operand& a, const Operand& m,
                                     Destination out);

}  // namespace modlane::host
