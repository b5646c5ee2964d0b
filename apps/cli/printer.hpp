// A block's results as output lines.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "lines.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {

class Printer {
 public:
  explicit Printer(bool hex) : hex_(hex) {}

  /// A failure to read an item takes the place of its result. `lines` gives the line numbers.
  void format(const Evaluation& results, std::span<const std::string> failures,
              std::span<const Line> lines);
  [[nodiscard]] bool any_failed() const { return !complaints_.empty(); }
  /// Results go to standard output, and the failed items' line numbers to standard error.
  void write() const;

 private:
  char* room(std::size_t bytes);

  bool hex_;
  std::vector<char> text_;
  std::size_t used_ = 0;
  std::string complaints_;
};

}  // namespace modlane::cli
