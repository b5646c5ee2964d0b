// The steps of scalar multiplication in a curve's group, which signatures and Points share. Points
// go in and come out as X, Y and Z.
#pragma once

#include "apps/curves/group.hpp"

namespace modlane::curves {

// A key that is bad fails its item and is replaced by 1.
LimbColumn read_scalars(const Chunk& chunk, const ByteStrings& encoded);

// The one or two scalars of Group::multiple.
struct Recoded {
  // Appends views of them to a formula's operands. A column of one entry is shared.
  [[nodiscard]] std::vector<Operand> after(std::vector<Operand> operands) const;

  std::vector<Results> parts;
};

// It takes a point, and then a recoded scalar.
Formula times_point(const CurveContext& context);

// These take any integers.
Recoded recode_for_point(const Chunk& chunk, const Operand& k);
Results base_multiples(const Chunk& chunk, const Operand& k);
// a G + b P, for a public a.
Results combinations_vartime(const Chunk& chunk, const Operand& a, const Operand& b,
                             const PointColumns& points);

}  // namespace modlane::curves
