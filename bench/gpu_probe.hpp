#pragma once

#include <cstdint>

namespace modlane::bench {

inline constexpr int probe_multiplies_per_round = 64;

// Takes a pointer to a word, which it may write, and a number of rounds.
const void* gpu_probe();

}  // namespace modlane::bench
