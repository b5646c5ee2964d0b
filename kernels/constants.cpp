#include "kernels/constants.hpp"

#include "kernels/special_primes.hpp"

namespace modlane::kernels {

mpz_class special_value(unsigned prime) {
  mpz_class value;
  for (const Term& term : special_primes.at(prime).terms) {
    value += mpz_class(term.coefficient) << term.exponent;
  }
  return value;
}

ConstantMaker::ConstantMaker(const Layout& layout)
    : layout_(layout),
      radix_(mpz_class(1) << mp_bitcnt_t{layout.limbs} * layout.limb_bits),
      radix_squared_(mpz_class(1) << mp_bitcnt_t{2} * layout.limbs * layout.limb_bits) {}

void ConstantMaker::write(mpz_srcptr m, Limb* lane) {
  const unsigned n = layout_.limbs;
  const ConstantOffsets at = constant_offsets(n, layout_.reducer);
  mpz_ptr value = value_.get_mpz_t();
  put(m, lane, at.modulus, n);
  mpz_tdiv_r(value, radix_.get_mpz_t(), m);

  if (montgomery_form(layout_.reducer)) {
    put(value, lane, at.one, n);
    mpz_tdiv_r(value, radix_squared_.get_mpz_t(), m);
    put(value, lane, at.radix, n);
    lane[std::size_t{at.inverse} * layout_.lanes] =
        montgomery_inverse(mpz_getlimbn(m, 0), layout_.limb_bits);
    return;
  }
  put(value, lane, at.radix, n);
  mpz_set_ui(value, mpz_cmp_ui(m, 1) == 0 ? 0 : 1);
  put(value, lane, at.one, n);
  if (layout_.reducer == Reducer::barrett) write_barrett(m, lane);
}

void ConstantMaker::write_barrett(mpz_srcptr m, Limb* lane) {
  const unsigned n = layout_.limbs;
  const ConstantOffsets at = constant_offsets(n, layout_.reducer);
  mpz_ptr value = value_.get_mpz_t();
  mpz_tdiv_q_2exp(value, m, mpz_scan1(m, 0));
  put(value, lane, at.odd_part, n);
  if (!layout_.full_words()) {
    mpz_tdiv_q(value, radix_squared_.get_mpz_t(), m);
    put(value, lane, at.inverse, n + 2);
    mpz_sub(value, radix_.get_mpz_t(), m);
    put(value, lane, at.complement, n);
    return;
  }
  const std::size_t shift = n * layout_.limb_bits - mpz_sizeinbase(m, 2);
  mpz_mul_2exp(value, m, shift);
  put(value, lane, at.complement, n);
  value_ = (radix_squared_ - 1) / value_ - radix_ + shift * radix_;
  put(value, lane, at.inverse, n + 2);
}

void ConstantMaker::put(mpz_srcptr value, Limb* lane, unsigned offset, unsigned limbs) const {
  const unsigned bits = layout_.limb_bits;
  for (unsigned i = 0; i < limbs; ++i) {
    const mp_size_t word = i * bits / 64;
    const __uint128_t pair =
        __uint128_t{mpz_getlimbn(value, word + 1)} << 64 | mpz_getlimbn(value, word);
    lane[std::size_t{offset + i} * layout_.lanes] =
        static_cast<Limb>(pair >> i * bits % 64) & ((Limb{1} << bits) - 1);
  }
}

}  // namespace modlane::kernels
