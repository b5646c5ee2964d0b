// The spellings of a message as text, and how to tell them apart.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "modlane/wiped.hpp"

namespace modlane {

/// The two kinds of base64 never give one text two meanings, so a reader takes them as one.
enum class Encoding : std::uint8_t { base64, base64url, hex };
inline constexpr std::array<std::string_view, 3> encoding_names{"base64", "base64url", "hex"};

/// Shorter text cannot show its spelling, and is no real message.
inline constexpr std::size_t telling_digits = 32;

/// Every hex digit is also one of base64. This is true for 32 or more of them, which random bytes
/// in base64 give less than once in 2^49 times, unless half are the A that base64 has for zeros.
bool looks_like_hex(std::string_view text);

/// Appends what `text` stands for, or returns false. Hex may start with 0x. Base64 may have either
/// alphabet, and may lack its padding.
[[nodiscard]] bool read_encoded(std::string_view text, Encoding encoding, WipedBytes& bytes);
/// Only standard base64 gets padding.
void append_encoded(std::span<const std::uint8_t> bytes, Encoding encoding, WipedText& text);

}  // namespace modlane
