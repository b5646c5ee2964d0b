// What the operations on curves take and give: a byte string per item.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace modlane {

namespace curves {
struct ResultStorage;
}

using Bytes = std::span<const std::uint8_t>;

enum class CurveStatus : std::uint8_t {
  ok,
  bad_point_encoding,
  point_at_infinity,
  coordinate_out_of_range,
  not_on_curve,
  not_in_subgroup,
  low_order,  ///< X25519 or X448 would give all zeros.
  bad_scalar_length,
  scalar_out_of_range,
  bad_digest_length,
  bad_signature_encoding,
  wrong_signature,
  no_signature,      ///< Every nonce gives r = 0 or s = 0, as only a toy curve can.
  signature_is_raw,  ///< But DER was asked for.
  signature_is_der,  ///< But raw r and s were asked for.
  high_s,
  bad_recovery_id,
  no_public_key,
  small_order,  ///< Of an Ed25519 key.
  bad_uniform_length,
};

/// The cause in a few lower-case words, such as "the point is not on the curve".
std::string_view describe(CurveStatus status);

/// What a call computed, in input order. Copies share their storage, which is wiped when the last
/// one goes.
class CurveResults {
 public:
  [[nodiscard]] std::size_t size() const;
  /// True when no item failed.
  [[nodiscard]] bool ok() const;
  [[nodiscard]] CurveStatus status(std::size_t item) const;
  /// Throws Error, naming the item and the cause, if it failed.
  [[nodiscard]] Bytes operator[](std::size_t item) const&;
  void operator[](std::size_t item) && = delete;  // It would outlive its storage.

 private:
  friend struct curves::ResultStorage;
  explicit CurveResults(std::shared_ptr<const curves::ResultStorage> storage);

  std::shared_ptr<const curves::ResultStorage> storage_;
};

/// One argument of a call: a byte string that all items share, or one per item. Like std::span it
/// views the caller's data.
class ByteStrings {
 public:
  // Shared by all items.
  ByteStrings(Bytes one) : bytes_(one), shared_(true) {}
  ByteStrings(const std::vector<std::uint8_t>& one) : ByteStrings(Bytes(one)) {}

  // One per item. A failed item of CurveResults is an empty string, and so fails again.
  ByteStrings(std::span<const Bytes> each) : views_(each.data()), count_(each.size()) {}
  ByteStrings(const std::vector<Bytes>& each) : ByteStrings(std::span(each)) {}
  ByteStrings(const std::vector<std::vector<std::uint8_t>>& each)
      : vectors_(each.data()), count_(each.size()) {}
  ByteStrings(const CurveResults& each) : results_(&each), count_(each.size()) {}
  /// `width` bytes each, back to back. Throws Error unless that divides the size.
  ByteStrings(Bytes packed, std::size_t width);

  [[nodiscard]] bool shared() const { return shared_; }
  /// 1 if shared.
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] Bytes operator[](std::size_t item) const;
  /// The `count` items from `first`; a shared string stays as it is.
  [[nodiscard]] ByteStrings slice(std::size_t first, std::size_t count) const;

 private:
  Bytes bytes_;
  std::size_t width_ = 0;
  const Bytes* views_ = nullptr;
  const std::vector<std::uint8_t>* vectors_ = nullptr;
  const CurveResults* results_ = nullptr;
  std::size_t first_ = 0;
  std::size_t count_ = 1;
  bool shared_ = false;
};

}  // namespace modlane
