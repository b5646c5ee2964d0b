// Runs the peers that are programs.
#pragma once

#include <string>

namespace modlane::bench {

bool installed(const std::string& program);

// Runs a shell command on the caller's core, which the caller then keeps to. Throws if it fails.
std::string output_of(const std::string& command);

// PARI's gp, on one thread.
std::string run_gp(const std::string& script);

}  // namespace modlane::bench
