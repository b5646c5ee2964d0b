#include "options.hpp"

namespace modlane::cli {

void add_factor_commands(CLI::App& /*parent*/, Action& /*action*/) {}

}  // namespace modlane::cli
