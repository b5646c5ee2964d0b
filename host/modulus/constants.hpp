// The constants that kernels need of a modulus.
#pragma once

#include "kernels/backend.hpp"
#include "modlane/integer.hpp"

namespace modlane::host {

class ConstantMaker {
 public:
  explicit ConstantMaker(const kernels::Layout& layout);

  // Fills one lane, in the order of kernels::constant_offsets. `lane` points at its first limb.
  void write(mpz_srcptr m, Limb* lane);

 private:
  void put(mpz_srcptr value, Limb* lane, unsigned offset, unsigned limbs) const;

  const kernels::Layout& layout_;
  Integer radix_;
  Integer radix_squared_;
  Integer value_;
};

}  // namespace modlane::host
