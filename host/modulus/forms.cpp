#include "host/modulus/forms.hpp"

#include <bit>

#include "host/modulus/matrices.hpp"

namespace modlane::host {
namespace {

using kernels::Form;

// A product is below R m, and R below 2^64 m in every radix.
constexpr unsigned product_excess_bits = 65;

// 2^power is the top term of the non-adjacent form, which leaves |c| <= 2^power / 3.
Form near_power_of_two(const Integer& m) {
  Form form{.power = static_cast<unsigned>(mpz_sizeinbase(Integer(3 * m).get_mpz_t(), 2)) - 2};
  const Integer c = (Integer(1) << form.power) - m;
  form.c_bits = c == 0 ? 0 : mpz_sizeinbase(c.get_mpz_t(), 2);
  form.c_negative = c < 0;
  return form;
}

}  // namespace

std::vector<kernels::Term> signed_terms(const Integer& m) {
  const Integer triple = 3 * m;
  const Integer changed = (triple ^ m) >> 1;
  std::vector<kernels::Term> terms;
  for (unsigned bit = mpz_sizeinbase(changed.get_mpz_t(), 2); bit-- > 0;) {
    if (mpz_tstbit(changed.get_mpz_t(), bit) == 0) continue;
    terms.push_back({mpz_tstbit(triple.get_mpz_t(), bit + 1) != 0 ? 1 : -1, bit});
  }
  return terms;
}

std::string expression(const std::vector<kernels::Term>& terms) {
  std::string text;
  for (const auto& [coefficient, exponent] : terms) {
    if (!text.empty()) text += coefficient < 0 ? '-' : '+';
    text += exponent == 0 ? "1" : "2^" + std::to_string(exponent);
  }
  return text;
}

std::optional<Form> pseudo_mersenne_form(mpz_srcptr m) {
  // Almost every modulus is turned away by its top word, before any arithmetic.
  const std::size_t words = mpz_size(m);
  const Limb top = mpz_getlimbn(m, static_cast<mp_size_t>(words) - 1);
  if (words > 1 && !std::has_single_bit(top) && (top & (top + 1)) != 0) return {};
  const Form form = near_power_of_two(Integer(m));
  // Up to 66 bits, the other neighbouring power may be the one that is within a word.
  return form.c_bits <= 64 || form.power <= 66 ? std::optional(form) : std::nullopt;
}

std::optional<Form> solinas_form(mpz_srcptr m, unsigned most_terms) {
  const Integer value(m);
  if (mpz_hamdist(m, Integer(3 * value).get_mpz_t()) > most_terms) return {};
  Form form = near_power_of_two(value);
  auto matrices = derive_matrices(signed_terms(value), 2 * form.power + product_excess_bits);
  if (!matrices) return {};
  form.matrices = {std::make_shared<const kernels::Matrices>(std::move(*matrices))};
  return form;
}

std::optional<Form> cyclotomic_form(mpz_srcptr m) {
  if (mpz_even_p(m) != 0) return {};
  Integer t;
  Integer power;
  // t >= 8 has three bits for each power.
  for (unsigned count = mpz_sizeinbase(m, 2) / 3 | 1; count >= 3; count -= 2) {
    mpz_root(t.get_mpz_t(), m, count - 1);
    if (t < 8 || mpz_odd_p(t.get_mpz_t()) != 0) continue;
    mpz_pow_ui(power.get_mpz_t(), t.get_mpz_t(), count);
    if (power - 1 != Integer(m) * (t - 1)) continue;
    return Form{.coefficients = count,
                .t_bits = static_cast<unsigned>(mpz_sizeinbase(t.get_mpz_t(), 2)),
                .t_zeros = static_cast<unsigned>(mpz_scan1(t.get_mpz_t(), 0))};
  }
  return {};
}

std::string cyclotomic_expression(const Integer& t, unsigned coefficients) {
  const mp_bitcnt_t zeros = mpz_scan1(t.get_mpz_t(), 0);
  const std::string base = Integer(t >> zeros).get_str() + "*2^" + std::to_string(zeros);
  return "((" + base + ")^" + std::to_string(coefficients) + "-1)/(" + base + "-1)";
}

}  // namespace modlane::host
