// Small files that may hold secrets, in modlane::curves. They are read and written with no buffer
// in between, and no Error repeats their contents, or a secret that was given in place of a name.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "modlane/status.hpp"
#include "modlane/wiped.hpp"

namespace modlane {

/// Whether this could be a key or a token, and not the name that it was given as. It errs towards
/// yes.
bool looks_like_secret(std::string_view name);
/// For a message: the path in quotes, unless it looks like a secret.
std::string shown_file(const std::filesystem::path& path);

/// A file or a pipe. Throws Error if it cannot be read or is longer than `most_bytes`.
WipedText read_secret_file(const std::filesystem::path& path, std::size_t most_bytes);
/// With mode 0600, and synced to the disk. False if the path exists, even as a dangling link.
/// Throws Error, and leaves nothing behind, if the write fails.
[[nodiscard]] bool create_secret_file(const std::filesystem::path& path, std::string_view text);

/// Drops UTF-8's byte order mark, and throws Error for UTF-16's.
std::string_view without_byte_order_mark(std::string_view text);
/// Without quotes, comments, separators and blank lines; empty unless exactly one word is left.
std::string_view only_word(std::string_view text);

/// Runs `parse` on the file's text, and names the file in its errors.
template <class Parse>
auto parse_secret_file(const std::filesystem::path& path, std::size_t most_bytes,
                       const Parse& parse) {
  const WipedText text = read_secret_file(path, most_bytes);
  try {
    return parse(without_byte_order_mark(text));
  } catch (const Error& error) {
    throw Error(shown_file(path) + ": " + error.what());
  }
}

/// Returns errno, or 0.
[[nodiscard]] int write_all(int descriptor, std::string_view text);
/// So that a new name outlasts a power cut. Some file systems cannot, which is no error.
void sync_folder_of(const std::filesystem::path& path);

}  // namespace modlane
