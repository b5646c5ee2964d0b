// The one way in which commands read a table: which lines are items, and which cell is which
// column. docs/reference/cli.md has the rules. No item is read on a guess about its columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/header.hpp"
#include "io/lines.hpp"
#include "modlane/support/encoding.hpp"
#include "modlane/wiped.hpp"

namespace modlane::cli {

/// Goes through the items of a block at a time. No cause of a failure repeats a cell.
class TableReader {
 public:
  /// A row whose meaning depends on the rows below it: a title, a header or an item that fails.
  struct Pending {
    std::uint64_t line = 0;
    WipedText text;
    bool comment = false;
    bool waits = false;  ///< It stays undecided even while the input pauses.
    bool has_names = false;
    bool operator==(const Pending&) const = default;
  };

  /// All that earlier blocks mean for later ones.
  struct Context {
    Header header;
    bool started = false;  ///< A header or an item has come.
    std::vector<Pending> pending;
    std::optional<Pending> in_quotes;  ///< The start of a row that has a line break in a cell.
    std::optional<Encoding> encoding;  ///< Of messages, once an option or an item has settled it.
    bool operator==(const Context&) const = default;
  };

  explicit TableReader(TableLayout layout, std::size_t longest_line = max_line_bytes);

  /// The block must last until next() is false.
  void open(const Block& block);
  /// Moves to the next item. False at the end of the block, or if there is a stop().
  bool next();
  /// Why the rest of the input cannot be read; empty if it can.
  [[nodiscard]] const std::string& stop() const { return stop_; }

  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// Empty if the item has all its cells.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  /// Empty only for an optional column.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return row_[context.header.places[column]];
  }
  /// The failure of an item whose cell in this column has that fault.
  [[nodiscard]] std::string blame(std::size_t column, std::string_view fault) const;
  /// Whether all cells of the row() are the one column of a list.
  [[nodiscard]] bool listed() const {
    return layout_->syntax().list && !context.header.ignores_cells;
  }
  [[nodiscard]] const Row& row() const { return row_; }
  [[nodiscard]] const TableLayout& layout() const { return *layout_; }
  [[nodiscard]] std::size_t longest_line() const { return longest_line_; }
  /// The failure of an item with too many or too few cells.
  [[nodiscard]] std::string wrong_width() const;

  Context context;

 private:
  bool take(const Line& line);
  bool take(std::uint64_t line, std::string_view text);
  void take_comment(std::uint64_t line);
  bool take_names(std::uint64_t line, std::string_view text);
  void adopt(Header header);
  bool end_block();
  void decide(std::string_view below);
  [[nodiscard]] std::string doubt(const Pending& above, const Names& names,
                                  std::string_view below) const;
  [[nodiscard]] std::string order_in_doubt() const;

  void split(std::string_view text);
  [[nodiscard]] bool holds_values(const Row& row, const Header& header) const;
  [[nodiscard]] bool under_pending_header(std::string_view text) const;
  bool give(std::uint64_t line, std::string_view text);
  [[nodiscard]] std::string why_unreadable(std::string_view text) const;

  std::shared_ptr<const TableLayout> layout_;
  std::size_t longest_line_;
  const Block* block_ = nullptr;
  std::size_t next_line_ = 0;
  std::deque<Pending> decided_;  // Rows that have turned out to be items.
  WipedText own_text_;           // Of the item, if that is not in the block.

  Row row_;
  std::uint64_t line_ = 0;
  std::string failure_;
  std::string stop_;
};

}  // namespace modlane::cli
