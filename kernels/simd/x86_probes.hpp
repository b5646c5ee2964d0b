// The probes of x86's vector multipliers. Their factors are not zero, so the core draws the power
// that it would in earnest.
#pragma once

#include "kernels/simd/prelude.hpp"

namespace modlane::kernels {

// No product waits for another, so one register takes them all.
template <class Isa>
void issue_whole_products() {
  using Raw = typename Isa::Raw;
  const Raw factor = Raw{} + 0x1e3779b9;
  for (long round = 0; round < Probe::rounds; ++round) {
    Raw product;
    asm volatile(".rept %c2\nvpmuludq %1, %1, %0\n.endr"
                 : "=&v"(product)
                 : "v"(factor), "i"(Probe::width));
  }
}

// The sums and the two factors fill 16 registers. The empty asm keeps each in its own.
template <class Isa>
void issue_split_products() {
  using Raw = typename Isa::Raw;
  Raw x = Raw{} + 0x9e3779b97f4a7;
  Raw y = Raw{} + 0xbf58476d1ce4d;
  asm volatile("" : "+v"(x), "+v"(y));
  Raw sums[Probe::width]{};
  for (long round = 0; round < Probe::rounds; ++round) {
    MODLANE_UNROLL
    for (unsigned i = 0; i < Probe::width; ++i) {
      Raw sum = i % 2 == 0 ? Isa::add_low(sums[i], x, y) : Isa::add_high(sums[i], x, y);
      asm volatile("" : "+v"(sum));
      sums[i] = sum;
    }
  }
}

template <class Isa>
inline constexpr Probe probe_32_bits{issue_whole_products<Isa>, sizeof(typename Isa::Raw) / 8};
template <class Isa>
inline constexpr Probe probe_52_bits{issue_split_products<Isa>, sizeof(typename Isa::Raw) / 8, 2};

}  // namespace modlane::kernels
