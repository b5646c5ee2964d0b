// What reading and writing numbers share: character classes, and eight characters in one word.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "modlane/integer.hpp"

namespace modlane::host::text {

static_assert(GMP_NUMB_BITS == 64);
static_assert(std::endian::native == std::endian::little, "the first character is the low byte");

using Wide = unsigned __int128;

/// The largest power of ten in a limb. Its top bit is set.
inline constexpr Limb chunk_base = 10'000'000'000'000'000'000U;
inline constexpr std::size_t chunk_digits = 19;

constexpr std::uint64_t each_byte(std::uint8_t byte) { return 0x0101010101010101U * byte; }

inline std::uint64_t load_eight(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

inline void store_eight(std::uint64_t word, char* text) { std::memcpy(text, &word, sizeof word); }

// Unlike <cctype>, these do not depend on the locale.
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'f'); }

}  // namespace modlane::host::text
