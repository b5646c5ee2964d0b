#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/integer.hpp"

namespace modlane {

namespace curves {
class CurveContext;
}

/// y^2 = x^3 + a x + b modulo a prime p > 3. The point (x, y) generates a subgroup whose order is
/// an odd prime, and the curve has order * cofactor points.
struct Weierstrass {
  Integer p, a, b;
  Integer x, y;
  Integer order;
  Integer cofactor;
  bool operator==(const Weierstrass&) const = default;
};

/// A checked elliptic curve. It never changes, so copies are cheap and threads may share one.
class Curve {
 public:
  /// One of names(), or a usual alias such as "P-256" or "prime256v1", in any case. Throws Error
  /// otherwise.
  explicit Curve(std::string_view name);
  /// Throws Error, with the cause, unless the numbers are what they claim to be. Whether such a
  /// curve is secure is not judged.
  explicit Curve(const Weierstrass& parameters);

  static std::vector<std::string> names();
  /// The usual names, for a message.
  static std::string choices();

  /// Whether they have the same points and generator, whatever their names.
  bool operator==(const Curve& other) const;

  /// Empty for a curve that was given by its numbers.
  [[nodiscard]] const std::string& name() const;
  /// False for x25519, x448, ed25519 and ristretto255, whose points have one form.
  [[nodiscard]] bool weierstrass() const;
  /// True for x25519 and x448, whose scalars and points are the byte strings of RFC 7748.
  [[nodiscard]] bool montgomery() const;
  /// With a and b in [0, p). Throws Error unless weierstrass().
  [[nodiscard]] const Weierstrass& parameters() const;
  /// That of the generator. Throws Error for x25519 and x448.
  [[nodiscard]] const Integer& order() const;
  /// The bytes of a coordinate, and of a scalar, at full width.
  [[nodiscard]] std::size_t field_bytes() const;
  [[nodiscard]] std::size_t scalar_bytes() const;

 private:
  friend class curves::CurveContext;
  std::shared_ptr<const curves::CurveContext> context_;
};

}  // namespace modlane
