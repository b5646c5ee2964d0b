// Lines as columns of byte strings in hex. No cause of a failure repeats a cell.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "header.hpp"
#include "lines.hpp"
#include "modlane/curve_items.hpp"

namespace modlane::cli {

struct HexColumn {
  std::string name;
  bool is_number = false;  ///< It may have an odd number of digits.
};

/// Holds one block of items at a time.
class HexTable {
 public:
  explicit HexTable(std::vector<HexColumn> columns);

  /// Takes the next lines, and drops those that are no items. Throws for a header that does not
  /// fit.
  void load(Block& block);
  [[nodiscard]] bool past_header() const { return header_.past(); }

  /// Of the items that were read, in the constructor's order.
  [[nodiscard]] std::vector<ByteStrings> columns() const { return {views_.begin(), views_.end()}; }
  /// Per item; empty where it was read.
  [[nodiscard]] const std::vector<std::string>& failures() const { return failures_; }
  /// The cells may be secret.
  void wipe();

 private:
  std::string read_item();

  std::vector<HexColumn> columns_;
  Header header_;
  Row row_;
  std::vector<std::uint8_t> bytes_;
  std::size_t used_ = 0;
  std::vector<std::vector<Bytes>> views_;
  std::vector<std::string> failures_;
};

}  // namespace modlane::cli
