#include "modlane/modulus.hpp"

#include <utility>

#include "host/modulus/analysis.hpp"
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
  const Status status = host::analyse(value_.get_mpz_t(), {}).status;
  if (status != Status::ok) throw Error(std::string(describe(status)));
}

Modulus::Modulus(std::string_view text) : Modulus(from_text(text)) {}

std::size_t Modulus::bits() const { return mpz_sizeinbase(value_.get_mpz_t(), 2); }

std::string_view Modulus::form() const {
  const std::string_view name = host::modulus_name(value_.get_mpz_t());
  if (!name.empty()) return name;
  return mpz_odd_p(value_.get_mpz_t()) != 0 ? "odd" : "even";
}

}  // namespace modlane
