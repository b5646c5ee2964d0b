// The constants that kernels need of a modulus.
#pragma once

#include <gmpxx.h>

#include <array>
#include <span>

#include "kernels/backend.hpp"

namespace modlane::kernels {

// Of special_primes[prime].
mpz_class special_value(unsigned prime);

// The t of m = 1 + t + ... + t^(coefficients - 1).
mpz_class cyclotomic_base(const mpz_class& m, unsigned coefficients);

class ConstantMaker {
 public:
  using Words = std::span<const Limb>;

  explicit ConstantMaker(const Layout& layout);

  // Fills one lane, in the order of constant_offsets. `lane` points at its first limb.
  void write(mpz_srcptr m, Limb* lane);

  // Montgomery's reduction, from one end or both, needs a division only for 2 to these powers
  // modulo m. Neither is below R.
  [[nodiscard]] std::array<unsigned, 2> exponents() const;
  // As write(), given those powers. The time depends only on how many words each number has.
  void write_from_powers(Words m, Words lower, Words higher, Limb* lane) const;

  // For classical reduction, in a lane of zeros or of another modulus. It leaves out what takes a
  // long division: R mod m, which only long operands need, and the odd part.
  void write_for_one_step(Words m, Limb* lane) const;

  // A descriptor names one of these, which fills in all the constants.
  void write_montgomery(mpz_srcptr m, Limb* lane);
  void write_incomplete(mpz_srcptr m, Limb* lane);
  void write_plain(mpz_srcptr m, Limb* lane);
  void write_barrett(mpz_srcptr m, Limb* lane);
  void write_classical(mpz_srcptr m, Limb* lane);
  void write_fold(mpz_srcptr m, Limb* lane);
  void write_cyclotomic(mpz_srcptr m, Limb* lane);

 private:
  void write_modulus(Words m, Limb* lane) const;
  void write_quotients(Words m, Words higher, Limb* lane) const;
  void write_wrapped_factor(Limb* lane) const;
  void write_any_parity(mpz_srcptr m, Limb* lane);
  void write_reciprocal(mpz_srcptr m, Limb* lane, unsigned more_limbs);
  void write_multipliers(const mpz_class& m, Limb* lane) const;
  void write_own_form(const mpz_class& m, Limb* lane) const;
  // `limbs` limbs of the value, from its bit `first` up.
  void put(Words value, Limb* lane, unsigned offset, unsigned limbs, std::size_t first = 0) const;
  void put(mpz_srcptr value, Limb* lane, unsigned offset, unsigned limbs) const;
  void put(const mpz_class& value, Limb* lane, unsigned offset, unsigned limbs) const {
    put(value.get_mpz_t(), lane, offset, limbs);
  }

  const Layout& layout_;
  ConstantOffsets at_;
  mpz_class radix_;
  std::array<mpz_class, 2> powers_;
  // Allocating these for each modulus would take longer than the arithmetic.
  mpz_class value_;
  mpz_class other_value_;
};

}  // namespace modlane::kernels
