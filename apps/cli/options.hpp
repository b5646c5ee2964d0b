// What the commands' options have in common.
#pragma once

#include <functional>
#include <string>

#include "commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace modlane::cli {

/// Adds an option with one value, whose errors name it.
void add_value(CLI::App& app, const std::string& names, const std::string& type,
               const std::string& help, const std::function<void(const std::string&)>& use);

/// The same for a number from 1 to `most`.
void add_count(CLI::App& app, const std::string& flag, const std::string& help, unsigned most,
               unsigned& target);

/// --backend and --threads.
void add_engine_options(CLI::App& app, Options& options);

// Each adds subcommands that set `action` once they are parsed.
void add_factor_commands(CLI::App& parent, Action& action);
void add_ecm_command(CLI::App& parent, Action& action);
void add_dlog_command(CLI::App& parent, Action& action);
void add_curve_commands(CLI::App& parent, Action& action);
void add_ecies_commands(CLI::App& parent, Action& action);

}  // namespace modlane::cli
