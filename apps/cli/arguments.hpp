#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace modlane::cli {

/// Takes the words after the program's name. Gives no request once it has answered --help or
/// --version, and throws for bad usage.
std::optional<Request> parse_arguments(std::vector<std::string> words);

}  // namespace modlane::cli
