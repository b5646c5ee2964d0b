// However a command fails, the process ends with a message and a status that says so.
#pragma once

#include "commands.hpp"

namespace modlane::cli {

/// Comes first, before any file is opened.
void prepare_process();

/// Gives the action's status. If it throws, or memory or threads run out, that is `trouble`.
Exit run_guarded(const Action& action, Exit trouble);

}  // namespace modlane::cli
