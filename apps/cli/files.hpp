// What the files that a long run keeps have in common.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "modlane/files.hpp"

namespace modlane::cli {

/// SHA-256 in hex.
std::string digest(std::string_view text);

/// Throws std::system_error: "cannot VERB the checkpoint NAME".
[[noreturn]] void checkpoint_failed(int cause, const char* verb, const std::string& name);

bool is_open_as(const std::filesystem::path& path, int descriptor);
/// False if another holds the lock. A file system without locks keeps no one out.
bool lock(int descriptor);

}  // namespace modlane::cli
