#pragma once

#include "bench/timing.hpp"

namespace modlane::bench {

// Issues independent 52-bit multiply-adds as fast as the core takes them. One operation is the
// 4n^2 + n of them that a schoolbook Montgomery product of n limbs needs, for one of eight lanes.
// Needs AVX-512 IFMA.
Contender ifma_ceiling(unsigned limbs);

}  // namespace modlane::bench
