// Users' files that may hold secrets. No error repeats any of their contents.
#pragma once

#include <string>

#include "base64.hpp"
#include "modlane/status.hpp"

namespace modlane::cli {

/// For a message, unless it looks like a secret that was given in place of a file's name.
std::string shown_file(const std::string& path);
/// A file or a pipe of at most 1 MiB.
WipedText read_small_file(const std::string& path);

/// Without quotes, comments and blank lines; empty unless exactly one word is left.
std::string_view only_word(std::string_view text);

/// Runs `parse` on the file's text, and names the file in its errors.
template <class Parse>
auto parse_file(const std::string& path, const Parse& parse) {
  const WipedText contents = read_small_file(path);
  std::string_view text = contents;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  try {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      throw Error("it is UTF-16; save it as UTF-8 or ASCII");
    }
    return parse(text);
  } catch (const Error& error) {
    throw Error(shown_file(path) + ": " + error.what());
  }
}

}  // namespace modlane::cli
