// Seeded numbers that lean towards the values at which carries and corrections go wrong.
#pragma once

#include <cstddef>
#include <cstdint>

#include "modlane/engine.hpp"
#include "tests/support/numbers.hpp"

namespace modlane::test {

class Random {
 public:
  explicit Random(std::uint64_t seed);
  ~Random();
  Random(const Random&) = delete;
  Random& operator=(const Random&) = delete;

  std::size_t below(std::size_t limit);
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  // Exactly that long: as often as not, made of long runs of ones and zeros.
  Integer number(std::size_t bits);
  Integer odd(std::size_t bits) { return number(bits) | 1; }
  // Of either sign and any length up to `bits`.
  Numbers integers(std::size_t count, std::size_t bits);
  // In [0, m), with some at each end.
  Integer residue(const Integer& m);
  Numbers residues(std::size_t count, const Integer& m);
  Numbers residues(const Numbers& moduli);
  // Odd and even, of any length up to `bits`.
  Numbers moduli(std::size_t count, std::size_t bits);

  // The largest, the smallest and a random modulus of that length: the odd ones, then the even.
  Numbers hard_moduli(unsigned bits);
  // Of about this length, which is at least 8, and of a form that the reduction takes.
  Integer modulus_for(Reduction reduction, unsigned bits);
  // Residues that are extreme as they are or as `method` holds them, then a few random ones.
  Numbers hard_residues(const Integer& m, const Method& method);

 private:
  gmp_randstate_t state_;
};

}  // namespace modlane::test
