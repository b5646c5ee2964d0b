// The numbers that an engine can test or factor.
#pragma once

#include <fmt/format.h>

#include <string>

#include "modlane/engine.hpp"

namespace modlane::cli {

/// The cause if n is too long to be a modulus; otherwise empty.
inline std::string why_too_long(const Engine& engine, const Integer& n) {
  const std::size_t bits = bit_length(n);
  if (bits <= engine.most_modulus_bits()) return {};
  if (bits > max_modulus_bits) return "too large: more than 8,192 bits";
  return fmt::format("too large: back end {} takes at most {} bits", engine.options().backend,
                     engine.most_modulus_bits());
}

}  // namespace modlane::cli
