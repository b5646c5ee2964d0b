#include "tests/support/oracle.hpp"

#include <algorithm>

namespace modlane::test {
namespace {

Status check_limits(const Integer& a, const Integer& b, const Integer& m) {
  if (m <= 0) return Status::modulus_not_positive;
  if (bit_length(m) > 8192) return Status::modulus_too_large;
  return std::max(bit_length(a), bit_length(b)) > 65536 ? Status::operand_too_large : Status::ok;
}

Expected within_limits(const Integer& a, const Integer& b, const Integer& m, const Integer& exact) {
  const Status status = check_limits(a, b, m);
  if (status != Status::ok) return status;
  return mod(exact, m);
}

std::string spell(Status status, const Integer& value) {
  return "0x" + value.get_str(16) + " (" + std::string(describe(status)) + ")";
}

}  // namespace

Expected sum(const Integer& a, const Integer& b, const Integer& m) {
  return within_limits(a, b, m, a + b);
}
Expected difference(const Integer& a, const Integer& b, const Integer& m) {
  return within_limits(a, b, m, a - b);
}
Expected product(const Integer& a, const Integer& b, const Integer& m) {
  return within_limits(a, b, m, a * b);
}
Expected negation(const Integer& a, const Integer& m) { return difference(0, a, m); }
Expected square(const Integer& a, const Integer& m) { return product(a, a, m); }
Expected reduced(const Integer& a, const Integer& m) { return sum(a, 0, m); }
Expected inverse(const Integer& a, const Integer& m) { return power(a, -1, m); }

Expected power(const Integer& a, const Integer& e, const Integer& m) {
  const Status status = check_limits(a, e, m);
  if (status != Status::ok) return status;
  if (m == 1) return 0;
  if (e < 0 && gcd(a, m) != 1) return Status::no_inverse;
  Integer r;
  mpz_powm(r.get_mpz_t(), a.get_mpz_t(), e.get_mpz_t(), m.get_mpz_t());
  return r;
}

std::string first_difference(const Results& results, std::size_t count,
                             const std::function<Expected(std::size_t)>& expected) {
  if (results.size() != count) {
    return std::to_string(results.size()) + " items, not " + std::to_string(count);
  }
  Integer got;
  for (std::size_t i = 0; i < count; ++i) {
    const Expected wanted = expected(i);
    const std::span<const Limb> limbs = results.limbs(i);
    mpz_import(got.get_mpz_t(), limbs.size(), -1, sizeof(Limb), 0, 0, limbs.data());
    if (results.status(i) != wanted.status || got != wanted.value) {
      return "item " + std::to_string(i) + " of " + std::to_string(count) + " is " +
             spell(results.status(i), got) + ", not " + spell(wanted.status, wanted.value);
    }
  }
  return "";
}

std::string spell(const std::vector<Emitted>& records) {
  std::string text;
  for (const auto& [item, tag, value] : records) {
    text += std::to_string(item) + ", " + std::to_string(tag) + ", " + value.get_str() + '\n';
  }
  return text;
}

}  // namespace modlane::test
