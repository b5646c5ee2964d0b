// One line as cells: separators, quotes and comments.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace modlane::cli {

/// Keeps its storage from one line to the next.
class Row {
 public:
  /// Stores at most `limit` cells, and counts the rest.
  explicit Row(std::size_t limit) : limit_(limit) {}

  void split(std::string_view line);

  /// Without quotes. Empty cells are not among them.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// Why the line cannot be split; empty if it can.
  [[nodiscard]] std::string_view fault() const { return fault_; }
  /// Nothing but separators, empty cells and a comment.
  [[nodiscard]] bool blank() const { return count_ == 0 && fault_.empty(); }
  /// Whether two cells might be groups of digits of one number, as in 1,234 or 1 234.
  [[nodiscard]] bool maybe_grouped() const;
  /// Whether more than one kind of separator stands between the cells.
  [[nodiscard]] bool mixed_separators() const;

 private:
  [[nodiscard]] std::string_view gap_before(std::size_t cell) const;

  std::size_t limit_;
  std::vector<std::string_view> cells_;
  std::size_t count_ = 0;
  std::string_view fault_;
};

}  // namespace modlane::cli
