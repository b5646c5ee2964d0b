// Scalar multiplication with signed odd digits, on recorded values, for any group law.
//
// A law has a Point for sums and an Entry for tables, with lift(entry), negated_if(mask, entry),
// doubled(point, count) and plus(point, entry, complete). For the generator's tables it also has
// known_sum() and known_negation() of Coordinates, row() for the numbers that a table holds of
// those, and entry() to make an Entry of them.
#pragma once

#include <vector>

#include "modlane/affine.hpp"
#include "modlane/values.hpp"

namespace modlane::curves {

inline constexpr unsigned window_bits = 5;  // At most, for a point that is not the generator.

// Scalars come as odd numbers of either sign, whose lowest bit is thus free: it is set if they are
// positive. Given a residue k, this is k where `positive`, and else the negative number -(m - k).
Residue odd_form(const Residue& k, const Mask& positive);

// How a scalar is cut into digits.
struct Recoding {
  unsigned teeth;      // The terms in a digit,
  unsigned spacing;    // and how many bits apart they are.
  unsigned doublings;  // Between rounds.
  unsigned rounds;
  unsigned safe_bits;  // No odd number of so many bits is a multiple of the order.

  static Recoding windows(unsigned bits, unsigned width, unsigned safe_bits);
  static Recoding comb(unsigned bits, unsigned teeth);

  // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a digit has at least one term.
  [[nodiscard]] unsigned entries() const { return 1U << (teeth - 1); }
  [[nodiscard]] unsigned complete_rounds() const;
};

// A table holds the digits whose top term is positive. Bit j of a position is set if term j is
// positive too.
struct Digit {
  Word position;
  Mask positive;
};

// A digit of k | 1. The last round has the `top` one.
Digit read_digit(const Recoding& recoding, const Scalar& k, const Index& round, bool top);

// The same for a scalar in the form of odd_form().
Digit read_signed_digit(const Recoding& recoding, const Scalar& k, const Index& round, bool top);

// Horner's rule. Each round adds term(which, round, top) for every `which` below `terms`.
template <class Law, class Term>
typename Law::Point sum_digits(const Law& law, const Recoding& recoding, std::size_t terms,
                               const Term& term) {
  typename Law::Point sum = Law::lift(term(0, recoding.rounds - 1, true));
  for (std::size_t which = 1; which < terms; ++which) {
    sum = law.plus(sum, term(which, recoding.rounds - 1, true), false);
  }
  const auto run_rounds = [&](unsigned end, unsigned count, bool complete) {
    if (count == 0) return;
    repeat(count, [&](const Index& done) {
      sum = law.doubled(sum, recoding.doublings);
      for (std::size_t which = 0; which < terms; ++which) {
        sum = law.plus(sum, term(which, (end - 1) - done, false), complete);
      }
    });
  };
  const unsigned last = Law::is_complete ? 0 : recoding.complete_rounds();
  run_rounds(recoding.rounds - 1, recoding.rounds - 1 - last, false);
  run_rounds(last, last, true);
  return sum;
}

// The multiples of a known point by every digit, in tables that all lanes share.
template <class Law>
class SharedDigits {
 public:
  SharedDigits(const Law& law, const Recoding& recoding, const Coordinates& point) {
    const std::vector<Coordinates> entries = recoding.spacing == 1
                                                 ? odd_multiples(law, recoding, point)
                                                 : comb_sums(law, recoding, point);
    last_ = entries.back();
    std::vector<std::vector<Integer>> columns;
    for (const Coordinates& entry : entries) {
      const std::vector<Integer> row = law.row(entry);
      columns.resize(row.size());
      for (std::size_t i = 0; i < row.size(); ++i) columns[i].push_back(row[i]);
    }
    for (const std::vector<Integer>& column : columns) tables_.emplace_back(column);
  }

  [[nodiscard]] const Coordinates& last() const { return last_; }

  [[nodiscard]] typename Law::Entry read(const Digit& digit, bool vartime) const {
    std::vector<Residue> row;
    row.reserve(tables_.size());
    for (const Table& table : tables_) {
      row.push_back(vartime ? table.gather_vartime(digit.position) : table.lookup(digit.position));
    }
    return Law::negated_if(!digit.positive, Law::entry(row));
  }

 private:
  static std::vector<Coordinates> odd_multiples(const Law& law, const Recoding& recoding,
                                                const Coordinates& point) {
    const Coordinates twice = law.known_sum(point, point);
    std::vector<Coordinates> entries{point};
    while (entries.size() < recoding.entries())
      entries.push_back(law.known_sum(entries.back(), twice));
    return entries;
  }

  static std::vector<Coordinates> comb_sums(const Law& law, const Recoding& recoding,
                                            Coordinates tooth) {
    std::vector<Coordinates> lower;
    while (lower.size() + 1 < recoding.teeth) {
      lower.push_back(tooth);
      for (unsigned i = 0; i < recoding.spacing; ++i) tooth = law.known_sum(tooth, tooth);
    }
    std::vector<Coordinates> entries{tooth};
    for (const Coordinates& each : lower) {
      const Coordinates negated = law.known_negation(each);
      for (std::size_t i = 0, size = entries.size(); i < size; ++i) {
        entries.push_back(law.known_sum(entries[i], each));
        entries[i] = law.known_sum(entries[i], negated);
      }
    }
    return entries;
  }

  std::vector<Table> tables_;
  Coordinates last_;
};

struct BaseMethod {
  // A table for each digit spares every doubling of the comb, but takes milliseconds to set up.
  bool windows;
  // A secret digit scans the whole table, and a public one reads a single entry.
  bool vartime;
};

// k times a known point whose order has so many bits. k is in the form of odd_form(), with
// |k| <= order.
template <class Law>
typename Law::Point fixed_multiple(const Law& law, Coordinates point, unsigned bits,
                                   const Scalar& k, BaseMethod method) {
  const bool vartime = method.vartime;
  if (!method.windows) {
    const Recoding recoding = Recoding::comb(bits, vartime ? 8 : 6);
    const SharedDigits<Law> table(law, recoding, point);
    return sum_digits(law, recoding, 1, [&](std::size_t, const Index& round, bool top) {
      return table.read(read_signed_digit(recoding, k, round, top), vartime);
    });
  }
  const Recoding recoding = Recoding::windows(bits, vartime ? 8 : 5, bits - 1);
  const auto next_term = [&](unsigned round) {
    const SharedDigits<Law> table(law, recoding, point);
    point = law.known_sum(table.last(), point);
    return table.read(read_signed_digit(recoding, k, round, round + 1 == recoding.rounds), vartime);
  };
  typename Law::Point sum = Law::lift(next_term(0));
  for (unsigned round = 1; round < recoding.rounds; ++round) {
    sum = law.plus(sum, next_term(round), (round + 1) * recoding.teeth > recoding.safe_bits);
  }
  return sum;
}

}  // namespace modlane::curves
