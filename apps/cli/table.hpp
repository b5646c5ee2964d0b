// Lines as columns of integers: the header, and each item's numbers or the cause of its failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cells.hpp"
#include "header.hpp"
#include "lines.hpp"
#include "modlane/integer.hpp"

namespace modlane::cli {

struct Layout {
  std::vector<std::string> columns;  ///< In the order that they have without a header.
  std::vector<std::string> options;  ///< Columns that an option has replaced: "m" for -m.
  bool expressions = false;          ///< For one column, which may then hold an expression.
};

/// Holds one block of items at a time.
class Table {
 public:
  explicit Table(Layout layout);

  /// Takes the next lines, and drops those that are no items. Throws for a header that does not
  /// fit.
  void load(Block& block);
  /// From then on a copy of the table can take any later block.
  [[nodiscard]] bool past_header() const { return header_.past(); }

  /// In the layout's order. A failed item's numbers are all 1.
  [[nodiscard]] std::vector<std::span<const Integer>> columns() const;
  /// Per item; empty where it was read.
  [[nodiscard]] std::span<const std::string> failures() const { return failures_; }
  /// Gives an item a cause, unless it has one.
  void fail(std::size_t item, std::string cause);

 private:
  void resize(std::size_t items);
  bool is_header(std::uint64_t line);
  std::string read_item(std::size_t item, std::string_view line);
  /// A likely reason for a wrong number of cells.
  [[nodiscard]] std::string_view hint() const;

  Layout layout_;
  Row row_;  // The line being read.
  Header header_;
  std::vector<std::vector<Integer>> columns_;
  std::vector<std::string> failures_;
};

}  // namespace modlane::cli
