#include "ecies/small_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "cells.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {

constexpr std::size_t max_small_file_bytes = std::size_t{1} << 20;

std::string shown_file(const std::string& path) {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  bool secret = (name.size() >= 32 && name.find_first_of(".-_") == std::string_view::npos) ||
                path.ends_with('=');
  // Base64 has slashes of its own. These follow the short and long lengths of PKCS #8 and SEC 1.
  for (const char* mark : {"PRIVATE KEY", "CAQAw", "AgEAM", "CAQEE", "AgEBB"}) {
    secret = secret || path.find(mark) != std::string::npos;
  }
  return secret ? "a file whose name looks like a secret" : "'" + printable(path, 200) + "'";
}

WipedText read_small_file(const std::string& path) {
  WipedText text(max_small_file_bytes + 1, '\0');
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  // A buffer would keep a copy.
  if (file && std::setvbuf(file.get(), nullptr, _IONBF, 0) == 0) {
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(fmt::format("cannot read {}: {}", shown_file(path), cause));
  }
  if (text.size() > max_small_file_bytes) throw Error(shown_file(path) + " is longer than 1 MiB");
  return text;
}

std::string_view only_word(std::string_view text) {
  Row row(1);
  std::string_view word;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    row.split(line);
    if (row.blank()) continue;
    if (row.count() != 1 || !row.fault().empty() || !word.empty()) return {};
    word = row.cells().front();
  }
  return word;
}

}  // namespace modlane::cli
