// Points of an elliptic curve as a group. Link modlane::curves.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "modlane/curves.hpp"

namespace modlane {

namespace curves {
struct ResidentPoints;
}

/// Points of a curve's group of prime order, which stay in a back end's own representation between
/// calls. They never change, so copies are cheap and threads may share them.
///
/// Every operation is right for every point, the identity too, and its time depends on no point or
/// scalar. Only reading and writing encodings shows which are malformed or the identity. A batch of
/// one point is shared by all items of the other operand. An item that has failed stays failed.
class Points {
 public:
  /// Takes what decode_points takes, and the identity, which in SEC 1 is one zero byte. Any other
  /// string fails its item. Throws Error for x25519 and x448, whose u does not determine a point.
  Points(const Engine& engine, const Curve& curve, const ByteStrings& encoded);

  /// One point, whose multiples come from shared tables.
  static Points generator(const Engine& engine, const Curve& curve);
  /// The points of modlane::hash_to_curve.
  static Points hash_to_curve(const Engine& engine, std::string_view suite, Bytes dst,
                              const ByteStrings& messages);
  /// RFC 9496's element of ristretto255 for each string of 64 bytes.
  static Points from_uniform_bytes(const Engine& engine, const ByteStrings& strings);

  [[nodiscard]] const Curve& curve() const;
  [[nodiscard]] std::size_t size() const;
  /// True when no item failed.
  [[nodiscard]] bool ok() const;
  [[nodiscard]] CurveStatus status(std::size_t item) const;

  /// The identity has no x, so with PointForm::x it fails its item on a Weierstrass curve.
  [[nodiscard]] CurveResults encode(PointForm form = PointForm::uncompressed) const;
  /// For each item; false if it has failed. Points are equal if their difference is the identity.
  [[nodiscard]] std::vector<bool> is_identity() const;
  /// These items, in this order. Positions are public.
  [[nodiscard]] Points gather(std::span<const std::size_t> items) const;
  /// One point, which is the identity for no items. It fails if any item has failed.
  [[nodiscard]] Points sum() const;

  // These throw Error if the curves or the lengths differ.
  Points operator+(const Points& other) const;
  Points operator-(const Points& other) const;
  Points operator-() const;
  /// Any integers, shared or per item. Give secret ones as limbs, whose length is their width.
  Points operator*(const Operand& scalars) const;
  friend Points operator*(const Operand& scalars, const Points& points) { return points * scalars; }

 private:
  explicit Points(curves::ResidentPoints resident);

  std::shared_ptr<const curves::ResidentPoints> resident_;
};

}  // namespace modlane
