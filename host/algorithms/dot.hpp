#pragma once

#include <optional>

#include "host/schedule/call.hpp"

namespace modlane::host {

// The sum of the products of a call's two operands, none of whose items has failed. It adds whole
// products and reduces once. None unless they are plain numbers that suit that.
std::optional<Results> dot_with_one_reduction(const Call& call, std::size_t count);

}  // namespace modlane::host
