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

mpz_class cyclotomic_base(const mpz_class& m, unsigned coefficients) {
  mpz_class t;
  mpz_root(t.get_mpz_t(), m.get_mpz_t(), coefficients - 1);
  return t;
}

ConstantMaker::ConstantMaker(const Layout& layout)
    : layout_(layout),
      radix_(mpz_class(1) << mp_bitcnt_t{layout.limbs} * layout.limb_bits),
      radix_squared_(mpz_class(1) << mp_bitcnt_t{2} * layout.limbs * layout.limb_bits) {}

void ConstantMaker::write(mpz_srcptr m, Limb* lane) {
  const unsigned n = layout_.limbs;
  const Reducer reducer = layout_.reducer;
  const ConstantOffsets at = constant_offsets(n, reducer);
  mpz_ptr value = value_.get_mpz_t();
  put(m, lane, at.modulus, n);
  if (montgomery_form(reducer) || reducer == Reducer::cyclotomic) {
    lane[std::size_t{at.inverse} * layout_.lanes] =
        montgomery_inverse(mpz_getlimbn(m, 0), layout_.limb_bits);
  }
  if (reducer == Reducer::cyclotomic) return write_cyclotomic(mpz_class(m), lane);

  mpz_tdiv_r(value, radix_.get_mpz_t(), m);
  put(value, lane, montgomery_form(reducer) ? at.one : at.radix, n);
  if (reducer == Reducer::incomplete) {
    mpz_sub(value, m, value);
    put(value, lane, at.complement, n);
  }
  if (montgomery_form(reducer)) {
    mpz_tdiv_r(value, radix_squared_.get_mpz_t(), m);
    return put(value, lane, at.radix, n);
  }
  mpz_set_ui(value, mpz_cmp_ui(m, 1) == 0 ? 0 : 1);
  put(value, lane, at.one, n);
  if (reducer == Reducer::folding) return;

  mpz_tdiv_q_2exp(value, m, mpz_scan1(m, 0));
  put(value, lane, at.odd_part, n);
  if (reducer == Reducer::barrett || reducer == Reducer::classical) {
    write_reciprocal(m, lane);
  } else if (layout_.full_words()) {
    write_own_form(mpz_class(m), lane);
  } else {
    write_fold(mpz_class(m), lane);
  }
}

void ConstantMaker::write_reciprocal(mpz_srcptr m, Limb* lane) {
  const unsigned n = layout_.limbs;
  const ConstantOffsets at = constant_offsets(n, layout_.reducer);
  mpz_ptr value = value_.get_mpz_t();
  if (layout_.full_words()) {
    const std::size_t shift = n * layout_.limb_bits - mpz_sizeinbase(m, 2);
    mpz_mul_2exp(value, m, shift);
    put(value, lane, at.complement, n);
    value_ = (radix_squared_ - 1) / value_ - radix_ + shift * radix_;
  } else {
    mpz_sub(value, radix_.get_mpz_t(), m);
    put(value, lane, at.complement, n);
    value_ = radix_ << mp_bitcnt_t{layout_.reducer == Reducer::barrett ? n : 1} * layout_.limb_bits;
    mpz_tdiv_q(value, value, m);
  }
  put(value, lane, at.inverse, at.odd_part - at.inverse);
}

void ConstantMaker::write_fold(const mpz_class& m, Limb* lane) const {
  const unsigned n = layout_.limbs;
  const unsigned bits = layout_.limb_bits;
  const ConstantOffsets at = constant_offsets(n, layout_.reducer);
  const mpz_class c = abs((mpz_class(1) << layout_.form.power) - m);
  put(c, lane, at.complement, n);
  put(mpz_class(), lane, at.inverse, at.odd_part - at.inverse);
  if (layout_.fold_digits == 0) return;

  const unsigned spare = n * bits - layout_.form.power;
  const unsigned excess = layout_.factor_bits - bits;
  const mpz_class d = c << spare;
  put(d + (d << (2 * bits + excess)), lane, at.inverse + FoldOffsets::radix_multiplier, 4);
  put(c + (c << (2 * bits + excess)), lane, at.inverse + FoldOffsets::c_multiplier, 4);
  put(bits - spare, lane, at.inverse + FoldOffsets::top_bits, 1);
  if (!layout_.form.c_negative) return;

  // What the kernel makes of a product of 0.
  const mpz_class ones = (Limb{1} << unrolled_column_bits) - 1;
  const mpz_class columns = radix_ / ((Limb{1} << bits) - 1);
  const mpz_class error = ones * columns * d + (ones >> (bits - spare)) * c;
  put(m - error % m, lane, at.inverse + FoldOffsets::bias, n);
}

// On full words each lane has its own m = 2^n - c. From ConstantOffsets::inverse come two limbs of
// |c|, a mask for a negative c, and n.
void ConstantMaker::write_own_form(const mpz_class& m, Limb* lane) const {
  const ConstantOffsets at = constant_offsets(layout_.limbs, layout_.reducer);
  const mp_bitcnt_t n = mpz_sizeinbase(mpz_class(3 * m).get_mpz_t(), 2) - 2;
  const mpz_class c = (mpz_class(1) << n) - m;
  put(abs(c), lane, at.inverse, at.odd_part - at.inverse);
  put(c < 0 ? (Limb{1} << layout_.limb_bits) - 1 : 0, lane, at.inverse + 2, 1);
  put(n, lane, at.inverse + 3, 1);
  put(abs(c), lane, at.complement, layout_.limbs);
}

void ConstantMaker::write_cyclotomic(const mpz_class& m, Limb* lane) const {
  const Form& form = layout_.form;
  const Cyclotomy shape = cyclotomy(form, layout_.limb_bits);
  const ConstantOffsets at = constant_offsets(layout_.limbs, layout_.reducer);
  const CyclotomicOffsets own(layout_.limbs);
  put(mpz_class(), lane, own.t, at.size - own.t);
  const mpz_class t = cyclotomic_base(m, form.coefficients);

  const auto put_coefficients = [&](mpz_class x, unsigned offset) {
    x %= m;
    for (unsigned i = 0; i < form.coefficients; ++i, x /= t) {
      put(x % t, lane, offset + i * shape.width, shape.width);
    }
  };
  const mpz_class scale = mpz_class(1) << mp_bitcnt_t{shape.shift} * shape.rounds;
  put_coefficients(scale, at.one);
  put_coefficients(radix_ * scale, at.radix);
  put_coefficients(radix_ * scale * scale, own.entry);
  put_coefficients(radix_, own.exit);

  put(t, lane, own.t, shape.width);
  put(t >> shape.shift, lane, own.cofactor, shape.width);
  put(radix_ - t, lane, own.minus_t, shape.width);
  put((mpz_class(16) << form.t_bits) / t, lane, own.reciprocal, 1);
  // t^N - 1 is m (t - 1).
  const Limb low_t = mpz_getlimbn(t.get_mpz_t(), 0);
  Limb link = montgomery_inverse(mpz_getlimbn(m.get_mpz_t(), 0) * (low_t - 1), layout_.limb_bits);
  for (unsigned i = 0; i < form.coefficients; ++i, link *= low_t) put(link, lane, own.chain + i, 1);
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
