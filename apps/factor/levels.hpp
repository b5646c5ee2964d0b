// The rising bounds of the search: each level aims at factors two digits longer than the last.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "modlane/ecm.hpp"
#include "modlane/factor.hpp"

namespace modlane::factoring {

inline constexpr ecm::Family family = ecm::Family::edwards;

struct Level {
  unsigned digits = 0;
  ecm::Bounds bounds;
  double cost = 0;           ///< Of a curve, in products.
  std::uint64_t curves = 0;  ///< After these the search moves up, or ends.
};

class Levels {
 public:
  /// As Effort::digits.
  explicit Levels(unsigned effort) : effort_(effort) {}

  const Level& operator[](unsigned level);
  /// Moves a cofactor to the level of its next curves. False if it has had all the effort.
  bool settle(Factorizer::Cofactor& cofactor);

 private:
  unsigned effort_;
  std::map<unsigned, Level> known_;
};

}  // namespace modlane::factoring
