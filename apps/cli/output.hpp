#pragma once

#include <string>
#include <string_view>

namespace modlane::cli {

/// Writes to standard output at once, and throws if that fails.
void write_out(std::string_view text);
/// A failure is ignored: there is nowhere to report it.
void write_err(std::string_view text);

/// A path, for a message.
std::string in_quotes(std::string_view path);

}  // namespace modlane::cli
