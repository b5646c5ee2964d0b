// The single operations, recorded once for all calls.
#pragma once

#include "host/program/scale.hpp"
#include "modlane/formula.hpp"

namespace modlane::host {

struct BasicFormulas {
  Formula add{[](const Residue& a, const Residue& b) { return a + b; }};
  Formula sub{[](const Residue& a, const Residue& b) { return a - b; }};
  Formula mul{[](const Residue& a, const Residue& b) { return a * b; }};
  Formula neg{[](const Residue& a) { return -a; }};
  Formula sqr{[](const Residue& a) { return a * a; }};
  Formula inv{[](const Residue& a) { return modlane::inv(a); }};
  Formula one{[] { return Residue(1); }};
  Formula identity{[](const Residue& a) { return a; }};
  // Its plain result enters another formula through unscale(), with no conversion in each lane.
  Formula scaled{[](const Residue& a) { return scale(a); }};
};

inline const BasicFormulas& basic() {
  static const BasicFormulas formulas;
  return formulas;
}

}  // namespace modlane::host
