// The constants that kernels need of a modulus.
#pragma once

#include <gmpxx.h>

#include "kernels/backend.hpp"

namespace modlane::kernels {

// Of special_primes[prime].
mpz_class special_value(unsigned prime);

class ConstantMaker {
 public:
  explicit ConstantMaker(const Layout& layout);

  // Fills one lane, in the order of constant_offsets. `lane` points at its first limb.
  void write(mpz_srcptr m, Limb* lane);

 private:
  void write_barrett(mpz_srcptr m, Limb* lane);
  void put(mpz_srcptr value, Limb* lane, unsigned offset, unsigned limbs) const;

  const Layout& layout_;
  mpz_class radix_;
  mpz_class radix_squared_;
  mpz_class value_;
};

}  // namespace modlane::kernels
