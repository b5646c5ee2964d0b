// The group of a short Weierstrass curve, in the coordinates of jacobian.hpp. weierstrass.cpp has
// its multiples, and sec1.cpp its encodings.
#pragma once

#include "apps/curves/group.hpp"

namespace modlane::curves {

class WeierstrassGroup final : public Group {
 public:
  using Group::Group;

  [[nodiscard]] std::array<Integer, 3> identity() const override { return {1, 1, 0}; }
  [[nodiscard]] std::array<Integer, 3> generator() const override;
  [[nodiscard]] Mask is_identity(const Triple& p) const override { return p[2] == 0; }
  [[nodiscard]] Triple negation(const Triple& p) const override { return {p[0], -p[1], p[2]}; }
  [[nodiscard]] Triple sum(const Triple& p, const Triple& q) const override;
  [[nodiscard]] Triple multiple(const Triple& p, const std::vector<Scalar>& k) const override;
  [[nodiscard]] Triple base_multiple(const Scalar& k, BaseMethod method) const override;
  [[nodiscard]] CurveStatus read_key(Bytes key, std::span<Limb> scalar) const override;
  [[nodiscard]] PointColumns read(const Chunk& chunk, const ByteStrings& encoded,
                                  Identity identity) const override;
  void write(const Chunk& chunk, const std::vector<Operand>& points, PointForm form,
             Identity identity) const override;
};

// The first byte of a point in SEC 1.
enum Prefix : std::uint8_t { infinity = 0, even_y = 2, odd_y = 3, both_coordinates = 4 };

// Computes x and y, with shared inversions. Both fail at infinity.
Results to_affine(const Chunk& chunk, const std::vector<Operand>& points);

}  // namespace modlane::curves
