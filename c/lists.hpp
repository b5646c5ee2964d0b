// Byte strings of any sizes, on their way in and out. No byte is copied.
#pragma once

#include <memory>
#include <vector>

#include "boundary.hpp"
#include "modlane/curve_items.hpp"

struct modlane_output {
  std::shared_ptr<const void> owner;  // It wipes the bytes when it goes.
  std::vector<modlane_bytes> items;
};

namespace modlane::c {

/// The caller's list, with its pointers checked. It must outlive the ByteStrings that it gives.
class List {
 public:
  explicit List(const modlane_list& list);

  [[nodiscard]] ByteStrings per_item() const { return views_; }
  [[nodiscard]] ByteStrings shared_if_one() const {
    return views_.size() == 1 ? ByteStrings(views_[0]) : per_item();
  }

 private:
  std::vector<Bytes> views_;
};

/// Views the items of `results` for which `ok` holds.
template <class Items, class Ok>
std::unique_ptr<modlane_output> output_of(const std::shared_ptr<const Items>& results,
                                          const Ok& ok) {
  static constexpr std::uint8_t empty = 0;  // Only a failed item may be null.
  std::vector<modlane_bytes> items(results->size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (!ok(item)) continue;
    const Bytes bytes = (*results)[item];
    items[item] = {bytes.empty() ? &empty : bytes.data(), bytes.size()};
  }
  return std::make_unique<modlane_output>(modlane_output{results, std::move(items)});
}

}  // namespace modlane::c
