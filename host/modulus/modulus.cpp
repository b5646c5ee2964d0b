#include "modlane/modulus.hpp"

#include <utility>

#include "host/modulus/analysis.hpp"
#include "host/modulus/forms.hpp"
#include "host/modulus/names.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace {

Integer from_text(std::string_view text) {
  std::optional<Integer> named = named_modulus(text);
  return named ? std::move(*named) : parse_expression(text);
}

}  // namespace

Modulus::Modulus(Integer value) : value_(std::move(value)) {
  const Status status = host::check_modulus(value_.get_mpz_t());
  if (status != Status::ok) throw Error(std::string(describe(status)));
}

Modulus::Modulus(std::string_view text) : Modulus(from_text(text)) {}

std::size_t Modulus::bits() const { return bit_length(value_); }

std::string_view Modulus::form() const {
  const std::string_view name = host::modulus_name(value_.get_mpz_t());
  if (!name.empty()) return name;
  return mpz_odd_p(value_.get_mpz_t()) != 0 ? "odd" : "even";
}

// Stored walks depend on these numbers, so they stay as they are whatever the kernels come to be.
Integer Modulus::hash_factor() const {
  constexpr std::size_t limb_bits = 52;
  const Integer gap = (Integer(1) << bits()) - value_;
  const bool folded = bits() > 3 * limb_bits && gap > 1 && gap < Integer(1) << 65;
  return Integer(1) << (folded ? 0 : (bits() + 1 + limb_bits) / limb_bits * limb_bits);
}

std::vector<SpecialForm> Modulus::special_forms() const {
  const mpz_srcptr m = value_.get_mpz_t();
  std::vector<SpecialForm> forms;
  if (const auto form = host::pseudo_mersenne_form(m); form && 2 * form->c_bits <= form->power) {
    const Integer offset = value_ - (Integer(1) << form->power);
    const std::string tail = (offset > 0 ? "+" : "") + (offset == 0 ? "" : offset.get_str());
    forms.push_back({"pseudo-mersenne", "2^" + std::to_string(form->power) + tail});
  }
  if (host::solinas_form(m, host::few_terms)) {
    forms.push_back({"solinas", host::expression(host::signed_terms(value_))});
  }
  if (const auto form = host::cyclotomic_form(m)) {
    forms.push_back({"cyclotomic", host::cyclotomic_expression(value_, form->coefficients)});
  }
  return forms;
}

}  // namespace modlane
