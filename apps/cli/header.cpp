#include "header.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view cell) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].size() == cell.size() &&
        strncasecmp(names[i].data(), cell.data(), cell.size()) == 0) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace

Header::Header(std::vector<std::string> columns, std::vector<std::string> options)
    : columns_(std::move(columns)), options_(std::move(options)), order_(columns_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
}

bool Header::take(const Row& row, std::uint64_t line, bool (*is_value)(std::string_view),
                  std::string_view hint) {
  if (past_ || !row.fault().empty()) return false;
  // A title is an error, but the header below it must still order the columns.
  found_ = fits(row, line, hint);
  past_ = found_ || is_value(row.cells().front());
  return found_;
}

bool Header::fits(const Row& row, std::uint64_t line, std::string_view hint) {
  std::vector<std::size_t> order;
  std::string replaced;
  for (const std::string_view cell : row.cells()) {
    if (const auto column = find_name(columns_, cell)) {
      order.push_back(*column);
    } else if (const auto option = find_name(options_, cell)) {
      replaced = options_[*option];
    } else {
      return false;
    }
  }
  // The rows below such a header would be misread, every one.
  if (!replaced.empty()) {
    throw Error(fmt::format("line {}: the header names a column {}, but -{} gives its value", line,
                            replaced, replaced));
  }
  if (!std::ranges::is_permutation(order, order_)) {
    throw Error(fmt::format("line {}: the header must name each of the columns ({}) once{}", line,
                            names(), hint));
  }
  order_ = std::move(order);
  return true;
}

std::string Header::names() const {
  constexpr std::size_t limit = 60;
  std::string text;
  for (std::size_t i = 0; i < order_.size() && text.size() <= limit; ++i) {
    text.append(i == 0 ? "" : " ").append(columns_[order_[i]], 0, limit + 1);
  }
  return printable(text, limit);
}

std::string Header::wrong_count(const Row& row) const {
  return fmt::format("expected {} column{} ({}), found {}", order_.size(),
                     order_.size() == 1 ? "" : "s", names(), row.count());
}

}  // namespace modlane::cli
