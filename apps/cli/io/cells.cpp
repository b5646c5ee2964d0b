#include "io/cells.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>

#include "io/lines.hpp"

namespace modlane::cli {
namespace {

/// As many as a line of 1 MiB can have.
constexpr std::size_t max_cells = max_line_bytes + 1;

constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_delimiter(char c, char separator) {
  return separator == any_separator ? c == ',' || c == ';' : c == separator;
}

std::string_view skip_spaces(std::string_view text, char separator = any_separator) {
  while (!text.empty() && is_space(text.front()) && text.front() != separator) {
    text.remove_prefix(1);
  }
  return text;
}

std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The length of `text` up to the first space, tab, comma or semicolon.
inline std::size_t word_length(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101U;
  const auto ends = [&](std::size_t at) {
    return is_space(text[at]) || is_delimiter(text[at], any_separator);
  };
  std::size_t length = 0;
  // Eight characters at a time while none is ';' or below '-'. Either borrows into bit 7.
  while (length + 8 <= text.size()) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[length], 8);
    const std::uint64_t stops = ((word - ones * '-') | ((word ^ ones * ';') - ones)) & ones * 0x80;
    if (stops == 0) {
      length += 8;
      continue;
    }
    length += std::countr_zero(stops) / 8;
    if (ends(length)) return length;
    ++length;  // Such as the + of base64.
  }
  while (length < text.size() && !ends(length)) ++length;
  return length;
}

/// Takes the unquoted cell that `rest` starts with.
std::string_view take_plain(std::string_view& rest, char separator) {
  std::string_view cell =
      rest.substr(0, separator == any_separator ? word_length(rest) : rest.find(separator));
  if (separator != any_separator) {
    std::size_t hash = cell.find('#', 1);
    while (hash != npos && !is_space(cell[hash - 1])) hash = cell.find('#', hash + 1);
    cell = trim_end(cell.substr(0, hash));
  }
  rest.remove_prefix(cell.size());
  return cell;
}

/// Inside quotes, a doubled quote stands for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find(text.front(), 1);
  while (at != npos && at + 1 < text.size() && text[at + 1] == text.front()) {
    at = text.find(text.front(), at + 2);
  }
  return at;
}

/// In CSV, a cell of text may also start with an apostrophe.
bool starts_quoted(std::string_view rest, char separator) {
  if (rest.front() != '\'' || separator == any_separator) {
    return rest.front() == '"' || rest.front() == '\'';
  }
  const std::string_view cell = trim_end(rest.substr(0, rest.find(separator)));
  return cell.size() > 1 && cell.back() == '\'';
}

}  // namespace

bool is_digits(std::string_view text) { return text.find_first_not_of("0123456789") == npos; }

bool is_hex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF") == npos;
}

std::string_view trim(std::string_view text) { return trim_end(skip_spaces(text)); }

bool is_spreadsheet_error(std::string_view cell) {
  if (!cell.starts_with('#')) return false;
  const std::size_t end = cell.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_", 1);
  const bool marked = end > 1 && end < cell.size() && (cell[end] == '!' || cell[end] == '?');
  return marked || cell.starts_with("#N/A");
}

void Row::split(std::string_view line, char separator) {
  cells_.clear();
  width_ = 0;
  fault_ = comment_ = {};
  quoted_ = in_quotes_ = false;
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  char delimiter = 0;
  bool mixed = false;
  bool filled = false;  // A cell has come since the last delimiter.
  for (std::string_view rest = skip_spaces(line, separator); !rest.empty();
       rest = skip_spaces(rest, separator)) {
    if (is_delimiter(rest.front(), separator)) {
      mixed = mixed || (delimiter != 0 && delimiter != rest.front());
      delimiter = rest.front();
      if (!filled) ++width_;
      filled = false;
      rest.remove_prefix(1);
      continue;
    }
    const std::size_t at = line.size() - rest.size();
    if ((at == 0 || is_space(line[at - 1])) && take_comment(rest, at == 0)) break;
    const std::string_view cell =
        starts_quoted(rest, separator) ? take_quoted(rest, separator) : take_plain(rest, separator);
    if (mixed && !cell.empty()) {
      fault_ = "both ',' and ';' separate cells: a decimal comma or digit grouping?";
    }
    if (fault_.empty()) add(cell);
    if (!fault_.empty()) return;
    filled = true;
  }
  if (delimiter != 0 && !filled) ++width_;
}

