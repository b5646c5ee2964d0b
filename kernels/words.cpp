#include "kernels/words.hpp"

#include <bit>

namespace modlane::kernels {

WordModulus::WordModulus(Limb m)
    : value(m),
      bits(std::bit_width(m)),
      radix((Limb{1} << 32) % m),
      half_reciprocal(static_cast<Limb>(((__uint128_t{1} << (31 + bits)) - 1) / m)),
      word_reciprocal(~Limb{0} / m),
      reciprocal(static_cast<Limb>(~__uint128_t{0} / (m << (64 - bits)))) {}

}  // namespace modlane::kernels
