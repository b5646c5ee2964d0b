#include "apps/factor/levels.hpp"

#include <algorithm>
#include <cmath>

namespace modlane::factoring {
namespace {

// Saved levels mean these, so a change needs a new version of the checkpoint.
constexpr unsigned first_digits = 10;
constexpr unsigned digits_per_level = 2;
constexpr unsigned last_digits = max_effort_digits;

/// Three times the expected curves miss with a chance of e^-3, which is below 1 in 20.
constexpr double thoroughness = 3;

/// The first that aims at factors of this length.
unsigned level_for(unsigned digits) {
  return (std::clamp(digits, first_digits, last_digits) - first_digits + digits_per_level - 1) /
         digits_per_level;
}

}  // namespace

const Level& Levels::operator[](unsigned level) {
  const auto [entry, is_new] = known_.try_emplace(level);
  Level& each = entry->second;
  if (is_new) {
    each.digits = first_digits + digits_per_level * level;
    each.bounds = ecm::best_bounds(family, each.digits);
    each.cost = ecm::cost(family, each.bounds);
    const bool last = effort_ != 0 && level == level_for(effort_);
    // An estimate is for the middle of the primes of that length, and the promise is for them all.
    const double digits = last ? std::clamp(effort_, first_digits, last_digits) + 0.5 : each.digits;
    each.curves = static_cast<std::uint64_t>(
        std::ceil((last ? thoroughness : 1) / ecm::success_chance(family, each.bounds, digits)));
  }
  return each;
}

bool Levels::settle(Factorizer::Cofactor& cofactor) {
  // The least factor is below the square root, so larger bounds would only cost more.
  const auto digits = static_cast<unsigned>(mpz_sizeinbase(cofactor.power.base.get_mpz_t(), 10));
  const unsigned top = level_for(digits / 2);
  cofactor.level = std::min(cofactor.level, top);
  if (cofactor.curves < (*this)[cofactor.level].curves) return true;
  if (effort_ != 0 && digits / 2 > effort_ && cofactor.level >= level_for(effort_)) return false;
  if (cofactor.level < top) {
    ++cofactor.level;
    cofactor.curves = 0;
  }
  return true;
}

}  // namespace modlane::factoring
