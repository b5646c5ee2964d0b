// The values of options and settings. What throws Error says what it expected.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace modlane::cli {

unsigned read_count(std::string_view text, unsigned least, unsigned most);

/// A number above 0 and below `limit`, such as 1.5 or 1e-6. `expected` says so in the user's terms.
double read_positive(std::string_view text, double limit, std::string_view expected);

/// The place of the text among the names, in any case.
std::size_t read_choice(std::string_view text, const std::vector<std::string_view>& names);

}  // namespace modlane::cli
