// The columns that a command reads, and the rows of names that say where they stand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/cells.hpp"

namespace modlane::cli {

struct Column {
  std::string name;
  std::vector<std::string> words{};  ///< Its other names, in lower case with _ for a space.
  std::string last_resort{};  ///< A name that counts only in a header that has none of the others.
  bool optional = false;
  std::string option{};       ///< The option that can give its value to all items, such as -m.
  bool needs_header = false;  ///< It is optional, and has no place in the usual order.
};

/// Where the columns stand in a line.
struct Header {
  static constexpr std::size_t absent = SIZE_MAX;

  /// Splits a line below this header.
  void split(std::string_view line, Row& row) const;
  [[nodiscard]] bool fits(const Row& row) const {
    return row.fault().empty() && row.width() >= least_width && row.cells().size() <= width;
  }
  bool operator==(const Header&) const = default;

  std::vector<std::size_t> places;  ///< The cell that holds each of the layout's columns.
  std::size_t width = 0;
  std::size_t least_width = 0;  ///< Cells may be left off the end where that can shift no column.
  char separator = any_separator;
  bool written = false;        ///< The input has it. Otherwise it is the usual order.
  bool ignores_cells = false;  ///< It has other columns too, which may hold any text.
};

/// A row or a comment, read as the names of columns.
struct Names {
  Header header;
  std::size_t known = 0;   ///< How many cells name one of the command's columns.
  bool by_letter = false;  ///< One of those is a letter, such as n, and not a word.
  /// It looks like a header and not like a sentence: commas, semicolons or tabs split it, or its
  /// other cells are such as "id" and "x".
  bool tabular = false;
  bool only_names = false;  ///< There is no other cell.
  bool numbered = false;    ///< It is ",0,1", as pandas writes above an index and nameless columns.
  bool complete = false;    ///< No column is missing.
  std::string fault;        ///< Why it cannot serve as the header; empty if it can.
};

class TableLayout {
 public:
  /// What a command's cells look like.
  struct Syntax {
    /// Whether a short cell that starts with a letter is meant as a value, and not as a word.
    bool (*is_value)(std::string_view cell) = nullptr;
    /// There is one column, but a line may hold an expression with spaces, or several items.
    bool list = false;
    /// Cells may hold keys, so no branch may depend on their digits.
    bool secret = true;
    /// Gives the part of a line that holds its cells, where the input has no header.
    std::string_view (*unwrap)(std::string_view line) = nullptr;
  };

  /// `columns` are in their usual order, an optional one last. Options have given the `replaced`.
  TableLayout(std::vector<Column> columns, std::vector<Column> replaced, Syntax syntax);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const Syntax& syntax() const { return syntax_; }
  [[nodiscard]] const Header& usual() const { return usual_; }
  /// The names in the header's order, short enough for a message.
  [[nodiscard]] std::string spell(const Header& header) const;

  /// A name or other text, as opposed to a value, be that right or wrong.
  [[nodiscard]] bool is_word(std::string_view cell) const;
  /// Whether most cells are words that differ. "NaN NaN" is an item that fails.
  [[nodiscard]] bool is_words(const Row& row) const;
  /// Splits the line in the way that finds the most names.
  [[nodiscard]] Names read_names(std::string_view line) const;

 private:
  /// The replaced columns are numbered after the others.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view cell) const;
  [[nodiscard]] Names names_in(const Row& row, char separator) const;
  void complete(Names& names) const;

  std::vector<Column> columns_;
  std::vector<Column> replaced_;
  Syntax syntax_;
  std::map<std::string, std::size_t> index_;
  std::size_t longest_name_ = 0;
  Header usual_;
};

}  // namespace modlane::cli
