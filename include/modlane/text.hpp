// Numbers and expressions from text.
#pragma once

#include <string_view>

#include "modlane/integer.hpp"

namespace modlane {

/// The value of an integer expression such as "2^255-19". Throws Error with the cause.
Integer parse_expression(std::string_view text);

}  // namespace modlane
