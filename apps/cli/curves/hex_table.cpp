#include "curves/hex_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "modlane/hex.hpp"
#include "modlane/wiped.hpp"

namespace modlane::cli {
namespace {

std::vector<std::string> names_of(const std::vector<HexColumn>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &HexColumn::name);
  return names;
}

/// Hex, and too long to be a word: a title may start with "Add" or "2027".
bool is_hex_value(std::string_view cell) {
  const std::string_view digits = without_hex_prefix(cell);
  WipedBytes bytes((digits.size() + 1) / 2);
  return digits.size() >= 16 && read_hex(digits, bytes);
}

}  // namespace

HexTable::HexTable(std::vector<HexColumn> columns)
    : columns_(std::move(columns)),
      header_(names_of(columns_)),
      row_(columns_.size() + 1),
      views_(columns_.size()) {}

void HexTable::load(Block& block) {
  // A cell never has more bytes than digits, so the views stay put.
  bytes_.resize(block.text.size());
  used_ = 0;
  for (std::vector<Bytes>& column : views_) column.clear();
  failures_.clear();
  for (const Line& line : block.lines) {
    row_.split(block[line]);
    if (!line.too_long && (row_.blank() || header_.take(row_, line.number, is_hex_value))) continue;
    block.lines[failures_.size()] = line;
    failures_.push_back(line.too_long ? "the line is longer than 1 MiB" : read_item());
  }
  block.lines.resize(failures_.size());
}

void HexTable::wipe() {
  if (used_ != 0) explicit_bzero(bytes_.data(), used_);
}

std::string HexTable::read_item() {
  if (!row_.fault().empty()) return std::string(row_.fault());
  const std::vector<std::string_view>& cells = row_.cells();
  std::size_t start = used_;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view digits = without_hex_prefix(cells[i]);
    const std::span bytes = std::span(bytes_).subspan(used_, (digits.size() + 1) / 2);
    used_ += bytes.size();
    if (!digits.empty() && read_hex(digits, bytes)) continue;
    if (!header_.past()) {
      return fmt::format("not hex: a title row? Only a first row of the names ({}) is a header",
                         header_.names());
    }
    return fmt::format("column {}: not hex", i + 1);
  }
  if (row_.count() != columns_.size()) return header_.wrong_count(row_);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].size() % 2 != 0 && !columns_[header_.order()[i]].is_number) {
      return fmt::format("column {}: an odd number of hex digits; was a leading 0 lost?", i + 1);
    }
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t size = (without_hex_prefix(cells[i]).size() + 1) / 2;
    views_[header_.order()[i]].push_back(Bytes(bytes_).subspan(start, size));
    start += size;
  }
  return {};
}

}  // namespace modlane::cli
