// Runs the peers that are programs.
#pragma once

#include <string>

namespace modlane::bench {

bool installed(const std::string& program);

// Throws if the shell command fails.
std::string output_of(const std::string& command);

// PARI's gp, on one thread.
std::string run_gp(const std::string& script);

}  // namespace modlane::bench
