// Which reduction a modulus gets.
#pragma once

#include <gmp.h>

#include <string>

#include "kernels/backend.hpp"
#include "modlane/engine.hpp"

namespace modlane::host {

// Whether it is within the limits.
Status check_modulus(mpz_srcptr m);

// The methods that `auto` tries. Some forms take a microsecond to recognise, which is too long for
// every item.
enum class Thoroughness : std::uint8_t {
  named_primes,
  quick,
  thorough,
  // These each add to `thorough`.
  products_only,     // For work that has no sums to speak of.
  one_step,          // For one sum or product, which cannot repay a conversion.
  one_step_on_rows,  // The same, where an operand counts as whole words.
};

struct Analysis {
  Status status = Status::ok;
  kernels::Request request{};
};

// For a modulus within the limits.
Analysis analyse(mpz_srcptr m, const Options& options, const kernels::Backend& backend,
                 Thoroughness search = Thoroughness::thorough);

// If so, analyse() with Thoroughness::quick goes by m's length and parity alone, whatever the back
// end. It holds for nearly every modulus, and takes a few instructions to tell.
bool is_ordinary(mpz_srcptr m, const Options& options);

Reduction reduction_of(kernels::Reducer reducer);

// The reason behind Status::reduction_does_not_fit.
std::string why_unfit(mpz_srcptr m, const Options& options, const kernels::Backend& backend);

}  // namespace modlane::host
