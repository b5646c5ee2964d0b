#pragma once

#include "apps/dlog/problem.hpp"

namespace modlane::dlog {

// Up to this count, setting walks up would take longer.
inline constexpr std::uint32_t most_for_baby_steps = 1 << 26;

// Shanks's baby-step giant-step. It is exhaustive: none means that there is none.
std::optional<Integer> baby_giant(const Problem& problem);

}  // namespace modlane::dlog
