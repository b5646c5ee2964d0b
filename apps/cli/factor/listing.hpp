// The items of `factor` between input and output. Its lanes are refilled as numbers finish, so it
// holds a window of them, and not a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "factor/journal.hpp"
#include "printer.hpp"

namespace modlane::cli {

/// " 2 2 3"
std::string spell_primes(std::span<const Power> primes);

class Listing {
 public:
  /// Where an item stands in the input.
  struct Origin {
    std::uint64_t line = 0;
    std::optional<double> share_done;
  };

  /// The journal may be null.
  Listing(Factorizer& factorizer, Journal* journal) : factorizer_(&factorizer), journal_(journal) {}

  void add(const Integer& n, Origin origin);
  void add_failure(std::string cause, Origin origin);
  /// Moves the finished items at the front to the printer, and counts them.
  std::size_t drain(Printer& printer);

  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] const Origin& front() const { return items_.front().origin; }
  /// The limbs of the numbers held, and a few more for each item.
  [[nodiscard]] std::size_t weight() const { return weight_; }

 private:
  enum class Kind : std::uint8_t { working, finished, failed };
  struct Item {
    Origin origin;
    Kind kind;
    std::string text;  // The output line, or the cause.
    std::size_t weight;
  };

  void hold(Origin origin, Kind kind, std::string text, std::size_t limbs);

  Factorizer* factorizer_;
  Journal* journal_;
  std::deque<Item> items_;
  std::size_t weight_ = 0;
};

}  // namespace modlane::cli
