// A table's items as byte strings, which may be secret.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/stream.hpp"
#include "modlane/curve_items.hpp"
#include "modlane/wiped.hpp"

namespace modlane::cli {

/// One block of items. Its memory is wiped when it goes.
class ByteColumns {
 public:
  /// Appends the bytes of a column's cell. Gives the fault of a cell that it cannot read.
  using Decode = std::function<std::string_view(TableReader&, std::size_t column, WipedBytes&)>;
  /// Gives the failure of an item whose cells have these lengths, if it has one.
  using Check = std::function<std::string_view(std::span<const std::size_t> sizes)>;

  ByteColumns(Parts& parts, const Decode& decode, const Check& check = {});

  /// The cells of the items that were read, in the layout's order.
  [[nodiscard]] std::vector<ByteStrings> columns() const { return {views_.begin(), views_.end()}; }
  /// Prints the failures, and between them calls `print` with the index and line of each item that
  /// was read. Each part has a copy of `print`, and the parts run side by side.
  void print(Parts& parts,
             const std::function<void(std::size_t, std::uint64_t, Printer&)>& print) const;

 private:
  struct Part {
    WipedBytes bytes;
    std::vector<std::size_t> sizes;  // Of the cells, item by item.
    std::vector<std::uint64_t> lines;
    std::vector<std::string> failures;
    std::size_t columns = 0;
    std::size_t first = 0;  // The index of its first item that was read.
  };

  static Part read(TableReader& table, const Decode& decode, const Check& check);

  std::vector<Part> parts_;
  std::vector<std::vector<Bytes>> views_;
};

}  // namespace modlane::cli
