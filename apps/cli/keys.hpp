// What the commands that take a key have in common.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "modlane/ecies_keys.hpp"
#include "modlane/support/settings.hpp"
#include "options.hpp"

namespace modlane::cli {

/// Throws if FILE is a secret and no file, or is where the key came from.
void check_input(const std::string& file, const std::optional<std::string>& key);

/// Adds an option for each row of a table. `use` gets the row and the user's text.
template <class Target, class Use>
void add_settings(Command& command, std::span<const Setting<Target>> settings, const Use& use) {
  for (const Setting<Target>& setting : settings) {
    const std::string name = "--" + std::string(setting.name);
    if (setting.type.empty()) {
      command.flag(name, setting.help, [use, &setting] { use(setting, "true"); });
    } else {
      command.value(name, std::string(setting.type), setting.help,
                    [use, &setting](const std::string& text) { use(setting, text); });
    }
  }
}

/// The options of decrypt and serve, which take several keys.
template <class Use>
void add_key_options(Command& command, const Use& use) {
  add_settings(command, ecies::key_settings(), use);
  for (const auto& setting : ecies::key_settings()) {
    if (ecies::KeyOptions::repeats(setting)) command.repeat("--" + std::string(setting.name));
  }
}

}  // namespace modlane::cli
