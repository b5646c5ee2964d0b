// What each operation should give, by GMP, and the comparison of a whole batch with that.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "modlane/engine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/numbers.hpp"

namespace modlane::test {

struct Expected {
  Expected(Status failure) : status(failure) {}
  template <class Number>
  Expected(Number number) : value(std::move(number)) {}

  Status status = Status::ok;
  Integer value;
};

Expected sum(const Integer& a, const Integer& b, const Integer& m);
Expected difference(const Integer& a, const Integer& b, const Integer& m);
Expected product(const Integer& a, const Integer& b, const Integer& m);
Expected power(const Integer& a, const Integer& e, const Integer& m);
Expected negation(const Integer& a, const Integer& m);
Expected square(const Integer& a, const Integer& m);
Expected inverse(const Integer& a, const Integer& m);
Expected reduced(const Integer& a, const Integer& m);
inline Expected itself(const Expected& x) { return x; }

// Describes the first item that is not as expected; empty if there is none. The limbs of a failed
// item must be zero.
std::string first_difference(const Results& results, std::size_t count,
                             const std::function<Expected(std::size_t)>& expected);

// Records as text, to compare and to show.
std::string spell(const std::vector<Emitted>& records);

namespace detail {

template <class T>
std::size_t length(const std::vector<T>& column, std::size_t /*others*/) {
  return column.size();
}
inline std::size_t length(const Integer& /*shared*/, std::size_t others) { return others; }

template <class T>
const T& item(const std::vector<T>& column, std::size_t i) {
  return column[i];
}
inline Integer item(const Integer& shared, std::size_t /*i*/) { return shared; }

}  // namespace detail

// Item i should be oracle(columns[i]...), where a column is a vector or one Integer for all items.
template <class Oracle, class... Columns>
std::string compare(const Results& results, const Oracle& oracle, const Columns&... columns) {
  std::size_t count = 1;
  ((count = detail::length(columns, count)), ...);
  return first_difference(results, count, [&](std::size_t i) -> Expected {
    return oracle(detail::item(columns, i)...);
  });
}

// One assertion for the batch. The arguments are those of compare().
#define CHECK_ITEMS(...) CHECK_NO_COMPLAINT(modlane::test::compare(__VA_ARGS__))

// Checks every operation that needs no loop: add, sub, mul, neg, sqr and reduce.
template <class Moduli>
void check_arithmetic(const Engine& engine, const Numbers& a, const Numbers& b, const Moduli& m) {
  CHECK_ITEMS(engine.add(a, b, m), sum, a, b, m);
  CHECK_ITEMS(engine.sub(a, b, m), difference, a, b, m);
  CHECK_ITEMS(engine.mul(a, b, m), product, a, b, m);
  CHECK_ITEMS(engine.neg(a, m), negation, a, m);
  CHECK_ITEMS(engine.sqr(a, m), square, a, m);
  CHECK_ITEMS(engine.reduce(a, m), reduced, a, m);
}

}  // namespace modlane::test
