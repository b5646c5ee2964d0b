// The numbers that an engine can test or factor.
#pragma once

#include <fmt/format.h>

#include <string>

#include "modlane/engine.hpp"

namespace modlane::cli {

class Reach {
 public:
  explicit Reach(const Engine& engine)
      : backend_(engine.forced_backend().value_or(BackendInfo())) {}

  /// The cause if n is too long to be a modulus; otherwise empty.
  [[nodiscard]] std::string why_too_long(const Integer& n) const {
    const std::size_t bits = bit_length(n);
    if (bits <= backend_.most_modulus_bits) return {};
    if (bits > max_modulus_bits) return "too large: more than 8,192 bits";
    return fmt::format("too large: back end {} takes at most {} bits", backend_.name,
                       backend_.most_modulus_bits);
  }

 private:
  BackendInfo backend_;
};

}  // namespace modlane::cli
