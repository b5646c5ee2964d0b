#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>

#include "modlane/curve.hpp"
#include "modlane/curve_items.hpp"

namespace modlane {

inline constexpr std::size_t max_key_file_bytes = 65536;

/// Uniform secret scalars at full width, from OpenSSL's generator.
CurveResults random_scalars(const Curve& curve, std::size_t count);

/// A scalar in range, with its curve. Copies share the scalar, which is wiped when the last one
/// goes. No message of an Error shows any part of a key.
class PrivateKey {
 public:
  /// Throws Error if the scalar is not one of the curve's.
  PrivateKey(Curve curve, Bytes scalar);

  static PrivateKey generate(const Curve& curve);
  /// Any form that key_files.hpp lists, and of a Tink keyset the primary key; or the scalar in hex,
  /// which needs `curve`. Throws Error with the cause, also if the key is for another curve than
  /// `curve`.
  static PrivateKey parse(Bytes contents, const std::optional<Curve>& curve = {});
  /// The same from a file or a pipe.
  static PrivateKey read(const std::filesystem::path& path, const std::optional<Curve>& curve = {});

  /// Writes PKCS #8 PEM, for a named curve, to a new file that only its owner can read. Throws
  /// Error, and leaves nothing behind, if the path exists or the write fails.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] const Curve& curve() const { return curve_; }
  /// At full width.
  [[nodiscard]] Bytes scalar() const& { return scalar_[0]; }
  void scalar() && = delete;

 private:
  Curve curve_;
  CurveResults scalar_;
};

}  // namespace modlane
