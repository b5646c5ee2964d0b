#include "output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "modlane/text.hpp"

namespace modlane::cli {

void write_out(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void write_err(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string in_quotes(std::string_view path) { return "'" + printable(path, 200) + "'"; }

}  // namespace modlane::cli
