// Solinas's reduction matrices, as Taschwer's section 6.1 derives them.
#pragma once

#include <optional>
#include <vector>

#include "kernels/forms.hpp"
#include "kernels/special_primes.hpp"

namespace modlane::host {

// For the sum of `terms`, from the top one down, and products of `product_bits`. The word is the
// longest that divides every exponent. None if the weight passes kernels::max_solinas_weight.
std::optional<kernels::Matrices> derive_matrices(const std::vector<kernels::Term>& terms,
                                                 unsigned product_bits);

}  // namespace modlane::host
