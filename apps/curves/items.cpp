#include <algorithm>
#include <string>

#include "apps/curves/chunk.hpp"

namespace modlane {

std::string_view describe(CurveStatus status) {
  switch (status) {
    case CurveStatus::ok:
      return "ok";
    case CurveStatus::bad_point_encoding:
      return "the point has the wrong length or first byte for this curve";
    case CurveStatus::point_at_infinity:
      return "the point is at infinity";
    case CurveStatus::coordinate_out_of_range:
      return "a coordinate is not below the prime";
    case CurveStatus::not_on_curve:
      return "the point is not on the curve";
    case CurveStatus::not_in_subgroup:
      return "the point is not in the subgroup";
    case CurveStatus::low_order:
      return "the point has low order: the result would be zero";
    case CurveStatus::bad_scalar_length:
      return "the scalar has the wrong length for this curve";
    case CurveStatus::scalar_out_of_range:
      return "the scalar is out of range: it must be from 1 to the order less 1";
    case CurveStatus::bad_digest_length:
      return "the digest does not have 20, 28, 32, 48 or 64 bytes";
    case CurveStatus::bad_signature_encoding:
      return "the signature is malformed";
    case CurveStatus::wrong_signature:
      return "the signature is wrong";
    case CurveStatus::no_signature:
      return "no nonce gives a signature on this curve";
    case CurveStatus::signature_is_raw:
      return "the signature looks like raw r and s, and is not DER";
    case CurveStatus::signature_is_der:
      return "the signature is DER, and not raw r and s";
    case CurveStatus::high_s:
      return "the signature's s is above half the order";
    case CurveStatus::bad_recovery_id:
      return "the signature does not end in a recovery id of 0 to 3, 27 or 28";
    case CurveStatus::no_public_key:
      return "no public key has this signature";
    case CurveStatus::small_order:
      return "the public key has small order";
    case CurveStatus::bad_uniform_length:
      return "the string does not have 64 bytes";
  }
  return "unknown status";
}

CurveResults::CurveResults(std::shared_ptr<const curves::ResultStorage> storage)
    : storage_(std::move(storage)) {}

std::size_t CurveResults::size() const { return storage_->status.size(); }

bool CurveResults::ok() const {
  return std::ranges::all_of(storage_->status,
                             [](CurveStatus each) { return each == CurveStatus::ok; });
}

CurveStatus CurveResults::status(std::size_t item) const {
  curves::require_item(item, size());
  return storage_->status[item];
}

Bytes CurveResults::operator[](std::size_t item) const& {
  if (status(item) != CurveStatus::ok) {
    throw Error("item " + std::to_string(item) + ": " + std::string(describe(status(item))));
  }
  return {storage_->start(item), storage_->sizes[item]};
}

ByteStrings::ByteStrings(Bytes packed, std::size_t width) : bytes_(packed), width_(width) {
  if (width == 0 || packed.size() % width != 0) {
    throw Error("packed strings' size must be a multiple of their width, which must not be 0");
  }
  count_ = packed.size() / width;
}

Bytes ByteStrings::operator[](std::size_t item) const {
  if (shared_) return bytes_;
  item += first_;
  if (views_ != nullptr) return views_[item];
  if (vectors_ != nullptr) return vectors_[item];
  if (results_ == nullptr) return bytes_.subspan(item * width_, width_);
  return results_->status(item) == CurveStatus::ok ? (*results_)[item] : Bytes();
}

ByteStrings ByteStrings::slice(std::size_t first, std::size_t count) const {
  if (shared_) return *this;
  if (first > count_ || count > count_ - first) throw Error("a slice passes the last item");
  ByteStrings part = *this;
  part.first_ += first;
  part.count_ = count;
  return part;
}

}  // namespace modlane
