// The numbers under way, in input order, and what is known of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "apps/factor/pieces.hpp"

namespace modlane::factoring {

/// Takes pieces through the cheap steps: trial division, primality and roots.
class Ledger {
 public:
  struct Account {
    Factorization known;
    std::size_t open = 0;  ///< Pieces, wherever they wait.
    double seconds = 0;
  };

  void add(Factorizer::Partial partial);
  std::optional<Factorization> take();

  [[nodiscard]] const std::deque<Account>& accounts() const { return accounts_; }
  [[nodiscard]] std::uint64_t first_place() const { return first_place_; }
  Account& operator[](std::uint64_t place) { return accounts_[place - first_place_]; }

  /// Pieces that may be prime. They have no factor that trial division would find.
  [[nodiscard]] const Queue& untested() const { return untested_; }
  /// Tests the oldest `count`, and gives the composites that are not perfect powers.
  std::vector<Queue::node_type> test(const Engine& engine, std::size_t count);

  /// Replaces a piece by its parts, which keep its place in the search.
  void split(Queue::node_type piece, std::span<const Integer> divisors);
  void give_up(Queue::node_type piece);

 private:
  void open(std::uint64_t place, Factorizer::Cofactor cofactor);

  std::deque<Account> accounts_;
  std::uint64_t first_place_ = 0;
  Queue untested_;
};

}  // namespace modlane::factoring
