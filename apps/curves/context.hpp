// A curve's parameters and its recorded formulas, which all copies of a Curve share.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "apps/curves/endomorphism.hpp"
#include "modlane/curve.hpp"
#include "modlane/formula.hpp"

namespace modlane::curves {

template <class T>
constexpr T divide_up(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

// v^2 = u^3 + (4 a24 + 2) u^2 + u, as RFC 7748 uses it.
struct Montgomery {
  unsigned a24;
  unsigned base;  // The generator's u.
  unsigned cofactor_bits;
};

enum class Model : std::uint8_t { weierstrass, montgomery, ed25519, ristretto255 };

class Group;

class CurveContext {
 public:
  CurveContext(std::string own_name, const Weierstrass& parameters);
  CurveContext(std::string own_name, const Integer& prime, Montgomery shape);
  CurveContext(std::string own_name, Model on_edwards25519);

  static const CurveContext& of(const Curve& curve) { return *curve.context_; }

  // Returns the formula that `record` gives for this curve. It is recorded on first use.
  const Formula& formula(Formula (*record)(const CurveContext&)) const;

  // Throws Error for x25519 and x448.
  const Group& group() const;

  std::string name;
  Model model;
  Weierstrass curve;  // Other models have only p, and on edwards25519 the order.
  std::optional<Montgomery> montgomery;
  std::optional<Endomorphism> endomorphism;
  unsigned field_bits;
  unsigned scalar_bits;
  std::size_t field_bytes = (field_bits + 7) / 8;
  std::size_t scalar_bytes = (scalar_bits + 7) / 8;
  std::vector<std::uint8_t> algorithm;  // What names the curve in an SPKI; empty if it has no name.

 private:
  std::shared_ptr<const Group> group_;
  mutable std::mutex mutex_;
  mutable std::map<Formula (*)(const CurveContext&), Formula> formulas_;
};

// OpenSSL's number for a named curve.
int openssl_id(const Curve& curve);

}  // namespace modlane::curves
