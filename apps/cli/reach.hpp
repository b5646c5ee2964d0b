// What the commands must know of a back end before they give it work.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "modlane/spu.hpp"

namespace modlane::cli {

inline bool is_simulated(std::string_view backend) { return backend == "spu"; }

/// The cause if n is too long to be a modulus with these options; otherwise empty.
inline std::string why_too_long(const Options& options, const Integer& n) {
  const std::size_t bits = mpz_sizeinbase(n.get_mpz_t(), 2);
  if (bits > max_modulus_bits) return "too large: more than 8,192 bits";
  if (bits <= max_spu_modulus_bits || !is_simulated(options.backend)) return {};
  return fmt::format("too large: back end spu takes at most {} bits", max_spu_modulus_bits);
}

}  // namespace modlane::cli
