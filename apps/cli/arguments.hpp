#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace modlane::cli {

/// Takes the words after the program's name. Answers --help and --version itself, and throws for
/// bad usage.
Action parse_arguments(std::vector<std::string> words);

}  // namespace modlane::cli
