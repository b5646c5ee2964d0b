#include "modlane/support/encoding.hpp"

#include <algorithm>
#include <cctype>

#include "modlane/hex.hpp"
#include "modlane/support/base64.hpp"

namespace modlane {
namespace {

bool read_either_base64(std::string_view text, WipedBytes& bytes) {
  if (read_base64(text, bytes)) return true;
  WipedText standard;
  standard.reserve(text.size() + 32);  // Only text on the heap is wiped.
  standard = text;
  if (text.find_first_of("+/") == std::string_view::npos) {
    std::ranges::replace(standard, '-', '+');
    std::ranges::replace(standard, '_', '/');
  }
  if (!text.ends_with('=')) standard.append((4 - text.size() % 4) % 4, '=');
  return read_base64(standard, bytes);
}

}  // namespace

bool looks_like_hex(std::string_view text) {
  const std::string_view digits = without_hex_prefix(text);
  return digits.size() >= telling_digits &&
         std::ranges::all_of(digits, [](unsigned char c) { return std::isxdigit(c) != 0; }) &&
         2 * std::ranges::count(digits, 'A') < std::ssize(digits);
}

bool read_encoded(std::string_view text, Encoding encoding, WipedBytes& bytes) {
  if (encoding != Encoding::hex) return read_either_base64(text, bytes);
  const std::string_view digits = without_hex_prefix(text);
  const std::size_t start = bytes.size();
  bytes.resize(start + digits.size() / 2);
  if (read_hex(digits, std::span(bytes).subspan(start))) return true;
  bytes.resize(start);
  return false;
}

void append_encoded(std::span<const std::uint8_t> bytes, Encoding encoding, WipedText& text) {
  const std::size_t start = text.size();
  if (encoding == Encoding::hex) {
    text.resize(start + 2 * bytes.size());
    return write_hex_digits(bytes, text.data() + start);
  }
  append_base64(bytes, text);
  if (encoding == Encoding::base64) return;
  text.resize(start + (4 * bytes.size() + 2) / 3);
  const std::span<char> added = std::span(text).subspan(start);
  std::ranges::replace(added, '+', '-');
  std::ranges::replace(added, '/', '_');
}

}  // namespace modlane
