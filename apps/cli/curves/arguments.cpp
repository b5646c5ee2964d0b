#include "options.hpp"

namespace modlane::cli {

void add_curve_commands(CLI::App& /*parent*/, Action& /*action*/) {}

}  // namespace modlane::cli
