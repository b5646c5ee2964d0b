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

class Ledger {
 public:
  struct Account {
    Factorization known;
    std::size_t open = 0;  ///< Pieces, wherever they wait.
    double seconds = 0;
  };

  /// Does its trial division.
  void add(Factorizer::Partial partial);
  std::optional<Factorization> take();

  [[nodiscard]] const std::deque<Account>& accounts() const { return accounts_; }
  [[nodiscard]] std::uint64_t first_place() const { return first_place_; }
  Account& operator[](std::uint64_t place) { return accounts_[place - first_place_]; }

  /// Pieces that may be prime. They have no factor that trial division would find.
  Queue& untested() { return untested_; }
  [[nodiscard]] const Queue& untested() const { return untested_; }

  // Each closes a piece.
  void accept_prime(Piece& piece);
  void give_up(Piece& piece);
  /// The parts keep the piece's place in the search.
  void split(Piece& piece, std::span<const Integer> divisors);

 private:
  Factorization& close(Piece& piece);
  void open(std::uint64_t place, Factorizer::Cofactor cofactor);

  std::deque<Account> accounts_;
  std::uint64_t first_place_ = 0;
  Queue untested_;
};

}  // namespace modlane::factoring
