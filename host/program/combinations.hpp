// Several sums as one Op::combine.
#pragma once

#include <optional>
#include <utility>

#include "host/program/program.hpp"

namespace modlane::host {

// A step's result, times a small integer.
using Term = std::pair<Id, std::int64_t>;

// Empty unless the step is a sum.
std::vector<Term> terms_of(const Step& step);

// The sum in terms of the earliest values that leave it two terms. 3 (a + b), which was recorded as
// three additions, is then a single step. Empty if the step is no sum, or has no such form.
std::optional<Step> as_combination(const Steps& steps, Id sum);

}  // namespace modlane::host
