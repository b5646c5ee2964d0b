#include "io/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>

#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

std::string fold_case(std::string_view name) {
  std::string folded(name);
  for (char& c : folded) {
    c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return folded;
}

/// Names that tables often give to their other columns.
bool is_usual_name(std::string_view cell) {
  constexpr std::array names{"id",   "idx",  "index", "no",   "nr",    "row",
                             "line", "name", "label", "bits", "power", "result"};
  const bool letter = cell != "a" && cell != "A" &&
                      std::isalpha(static_cast<unsigned char>(cell.front())) != 0 &&
                      is_digits(cell.substr(1));
  return letter || std::ranges::count(names, fold_case(cell)) != 0;
}

/// "base (a), [e]" becomes "base , e".
std::string without_notes(std::string_view text) {
  std::string bare;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool opens = text[at] == '(' && bare.find_first_not_of(" \t") != npos;
    const std::size_t close = opens ? text.find_first_of("(),;\t", at + 1) : npos;
    if (close != npos && text[close] == ')') {
      at = close;
    } else if (std::string_view("()[]").find(text[at]) == npos) {
      bare += text[at];
    }
  }
  return bare;
}

bool is_numbered(const Row& row) {
  if (row.cells().size() < 2 || !row[0].empty()) return false;
  for (std::size_t i = 1; i < row.cells().size(); ++i) {
    if (row[i] != std::to_string(i - 1)) return false;
  }
  return true;
}

}  // namespace

void Header::split(std::string_view line, Row& row) const {
  row.split(line, separator);
  if (separator == any_separator || ignores_cells || fits(row)) return;
  // Where every cell is a value, other separators can be told from the text of a cell.
  row.split(line, any_separator);
  if (!row.blank() && row.fault().empty() && (!fits(row) || row.maybe_grouped())) {
    row.split(line, separator);
  }
}

TableLayout::TableLayout(std::vector<Column> columns, std::vector<Column> replaced, Syntax syntax)
    : columns_(std::move(columns)), replaced_(std::move(replaced)), syntax_(syntax) {
  std::vector<Column> all = columns_;
  all.insert(all.end(), replaced_.begin(), replaced_.end());
  // A formula's variable keeps its name, even if that is also a word for the modulus.
  for (std::size_t i = 0; i < all.size(); ++i) index_.try_emplace(fold_case(all[i].name), i);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const std::string& word : all[i].words) index_.try_emplace(word, i);
    if (!all[i].last_resort.empty()) index_.try_emplace(all[i].last_resort, i);
  }
  for (const auto& [name, column] : index_) longest_name_ = std::max(longest_name_, name.size());
  for (const Column& column : columns_) {
    usual_.places.push_back(column.needs_header ? Header::absent : usual_.width++);
    if (!column.optional) usual_.least_width = usual_.width;
  }
}

std::string TableLayout::spell(const Header& header) const {
  constexpr std::size_t limit = 60;
  std::string text;
  for (std::size_t place = 0; place < header.width && text.size() <= limit; ++place) {
    const auto at = std::ranges::find(header.places, place);
    text.append(place == 0 ? "" : " ");
    text.append(at == header.places.end() ? "_" : columns_[at - header.places.begin()].name);
  }
  return printable(text, limit);
}

