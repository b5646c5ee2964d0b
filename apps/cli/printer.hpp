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
  Printer(bool hex, unsigned threads) : hex_(hex), parts_(threads) {}

  /// A failure to read an item takes the place of its result. `lines` gives the line numbers.
  void format(const Evaluation& results, std::span<const std::string> failures,
              std::span<const Line> lines);
  [[nodiscard]] bool any_failed() const;
  /// Results go to standard output, and the failed items' line numbers to standard error.
  void write() const;

 private:
  /// One thread's share of the block, on cache lines of its own.
  struct alignas(128) Part {
    char* room(std::size_t bytes);

    std::vector<char> text;
    std::size_t used = 0;
    std::string complaints;
  };

  bool hex_;
  std::vector<Part> parts_;
};

}  // namespace modlane::cli
