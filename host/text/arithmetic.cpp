#include "host/text/arithmetic.hpp"

namespace modlane::host::text {
namespace {

std::string_view raise(Integer& base, const Integer& exponent) {
  if (exponent == 0) {
    base = 1;
  } else if (base == 0) {
    if (exponent < 0) return by_zero;
  } else if (bit_length(base) == 1) {
    if (mpz_even_p(exponent.get_mpz_t())) base = 1;
  } else if (exponent < 0) {
    return inexact;
  } else if (exponent > (max_step_bits - 1) / (bit_length(base) - 1)) {
    return too_large;
  } else {
    // The test above is on a lower bound; this is under twice the limit.
    mpz_pow_ui(base.get_mpz_t(), base.get_mpz_t(), exponent.get_ui());
  }
  return {};
}

}  // namespace

std::string_view combine(Op op, Integer& a, const Integer& b) {
  if (op == Op::power) return raise(a, b);
  if (op == Op::add) {
    a += b;
  } else if (op == Op::subtract) {
    a -= b;
  } else if (op == Op::multiply) {
    if (bit_length(a) + bit_length(b) - 1 > max_step_bits) return too_large;
    a *= b;
  } else {
    if (b == 0) return by_zero;
    if (mpz_divisible_p(a.get_mpz_t(), b.get_mpz_t()) == 0) return inexact;
    mpz_divexact(a.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  }
  return {};
}

}  // namespace modlane::host::text
