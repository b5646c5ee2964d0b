// The optional first row that names the columns, and so orders them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"

namespace modlane::cli {

class Header {
 public:
  /// `columns` are in the order that they have without a header. `options` are those that an option
  /// has replaced: "m" for -m.
  explicit Header(std::vector<std::string> columns, std::vector<std::string> options = {});

  /// Whether this row, which is not blank, is the header. None can follow a row whose first cell
  /// `is_value`. Throws, with the `hint`, for a header that does not fit.
  bool take(const Row& row, std::uint64_t line, bool (*is_value)(std::string_view),
            std::string_view hint = {});

  [[nodiscard]] bool found() const { return found_; }
  /// No later row can be the header.
  [[nodiscard]] bool past() const { return past_; }
  /// The column of each cell of a line.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  /// In that order, and short enough for a message.
  [[nodiscard]] std::string names() const;
  /// The cause for a row with another number of cells.
  [[nodiscard]] std::string wrong_count(const Row& row) const;

 private:
  bool fits(const Row& row, std::uint64_t line, std::string_view hint);

  std::vector<std::string> columns_;
  std::vector<std::string> options_;
  std::vector<std::size_t> order_;
  bool found_ = false;
  bool past_ = false;
};

}  // namespace modlane::cli
