// Small helpers for the tests' own big numbers.
#pragma once

#include <cstddef>
#include <vector>

#include "modlane/integer.hpp"

namespace modlane::test {

using Numbers = std::vector<Integer>;

inline Integer two_to(std::size_t exponent) { return Integer(1) << exponent; }

// In [0, m).
inline Integer mod(const Integer& x, const Integer& m) {
  Integer r;
  mpz_mod(r.get_mpz_t(), x.get_mpz_t(), m.get_mpz_t());
  return r;
}

// `width` <= 32 bits of the magnitude, with zeros below position 0.
inline std::uint32_t bits_of(const Integer& x, std::int64_t position, unsigned width) {
  const Integer shifted = position < 0 ? Integer(abs(x) << -position) : Integer(abs(x) >> position);
  return mod(shifted, two_to(width)).get_ui();
}

// The storage of a LimbArray.
inline std::vector<Limb> to_limbs(const Numbers& numbers, std::size_t width) {
  std::vector<Limb> limbs;
  for (const Integer& x : numbers) {
    for (std::size_t i = 0; i < width; ++i) {
      limbs.push_back(mpz_getlimbn(x.get_mpz_t(), static_cast<mp_size_t>(i)));
    }
  }
  return limbs;
}

}  // namespace modlane::test
