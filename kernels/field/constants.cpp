#include "kernels/field/constants.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/field/reductions.hpp"
#include "kernels/field/special_primes.hpp"

namespace modlane::kernels {
namespace {

using Words = ConstantMaker::Words;
// Enough for the longest bipartite layout, in words or in limbs.
using Digits = std::array<Limb, 192>;

Words words_of(mpz_srcptr x) { return {x->_mp_d, mpz_size(x)}; }

// Hensel's division by an odd m of at least `size` words: x becomes x / m modulo 2^(64 size).
void divide_from_below(Digits& x, Words m, std::size_t size) {
  const Limb guess = montgomery_inverse(0 - m[0], 32);
  const Limb inverse = guess * (2 - m[0] * guess);
  for (std::size_t i = 0; i < size; ++i) {
    const Limb quotient = x[i] * inverse;
    mpn_submul_1(&x[i], m.data(), static_cast<mp_size_t>(size - i), quotient);
    x[i] = quotient;
  }
}

// Carries `n` signed columns and what comes into the first, and returns what leaves the last.
Limb carry(Limb* x, unsigned n, unsigned bits, Limb in) {
  for (unsigned i = 0; i < n; ++i) {
    const auto sum = static_cast<std::int64_t>(x[i] + in);
    x[i] = sum & ((Limb{1} << bits) - 1);
    in = sum >> bits;
  }
  return in;
}

// Halves `n` limbs, with the low bit of `top` above them.
void halve(Limb* x, unsigned n, unsigned bits, Limb top) {
  for (unsigned i = 0; i < n; ++i)
    x[i] = x[i] >> 1 | ((i + 1 < n ? x[i + 1] : top) & 1) << (bits - 1);
}

// For 2^127 <= d < 2^128: less than 2^255 / (d + 1), by under 40. A quotient of words is short by
// under 2^-62 of it, and Newton's step squares that.
__uint128_t short_reciprocal(__uint128_t d) {
  constexpr __uint128_t half = __uint128_t{1} << 127;
  const __uint128_t high = d >> 64;
  const auto guess = static_cast<Limb>((half - 1) / (high + 1));
  const __uint128_t product = high * guess + (__uint128_t{guess} * static_cast<Limb>(d) >> 64) + 1;
  const auto error = static_cast<Limb>((half - product) >> 2);
  return (__uint128_t{guess} << 64) + (__uint128_t{guess} * error >> 61) - 3;
}

}  // namespace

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
      at_(constant_offsets(layout.limbs, layout.reducer)),
      radix_(mpz_class(1) << mp_bitcnt_t{layout.limbs} * layout.limb_bits),
      powers_{mpz_class(1) << exponents()[0], mpz_class(1) << exponents()[1]} {}

void ConstantMaker::write(mpz_srcptr m, Limb* lane) {
  (this->*describe(layout_.reducer).write_constants)(m, lane);
}

// R and R^2, or for a scale S of half the length, S^2 and R S.
std::array<unsigned, 2> ConstantMaker::exponents() const {
  const unsigned n = layout_.limbs;
  const unsigned bits = layout_.limb_bits;
  if (layout_.reducer != Reducer::bipartite) return {n * bits, 2 * n * bits};
  return {2 * BipartiteShape(n).low * bits, (n + BipartiteShape(n).low) * bits};
}

// With -1/m, which the bipartite reduction then writes over.
void ConstantMaker::write_modulus(Words m, Limb* lane) const {
  put(m, lane, at_.modulus, layout_.limbs);
  lane[std::size_t{at_.inverse} * layout_.lanes] = montgomery_inverse(m[0], layout_.limb_bits);
}

void ConstantMaker::write_from_powers(Words m, Words lower, Words higher, Limb* lane) const {
  const unsigned n = layout_.limbs;
  write_modulus(m, lane);
  put(higher, lane, at_.radix, n);
  if (layout_.reducer != Reducer::bipartite) return put(lower, lane, at_.one, n);
  put(lower, lane, at_.entry, n);
  put(Words(), lane, at_.one, n);
  lane[std::size_t{at_.one + BipartiteShape(n).low} * layout_.lanes] = 1;
  write_quotients(m, higher, lane);
  write_wrapped_factor(lane);
}

// The reciprocal has at most 120 bits, so it is short by under 1 + 40 / 2^8.
void ConstantMaker::write_for_one_step(Words m, Limb* lane) const {
  const unsigned n = layout_.limbs;
  const unsigned bits = layout_.limb_bits;
  const std::size_t lanes = layout_.lanes;
  const Limb mask = (Limb{1} << bits) - 1;
  Limb* modulus = lane + at_.modulus * lanes;
  Limb* complement = lane + at_.complement * lanes;
  const Limb* next = m.data();
  const Limb* const end = next + m.size();
  Limb rest = 0;
  Limb borrow = 0;
  for (unsigned i = 0, held = 0; i < n; ++i, held -= bits, modulus += lanes, complement += lanes) {
    Limb limb = rest;
    rest >>= bits;
    if (held < bits) {
      const Limb word = next != end ? *next++ : 0;
      limb |= word << held;
      rest = word >> (bits - held);
      held += 64;
    }
    *modulus = limb &= mask;
    const Limb difference = 0 - limb - borrow;
    *complement = difference & mask;
    borrow = difference >> 63;
  }
  lane[at_.one * lanes] = m.size() == 1 && m[0] == 1 ? 0 : 1;

  const auto below_top = [&](std::size_t i) { return i < m.size() ? m[m.size() - 1 - i] : 0; };
  const int zeros = std::countl_zero(m.back() | 1);
  const __uint128_t top =
      (__uint128_t{m.back()} << 64 | below_top(1)) << zeros | below_top(2) >> 1 >> (63 - zeros);
  __uint128_t reciprocal = short_reciprocal(top) >> (127 + 64 * m.size() - zeros - (n + 1) * bits);
  for (unsigned i = at_.inverse; i < at_.odd_part; ++i, reciprocal >>= bits) {
    lane[i * lanes] = static_cast<Limb>(reciprocal) & mask;
  }
}

void ConstantMaker::write_montgomery(mpz_srcptr m, Limb* lane) {
  mpz_tdiv_r(value_.get_mpz_t(), powers_[0].get_mpz_t(), m);
  mpz_tdiv_r(other_value_.get_mpz_t(), powers_[1].get_mpz_t(), m);
  write_from_powers(words_of(m), words_of(value_.get_mpz_t()), words_of(other_value_.get_mpz_t()),
                    lane);
}

void ConstantMaker::write_incomplete(mpz_srcptr m, Limb* lane) {
  write_montgomery(m, lane);  // It leaves R mod m in value_.
  mpz_sub(value_.get_mpz_t(), m, value_.get_mpz_t());
  put(value_, lane, at_.complement, layout_.limbs);
}

void ConstantMaker::write_plain(mpz_srcptr m, Limb* lane) {
  put(m, lane, at_.modulus, layout_.limbs);
  mpz_tdiv_r(value_.get_mpz_t(), radix_.get_mpz_t(), m);
  put(value_, lane, at_.radix, layout_.limbs);
  value_ = mpz_cmp_ui(m, 1) == 0 ? 0 : 1;
  put(value_, lane, at_.one, layout_.limbs);
}

void ConstantMaker::write_any_parity(mpz_srcptr m, Limb* lane) {
  write_plain(m, lane);
  mpz_tdiv_q_2exp(value_.get_mpz_t(), m, mpz_scan1(m, 0));
  put(value_, lane, at_.odd_part, layout_.limbs);
}

void ConstantMaker::write_barrett(mpz_srcptr m, Limb* lane) {
  write_reciprocal(m, lane, layout_.limbs);
}

void ConstantMaker::write_classical(mpz_srcptr m, Limb* lane) { write_reciprocal(m, lane, 1); }

void ConstantMaker::write_fold(mpz_srcptr m, Limb* lane) {
  write_any_parity(m, lane);
  if (layout_.saturated_limbs()) return write_own_form(mpz_class(m), lane);
  write_multipliers(mpz_class(m), lane);
}

// R S less `higher` is a multiple of m, and R S vanishes in the words that their quotient fills.
void ConstantMaker::write_quotients(Words m, Words higher, Limb* lane) const {
  const unsigned bits = layout_.limb_bits;
  const BipartiteShape shape(layout_.limbs);
  const std::size_t size = (shape.low + 2) * bits / 64 + 1;
  Digits x{1};
  divide_from_below(x, m, size);
  put(Words(x.data(), size), lane, shape.inverse, shape.low);

  Digits subtrahend{};
  std::copy_n(higher.begin(), std::min(size, higher.size()), subtrahend.begin());
  x = {};
  mpn_cnd_sub_n(1, x.data(), x.data(), subtrahend.data(), static_cast<mp_size_t>(size));
  divide_from_below(x, m, size);
  put(Words(x.data(), size), lane, shape.reciprocal, shape.high,
      std::size_t{2 * shape.low - layout_.limbs} * bits);
}

// c = -m, halved and reduced as wrapped.hpp says.
void ConstantMaker::write_wrapped_factor(Limb* lane) const {
  const unsigned bits = layout_.limb_bits;
  const BipartiteShape shape(layout_.limbs);
  const auto limb = [&](unsigned i) -> Limb& { return lane[std::size_t{i} * layout_.lanes]; };
  Digits c{};
  for (unsigned i = 0; i < shape.length; ++i) {
    c[i] = (Limb{1} << bits) - 1 - (i < layout_.limbs ? limb(at_.modulus + i) : 0);
  }
  for (unsigned h = shape.length, halvings = 0; halves(h, halvings); ++halvings) {
    h /= 2;
    Limb* const w = &c[h];
    for (unsigned i = 0; i < h; ++i) w[i] = std::exchange(c[i], c[i] + w[i]) - w[i];
    // Modulo X - 1, a carry goes round and halving is a rotation.
    carry(c.data(), h, bits, carry(c.data(), h, bits, 0));
    halve(c.data(), h, bits, c[0]);
    // Adding X + 1 once, twice or not at all gives an even number from 0 to 2X.
    const Limb negative = carry(w, h, bits, 0);
    const Limb odd = w[0] & 1;
    const Limb times = odd + (negative & (odd - 1) & 2);
    const Limb top = negative + times + carry(w, h, bits, times);
    halve(w, h, bits, top);
    c[shape.length + halvings] = top >> 1;
  }
  for (unsigned i = 0; i < shape.length + max_halvings; ++i) limb(shape.factor + i) = c[i];
}

// The reciprocal is R B^more_limbs / m.
void ConstantMaker::write_reciprocal(mpz_srcptr m, Limb* lane, unsigned more_limbs) {
  write_any_parity(m, lane);
  const unsigned n = layout_.limbs;
  mpz_ptr value = value_.get_mpz_t();
  if (layout_.saturated_limbs()) {
    const std::size_t shift = n * layout_.limb_bits - mpz_sizeinbase(m, 2);
    mpz_mul_2exp(value, m, shift);
    put(value, lane, at_.complement, n);
    value_ = (powers_[1] - 1) / value_ - radix_ + shift * radix_;
  } else {
    mpz_sub(value, radix_.get_mpz_t(), m);
    put(value, lane, at_.complement, n);
    value_ = radix_ << mp_bitcnt_t{more_limbs} * layout_.limb_bits;
    mpz_tdiv_q(value, value, m);
  }
  put(value, lane, at_.inverse, at_.odd_part - at_.inverse);
}

void ConstantMaker::write_multipliers(const mpz_class& m, Limb* lane) const {
  const unsigned n = layout_.limbs;
  const unsigned bits = layout_.limb_bits;
  const mpz_class c = abs((mpz_class(1) << layout_.form.power) - m);
  put(c, lane, at_.complement, n);
  put(mpz_class(), lane, at_.inverse, at_.odd_part - at_.inverse);
  if (layout_.fold_digits == 0) return;

  const unsigned spare = n * bits - layout_.form.power;
  const unsigned excess = layout_.factor_bits - bits;
  const mpz_class d = c << spare;
  put(d + (d << (2 * bits + excess)), lane, at_.inverse + FoldOffsets::radix_multiplier, 4);
  put(c + (c << (2 * bits + excess)), lane, at_.inverse + FoldOffsets::c_multiplier, 4);
  put(bits - spare, lane, at_.inverse + FoldOffsets::top_bits, 1);
  if (!layout_.form.c_negative) return;

  // What the kernel makes of a product of 0.
  const mpz_class ones = (Limb{1} << unrolled_column_bits) - 1;
  const mpz_class columns = radix_ / ((Limb{1} << bits) - 1);
  const mpz_class error = ones * columns * d + (ones >> (bits - spare)) * c;
  put(m - error % m, lane, at_.inverse + FoldOffsets::bias, n);
}

// On full words each lane has its own m = 2^n - c. From ConstantOffsets::inverse come two limbs of
// |c|, a mask for a negative c, and n.
void ConstantMaker::write_own_form(const mpz_class& m, Limb* lane) const {
  const mp_bitcnt_t n = mpz_sizeinbase(mpz_class(3 * m).get_mpz_t(), 2) - 2;
  const mpz_class c = (mpz_class(1) << n) - m;
  put(abs(c), lane, at_.inverse, at_.odd_part - at_.inverse);
  put(c < 0 ? (Limb{1} << layout_.limb_bits) - 1 : 0, lane, at_.inverse + 2, 1);
  put(n, lane, at_.inverse + 3, 1);
  put(abs(c), lane, at_.complement, layout_.limbs);
}

void ConstantMaker::write_cyclotomic(mpz_srcptr modulus, Limb* lane) {
  write_modulus(words_of(modulus), lane);
  const mpz_class m(modulus);
  const Form& form = layout_.form;
  const Cyclotomy shape = cyclotomy(form, layout_.limb_bits);
  const CyclotomicOffsets own(layout_.limbs);
  put(mpz_class(), lane, own.t, at_.size - own.t);
  const mpz_class t = cyclotomic_base(m, form.coefficients);

  const auto put_coefficients = [&](mpz_class x, unsigned offset) {
    x %= m;
    for (unsigned i = 0; i < form.coefficients; ++i, x /= t) {
      put(x % t, lane, offset + i * shape.width, shape.width);
    }
  };
  const mpz_class scale = mpz_class(1) << mp_bitcnt_t{shape.shift} * shape.rounds;
  put_coefficients(scale, at_.one);
  put_coefficients(radix_ * scale, at_.radix);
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
  put(words_of(value), lane, offset, limbs);
}

void ConstantMaker::put(Words value, Limb* lane, unsigned offset, unsigned limbs,
                        std::size_t first) const {
  const unsigned bits = layout_.limb_bits;
  const std::size_t lanes = layout_.lanes;
  const auto word = [=](std::size_t i) { return i < value.size() ? value[i] : 0; };
  lane += offset * lanes;
  for (std::size_t i = 0; i < limbs; ++i, first += bits) {
    const __uint128_t pair = __uint128_t{word(first / 64 + 1)} << 64 | word(first / 64);
    lane[i * lanes] = static_cast<Limb>(pair >> first % 64) & ((Limb{1} << bits) - 1);
  }
}

}  // namespace modlane::kernels
