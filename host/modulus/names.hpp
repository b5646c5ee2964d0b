// Recognising a modulus from its value.
#pragma once

#include <gmp.h>

#include <optional>
#include <string_view>

namespace modlane::host {

// The position of m in kernels::special_primes.
std::optional<unsigned> special_prime(mpz_srcptr m);

// Empty if m has none.
std::string_view modulus_name(mpz_srcptr m);

}  // namespace modlane::host
