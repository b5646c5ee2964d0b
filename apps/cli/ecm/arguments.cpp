#include "options.hpp"

namespace modlane::cli {

void add_ecm_command(CLI::App& /*parent*/, Action& /*action*/) {}

}  // namespace modlane::cli
