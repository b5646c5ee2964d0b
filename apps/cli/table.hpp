// Lines as columns of integers: the header, and each item's numbers or the cause of its failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cells.hpp"
#include "lines.hpp"
#include "modlane/integer.hpp"

namespace modlane::cli {

/// Fewer items than this are not worth waking the threads for.
inline constexpr std::size_t min_parallel_items = 128;

struct Layout {
  std::vector<std::string> columns;  ///< In the order that they have without a header.
  std::vector<std::string> options;  ///< Columns that an option has replaced: "m" for -m.
};

/// Holds one block of items at a time.
class Table {
 public:
  Table(Layout layout, unsigned threads);

  /// Takes the next lines, and drops those that are no items. Throws for a header that does not
  /// fit.
  void load(std::vector<Line>& lines);

  /// In the layout's order. A failed item's numbers are all 1.
  [[nodiscard]] std::vector<std::span<const Integer>> columns() const;
  /// Per item; empty where it was read.
  [[nodiscard]] std::span<const std::string> failures() const { return failures_; }

 private:
  bool is_item(const Line& line, Row& row);
  bool take_header(const Row& row, std::uint64_t line);
  std::string read_item(const Line& line, Row& row, std::size_t item);
  /// A likely reason for a wrong number of cells.
  [[nodiscard]] std::string_view hint(const Row& row) const;
  [[nodiscard]] std::string column_names() const;
  [[nodiscard]] Row make_row() const;

  Layout layout_;
  unsigned threads_;
  std::vector<std::size_t> order_;  // The column of each cell of a line.
  bool header_possible_ = true;
  bool has_header_ = false;
  std::vector<std::vector<Integer>> columns_;
  std::vector<std::string> failures_;
};

}  // namespace modlane::cli
