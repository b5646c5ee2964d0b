// The primes with a special reduction, each described once as a sum of a few powers of two.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace modlane::kernels {

struct Term {
  std::int64_t coefficient = 0;
  unsigned exponent = 0;
};

struct SpecialPrime {
  std::string_view name;
  unsigned bits;
  std::array<Term, 5> terms;
};

inline constexpr std::array<SpecialPrime, 6> special_primes{{
    {"p192", 192, {{{1, 192}, {-1, 64}, {-1, 0}}}},
    {"p224", 224, {{{1, 224}, {-1, 96}, {1, 0}}}},
    {"p256", 256, {{{1, 256}, {-1, 224}, {1, 192}, {1, 96}, {-1, 0}}}},
    {"p384", 384, {{{1, 384}, {-1, 128}, {-1, 96}, {1, 32}, {-1, 0}}}},
    {"p521", 521, {{{1, 521}, {-1, 0}}}},
    {"p25519", 255, {{{1, 255}, {-19, 0}}}},
}};

}  // namespace modlane::kernels
