// Conversion between radices, in every lane at once.
#pragma once

#include "kernels/lane.hpp"

namespace modlane::kernels {

// Fills out[0..out_count) with the bits of `in` from `first_bit` up, and zeros past its end.
template <class L, unsigned OutBits, unsigned InBits>
MODLANE_INLINE void repack(Vec<L>* out, std::size_t out_count, const Vec<L>* in,
                           std::size_t in_count, std::size_t first_bit = 0) {
  std::size_t i = first_bit / InBits;
  unsigned used = first_bit % InBits;
  for (std::size_t o = 0; o < out_count; ++o) {
    Vec<L> x{};
    for (unsigned filled = 0; filled < OutBits && i < in_count;) {
      x = x | ((in[i] >> used) << filled);
      const unsigned taken = std::min(InBits - used, OutBits - filled);
      filled += taken;
      used += taken;
      if (used == InBits) {
        used = 0;
        ++i;
      }
    }
    out[o] = x & L::splat(~Limb{0} >> (64 - OutBits));
  }
}

// `width` <= 32 bits from `position` up, where bits outside the number are 0.
template <class L, unsigned InBits>
MODLANE_INLINE Vec<L> extract(const Vec<L>* in, std::size_t count, std::int64_t position,
                              unsigned width) {
  Vec<L> x{};
  if (position > -32) {
    repack<L, 32, InBits>(&x, 1, in, count, std::max<std::int64_t>(position, 0));
    if (position < 0) x = x << static_cast<unsigned>(-position);
  }
  return x & L::splat((Limb{1} << width) - 1);
}

}  // namespace modlane::kernels
