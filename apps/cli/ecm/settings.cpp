#include "ecm/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

using ecm::Family;

// GMP-ECM 7 rounds this up to suit its polynomials: by 20% on average, and by less than 56% but
// for small bounds.
double gmp_ecm_b2(std::uint64_t b1) { return std::pow(b1 * 11.0 / 6, 1.43); }

std::uint64_t capped(double b2) {
  return static_cast<std::uint64_t>(std::min<double>(b2, ecm::max_b2));
}

// With its Brent-Suyama extension, its tables need about a tenth fewer curves than this model does.
constexpr double gmp_ecm_bonus = 1.08;

}  // namespace

std::uint64_t read_bound(std::string_view text, std::uint64_t limit) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || !(value >= 0)) {
    throw Error(fmt::format("'{}' is not a number such as 11000 or 11e3", printable(text)));
  }
  if (error != std::errc() || value > static_cast<double>(limit)) {
    throw Error(fmt::format("'{}' is above the limit of {}", printable(text), limit));
  }
  if (value != std::floor(value)) {
    throw Error(fmt::format("'{}' is not a whole number", printable(text)));
  }
  return static_cast<std::uint64_t>(value);
}

Family read_param(std::string_view text) {
  if (text == "0") return Family::param0;
  if (text == "1") return Family::param1;
  if (text == "3") return Family::param3;
  throw Error(fmt::format("param {} is not supported; use 0, 1 or 3", printable(text)));
}

unsigned param_of(Family family) {
  if (family == Family::param3) return 3;
  return family == Family::param1 ? 1 : 0;
}

bool valid_sigma(Family family, const Integer& sigma) {
  if (family != Family::param0) return sigma > 0 && sigma <= UINT32_MAX;
  const Integer size = abs(sigma);
  return size > 5 || size == 2 || size == 4;
}

Aim::Aim(const EcmSettings& settings, Family curves, std::uint64_t done)
    : family(curves),
      b1_done(done),
      bounds{std::max(settings.b1, done), settings.b2.value_or(0), settings.b2_min},
      digits(ecm::target_digits(family, bounds.b1)) {
  const std::uint64_t b1 = bounds.b1;
  if (!settings.b2) {
    bounds.b2 = ecm::best_b2(family, b1, digits);
    const double nominal = gmp_ecm_b2(b1);
    const std::uint64_t at_least_its =
        capped(1.56 * nominal + std::min(3.2 * nominal + 12, 35000.0));
    if (settings.named_curves()) bounds.b2 = std::max(bounds.b2, at_least_its);
  }
  digits = std::round(digits);
  const double chance = ecm::success_chance(family, bounds, digits);
  const double its =
      ecm::success_chance(Family::param1, {b1, capped(gmp_ecm_b2(b1) * 1.2)}, digits);
  expected = 1 / chance;
  gmp_ecm_curves = chance / std::min(1.0, its * gmp_ecm_bonus);
}

}  // namespace modlane::cli
