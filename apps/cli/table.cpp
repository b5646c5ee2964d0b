#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

bool is_number(std::string_view cell) {
  Integer value;
  return read_integer(cell, value).empty();
}

/// Words, as in a title or a header, and not an attempt at a line of `columns` numbers.
bool is_text(const Row& row, std::size_t columns) {
  const std::vector<std::string_view>& cells = row.cells();
  const bool hex = std::ranges::all_of(cells, [](std::string_view cell) {
    return cell.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  });
  return !hex && std::isalpha(static_cast<unsigned char>(cells.front().front())) != 0 &&
         (row.count() != columns || std::ranges::none_of(cells, is_number));
}

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

bool is_expression(std::string_view line) {
  return without_comment(line).find_first_of("+-*/^(") != std::string_view::npos;
}

/// Spaces do not split an expression, so it is the whole line but for what stands round a cell.
std::string read_expression(std::string_view line, Integer& value) {
  line = without_comment(line);
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  line = line.substr(0, line.find_last_not_of(" \t,;\"'") + 1);
  line.remove_prefix(line.find_first_not_of(" \t\"'"));
  try {
    value = parse_expression(line);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// Otherwise each place in a block would keep room for the widest number that it ever held.
void release_excess(Integer& value) {
  const std::size_t size = mpz_size(value.get_mpz_t());
  if (std::cmp_greater(value.get_mpz_t()->_mp_alloc, 2 * size + 8)) value = Integer(value);
}

}  // namespace

Table::Table(Layout layout)
    : layout_(std::move(layout)),
      row_(layout_.columns.size() + layout_.options.size() + 1),
      header_(layout_.columns, layout_.options),
      columns_(layout_.columns.size()) {}

void Table::load(Block& block) {
  resize(block.lines.size());
  std::size_t item = 0;
  for (const Line& line : block.lines) {
    row_.split(block[line]);
    if (!line.too_long && (row_.blank() || is_header(line.number))) continue;
    failures_[item] =
        line.too_long ? "the line is longer than 1 MiB" : read_item(item, block[line]);
    for (std::vector<Integer>& column : columns_) {
      if (!failures_[item].empty()) column[item] = 1;
      release_excess(column[item]);
    }
    block.lines[item++] = line;
  }
  block.lines.resize(item);
  resize(item);
}

std::vector<std::span<const Integer>> Table::columns() const {
  return {columns_.begin(), columns_.end()};
}

void Table::fail(std::size_t item, std::string cause) {
  if (!failures_[item].empty()) return;
  failures_[item] = std::move(cause);
  for (std::vector<Integer>& column : columns_) column[item] = 1;
}

void Table::resize(std::size_t items) {
  failures_.resize(items);
  for (std::vector<Integer>& column : columns_) column.resize(items);
}

bool Table::is_header(std::uint64_t line) {
  return !header_.past() && header_.take(row_, line, is_number, hint());
}

std::string Table::read_item(std::size_t item, std::string_view line) {
  if (!row_.fault().empty()) return std::string(row_.fault());

  const std::vector<std::string_view>& cells = row_.cells();
  Integer surplus;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool expected = i < columns_.size();
    const std::string cause =
        read_integer(cells[i], expected ? columns_[header_.order()[i]][item] : surplus);
    if (cause.empty()) continue;
    if (is_text(row_, columns_.size())) {
      return fmt::format(
          "not a number: a title row? Only a first row of the names ({}) is a header",
          header_.names());
    }
    if (layout_.expressions && is_expression(line)) return read_expression(line, columns_[0][item]);
    return fmt::format("column {}: {}", i + 1, cause);
  }
  if (row_.count() != columns_.size()) return header_.wrong_count(row_).append(hint());
  if (row_.maybe_grouped() && row_.mixed_separators()) {
    return "digit grouping, or mixed separators; use one kind of separator and plain digits";
  }
  return {};
}

std::string_view Table::hint() const {
  if (row_.count() > columns_.size() && row_.maybe_grouped()) return "; digit grouping?";
  if (row_.count() + 1 == columns_.size() && !header_.found() &&
      std::ranges::count(layout_.options, "m") == 0) {
    return "; is -m missing?";
  }
  return {};
}

}  // namespace modlane::cli