std::optional<std::size_t> TableLayout::find(std::string_view cell) const {
  if (cell.size() > longest_name_) return std::nullopt;
  const auto found = index_.find(fold_case(cell));
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

bool TableLayout::is_word(std::string_view cell) const {
  // A long cell may be a key, so no branch depends on its digits. Base64url has _ too.
  if (cell.size() >= 32 && cell.size() > longest_name_) {
    const std::string_view start = cell.substr(0, 32);
    return (start.find(' ') != npos || start.find('_') != npos) &&
           std::isdigit(static_cast<unsigned char>(cell.front())) == 0 &&
           !(syntax_.secret && syntax_.is_value(cell));
  }
  if (cell.starts_with('[') || cell.starts_with('(')) cell.remove_prefix(1);
  // In UTF-8, letters start from 0xc3, and 0xe2 starts minus signs and spaces.
  const unsigned char first = cell.empty() ? '0' : cell.front();
  if (std::isalpha(first) == 0 && first != '_' && (first < 0xc3 || first == 0xe2)) return false;
  return find(cell) || !syntax_.is_value(cell);
}

bool TableLayout::is_words(const Row& row) const {
  std::set<std::string_view> words;
  std::size_t filled = 0;
  for (const std::string_view cell : row.cells()) {
    filled += cell.empty() ? 0 : 1;
    if (is_word(cell)) words.insert(cell);
  }
  return 2 * words.size() > filled;
}

Names TableLayout::read_names(std::string_view line) const {
  const bool has_notes = line.size() < 4096 && line.find_first_of("([") != npos;
  const std::string bare = has_notes ? without_notes(line) : "";
  const std::string_view text = has_notes ? bare : line;
  Row row;
  Names best;
  bool first = true;
  for (const char separator : {',', ';', '\t', any_separator}) {
    if (separator != any_separator && text.find(separator) == npos) continue;
    row.split(text, separator);
    Names names = names_in(row, separator);
    // Tabs that only align the names leave empty cells between them.
    const bool aligned =
        separator == '\t' && names.only_names && text.find("\t\t") < text.find_last_not_of('\t');
    if (!aligned && (std::exchange(first, false) || names.known > best.known))
      best = std::move(names);
  }
  if (best.known != 0) complete(best);
  if (best.complete && has_notes && !syntax_.secret && fold_case(line).find("hex") != npos) {
    best.fault = "the header says hex, but only 0x marks a hex number; drop the note, and write 0x";
  }
  // "# semiprimes, numbers" is a sentence above a list, whose commas separate items.
  if (syntax_.list && line.find(", ") != npos && !best.only_names) best.tabular = false;
  return best;
}

Names TableLayout::names_in(const Row& row, char separator) const {
  Names names;
  names.header = {.places = std::vector(columns_.size(), Header::absent),
                  .width = row.cells().size(),
                  .separator = separator,
                  .written = true};
  if (!row.fault().empty()) return names;
  names.numbered = is_numbered(row);
  const bool in_order = names.numbered && row.cells().size() == usual_.width + 1;
  names.only_names = names.tabular = true;
  for (std::size_t place = 0; place < row.cells().size(); ++place) {
    auto column = in_order && place != 0 ? std::optional(place - 1) : find(row[place]);
    if (column && *column < columns_.size() &&
        fold_case(row[place]) == columns_[*column].last_resort &&
        std::ranges::count(
            row.cells(), column, [&](std::string_view cell) { return find(cell); }) > 1) {
      column.reset();
    }
    if (!column) {
      names.only_names = names.only_names && row[place].empty();
      names.tabular = names.tabular && (separator != any_separator || row[place].empty() ||
                                        is_usual_name(row[place]));
      continue;
    }
    ++names.known;
    names.by_letter =
        names.by_letter || (*column < columns_.size() && row[place] == columns_[*column].name &&
                            row[place].size() == 1);
    if (*column >= columns_.size()) {
      const Column& given = replaced_[*column - columns_.size()];
      names.fault = fmt::format("the header names a column {}, but {} gives its value", given.name,
                                given.option);
    } else if (std::exchange(names.header.places[*column], place) != Header::absent) {
      names.fault = fmt::format("the header names the column {} more than once",
                                printable(columns_[*column].name));
    }
  }
  return names;
}

void TableLayout::complete(Names& names) const {
  Header& header = names.header;
  names.complete = true;
  std::size_t named = 0;
  std::size_t named_width = 0;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (header.places[i] != Header::absent) {
      ++named;
      named_width = std::max(named_width, header.places[i] + 1);
      if (!column.optional) header.least_width = std::max(header.least_width, header.places[i] + 1);
    } else if (!column.optional && std::exchange(names.complete, false) && names.fault.empty()) {
      names.fault = fmt::format("the header must name each of the columns ({}), but has no {}",
                                spell(usual_), printable(column.name));
      if (!column.option.empty()) names.fault += fmt::format("; is {} missing?", column.option);
    }
  }
  header.ignores_cells = named != header.width;
  if (named_width != named || (header.ignores_cells && header.separator == any_separator)) {
    header.least_width = header.width;
  }
}

}  // namespace modlane::cli
