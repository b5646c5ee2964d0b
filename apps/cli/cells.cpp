#include "cells.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>

namespace modlane::cli {
namespace {

constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_delimiter(char c) { return c == ',' || c == ';'; }
constexpr bool is_quote(char c) { return c == '"' || c == '\''; }
constexpr bool ends_cell(char c) { return is_space(c) || is_delimiter(c) || c == '#'; }

std::string_view skip_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

/// The length of the unquoted cell that `text` starts with.
std::size_t cell_length(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101U;
  std::size_t length = 0;
  // Eight characters at a time while none is ';' or below '-'. Either borrows into bit 7.
  for (; length + 8 <= text.size(); length += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[length], 8);
    const std::uint64_t stops = ((word - ones * '-') | ((word ^ ones * ';') - ones)) & ones * 0x80;
    if (stops != 0) {
      length += std::countr_zero(stops) / 8;
      break;
    }
  }
  while (length < text.size() && !ends_cell(text[length])) ++length;
  return length;
}

/// These start like comments, but stand where a number was meant to be.
bool is_spreadsheet_error(std::string_view text) {
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_", 1);
  const bool marked = end > 1 && end < text.size() && (text[end] == '!' || text[end] == '?');
  return marked || text.starts_with("#N/A");
}

bool is_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

void Row::split(std::string_view line) {
  cells_.clear();
  count_ = 0;
  fault_ = {};
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  char delimiter = 0;
  bool mixed = false;
  bool filled = false;  // A cell has come since the last delimiter.
  bool hole = false;    // An empty cell has come, which is harmless only if no other follows.
  for (line = skip_spaces(line); !line.empty(); line = skip_spaces(line)) {
    if (is_delimiter(line.front())) {
      mixed = mixed || (delimiter != 0 && delimiter != line.front());
      delimiter = line.front();
      hole = hole || !filled;
      filled = false;
      line.remove_prefix(1);
      continue;
    }
    std::string_view cell = line;
    if (is_quote(line.front())) {
      const std::size_t close = line.find(line.front(), 1);
      cell = skip_spaces(line.substr(1, close - 1));
      if (!cell.starts_with('#')) {
        const bool closed = close != std::string_view::npos;
        if (!closed || (close + 1 < line.size() && !ends_cell(line[close + 1]))) {
          fault_ = closed ? "text follows a closing quote" : "a quote is not closed";
          return;
        }
        cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);
        line.remove_prefix(close + 1);
      }
    } else if (line.front() != '#') {
      cell = line.substr(0, cell_length(line));
      line.remove_prefix(cell.size());
    }
    // Spreadsheets put quotes round a comment that holds a separator.
    if (cell.starts_with('#')) {
      if (is_spreadsheet_error(cell)) fault_ = "a cell holds a spreadsheet's error value";
      return;
    }
    filled = true;
    if (cell.empty()) {
      hole = true;
    } else if (hole) {
      fault_ = "empty cell";
      return;
    } else if (mixed) {
      fault_ = "both ',' and ';' separate cells: a decimal comma or digit grouping?";
      return;
    } else if (++count_ <= limit_) {
      cells_.push_back(cell);
    }
  }
}

std::string_view Row::gap_before(std::size_t cell) const {
  return {std::to_address(cells_[cell - 1].end()), std::to_address(cells_[cell].begin())};
}

bool Row::maybe_grouped() const {
  for (std::size_t i = 1; i < cells_.size(); ++i) {
    if (cells_[i].size() != 3) continue;
    std::string_view lead = cells_[i - 1];
    if (lead.starts_with('-') || lead.starts_with('+')) lead.remove_prefix(1);
    if (lead.size() <= 3 && is_digits(lead) && is_digits(cells_[i]) &&
        (gap_before(i) == "," || gap_before(i) == " ")) {
      return true;
    }
  }
  return false;
}

bool Row::mixed_separators() const {
  // Runs of spaces are of one kind, as they align columns.
  const auto kind = [&](std::size_t cell) {
    const std::string_view gap = gap_before(cell);
    return gap.find_first_not_of(' ') == std::string_view::npos ? gap.substr(0, 1) : gap;
  };
  for (std::size_t i = 2; i < cells_.size(); ++i) {
    if (kind(i) != kind(1)) return true;
  }
  return false;
}

}  // namespace modlane::cli
