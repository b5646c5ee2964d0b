#include "host/text/refusal.hpp"

#include <algorithm>
#include <array>

#include "host/text/digits.hpp"
#include "modlane/text.hpp"

namespace modlane::host::text {
namespace {

struct Lookalike {
  std::string_view bytes;
  std::string_view name;
};

// Characters that word processors and spreadsheets put in numbers, and that are hard to see.
constexpr std::array<Lookalike, 10> lookalikes{{
    {"\u2212", "Unicode minus sign (write -)"},
    {"\u2013", "Unicode dash (write -)"},
    {"\u00a0", "no-break space (digit grouping?)"},
    {"\u202f", "no-break space (digit grouping?)"},
    {"\u2009", "thin space (digit grouping?)"},
    {"\u2019", "curly quote (digit grouping?)"},
    {"\u201c", "curly quote (write \")"},
    {"\u200b", "zero-width space"},
    {"\ufeff", "byte order mark"},
    {{"\0", 1}, "NUL byte (UTF-16 or binary data?)"},
}};

bool only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_scientific(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  return e != std::string_view::npos && only(text.substr(0, e), "0123456789.,") &&
         only(text.substr(e + 1), "0123456789+-");
}

}  // namespace

std::string name_character(std::string_view text) {
  for (const Lookalike& each : lookalikes) {
    if (text.starts_with(each.bytes)) return std::string(each.name);
  }
  const bool ascii = static_cast<unsigned char>(text.front()) < 0x80;
  return (ascii ? "character '" : "non-ASCII byte '") + printable(text.substr(0, 1)) + "'";
}

std::string why_not_name(std::string_view name) {
  return std::ranges::all_of(name, is_hex_digit) ? "not a decimal number: hex without 0x?"
                                                 : "unknown name '" + printable(name, 16) + "'";
}

std::string why_not_digits(std::string_view digits, bool hex) {
  if (digits.empty()) return hex ? "no digits after 0x" : "no digits";
  const auto* const bad = std::ranges::find_if_not(digits, hex ? is_hex_digit : is_digit);
  const std::string_view rest(bad, digits.end());
  if (!hex) {
    const bool bare_hex = std::ranges::all_of(digits, is_hex_digit);
    if (is_scientific(digits)) {
      return bare_hex ? "scientific notation, or hex without 0x"
                      : "scientific notation: digits were lost; write the integer in full";
    }
    if (bare_hex) return "not a decimal number: hex without 0x?";
  }
  if (bad != digits.begin() && rest.size() > 1 && is_hex_digit(rest[1])) {
    if (*bad == '.' || *bad == ',') return "digit grouping or a fraction; write digits only";
    if (*bad == ' ' || *bad == '_' || *bad == '\'') return "digit grouping; write digits only";
  }
  return "not a number: unexpected " + name_character(rest);
}

}  // namespace modlane::host::text
