#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace modlane::cli {

/// Gives the name to a new file that holds the text, once that is on the disk. `prepare` first gets
/// its descriptor. Returns errno, and then the old file is as it was; or 0.
int replace_file(const std::filesystem::path& path, std::string_view text,
                 const std::function<void(int)>& prepare);

}  // namespace modlane::cli