bool Row::split_plain(std::string_view line, char separator, std::size_t width) {
  cells_.resize(width);
  for (std::size_t i = 0; i < width; ++i) {
    if (i != 0) {
      if (line.empty()) return false;
      if (separator == any_separator) separator = line.front();
      if (line.front() != separator) return false;
      line.remove_prefix(1);
    }
    if (line.empty() || line.front() < '0' || line.front() > '9') return false;
    const std::size_t length = word_length(line);
    cells_[i] = line.substr(0, length);
    line.remove_prefix(length);
  }
  width_ = width;
  fault_ = {};
  return line.empty();
}

bool Row::take_comment(std::string_view rest, bool first) {
  // Spreadsheets put quotes round a comment that holds a separator.
  if (first && rest.starts_with("\"#")) {
    const std::size_t close = closing_quote(rest);
    if (close == npos || rest.find_first_not_of(" \t,;\"", close) != npos) return false;
    rest = rest.substr(1, close - 1);
  }
  if (!rest.starts_with('#') || is_spreadsheet_error(rest)) return false;
  comment_ = rest.substr(1);
  return true;
}

std::string_view Row::take_quoted(std::string_view& rest, char separator) {
  const std::size_t close = closing_quote(rest);
  if (close == npos) {
    fault_ = "a quote is not closed";
    in_quotes_ = rest.front() == '"';
    return {};
  }
  const std::string_view cell = trim(rest.substr(1, close - 1));
  rest.remove_prefix(close + 1);
  const std::string_view after = skip_spaces(rest, separator);
  const bool ends =
      after.empty() || is_delimiter(after.front(), separator) ||
      (after.size() != rest.size() && (separator == any_separator || after.front() == '#'));
  if (!ends) {
    fault_ = "text follows a closing quote";
  }
  quoted_ = true;
  return cell;
}

void Row::add(std::string_view cell) {
  if (++width_ > max_cells) {
    fault_ = "the line has over a million cells";
  } else if (!cell.empty()) {
    if (cells_.size() + 1 != width_) cells_.resize(width_ - 1, cell.substr(0, 0));
    cells_.push_back(cell);
  }
}

std::string_view Row::gap_before(std::size_t place) const {
  return {std::to_address(cells_[place - 1].end()), std::to_address(cells_[place].begin())};
}

bool Row::maybe_group(std::size_t place) const {
  if (cells_[place].size() != 3) return false;
  std::string_view lead = cells_[place - 1];
  if (lead.starts_with('-') || lead.starts_with('+')) lead.remove_prefix(1);
  return !lead.empty() && lead.size() <= 3 && is_digits(lead) && is_digits(cells_[place]) &&
         (gap_before(place) == "," || gap_before(place) == " ");
}

bool Row::maybe_grouped() const {
  for (std::size_t i = 1; i < cells_.size(); ++i) {
    if (maybe_group(i)) return true;
  }
  return false;
}

bool Row::mixed_separators() const {
  // Runs of spaces are of one kind, as they align columns.
  const auto kind = [&](std::size_t place) {
    const std::string_view gap = gap_before(place);
    return gap.find_first_not_of(' ') == npos ? gap.substr(0, 1) : gap;
  };
  for (std::size_t i = 2; i < cells_.size(); ++i) {
    if (kind(i) != kind(1)) return true;
  }
  return false;
}

}  // namespace modlane::cli
