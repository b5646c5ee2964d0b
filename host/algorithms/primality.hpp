// The two halves of Baillie-PSW, a modulus per lane. Each takes odd numbers above 1, and gives
// whether each passes.
#pragma once

#include <span>
#include <vector>

#include "modlane/engine.hpp"

namespace modlane::host {

std::vector<bool> strong_base_two(const Engine& engine, std::span<const Integer> numbers);
std::vector<bool> strong_lucas(const Engine& engine, std::span<const Integer> numbers);

}  // namespace modlane::host
