// What a checkpoint of `factor` holds, as lines of text:
//
//   the number of parts
//   each output line since the last part, for the numbers that are finished
//   "open", n, seconds, and three counted lists, for each number that is not: primes and composites
//   as base and exponent, and cofactors as base, exponent, level, curves and sigma
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "modlane/factor.hpp"

namespace modlane::cli {

struct SavedFactoring {
  std::size_t parts = 0;
  std::string lines;  ///< Each with its end.
  std::vector<Factorizer::Partial> open;
};

std::string encode(const SavedFactoring& saved);
/// None if the text is damaged.
std::optional<SavedFactoring> decode_factoring(const std::string& text);

}  // namespace modlane::cli
