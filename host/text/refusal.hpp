// The words with which text is refused.
#pragma once

#include <string>
#include <string_view>

namespace modlane::host::text {

/// Names the character that `text` starts with: "character '$'", "Unicode minus sign (write -)".
std::string name_character(std::string_view text);

/// Why what follows a literal's sign, and its 0x if `hex`, is not a run of digits.
std::string why_not_digits(std::string_view digits, bool hex);

/// Why a name that means nothing cannot stand for a number.
std::string why_not_name(std::string_view name);

}  // namespace modlane::host::text
