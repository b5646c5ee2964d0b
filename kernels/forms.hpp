// What a special reduction needs to know of a modulus's form. docs/reductions.md has the bounds.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace modlane::kernels {

// Taschwer's addition and subtraction matrices for m = f(2^word_bits), a column at a time: word j
// of the result is word j of the product, plus and minus the words that column j lists.
struct Matrices {
  struct Column {
    std::vector<std::uint32_t> plus, minus;
    bool operator==(const Column&) const = default;
  };
  unsigned word_bits = 0;
  unsigned words = 0;  // Of a product.
  std::vector<Column> columns;

  // Long words are summed in equal pieces of at most this length, so that the sums fit a lane.
  static constexpr unsigned max_piece_bits = 48;
  [[nodiscard]] unsigned pieces() const { return (word_bits - 1) / max_piece_bits + 1; }
  bool operator==(const Matrices&) const = default;
};

// No column of Matrices lists more words.
inline constexpr unsigned max_solinas_weight = 255;

// Compares what it points to.
struct SharedMatrices : std::shared_ptr<const Matrices> {
  bool operator==(const SharedMatrices& other) const {
    return get() == other.get() || (*this && other && **this == *other);
  }
};

struct Form {
  // Pseudo-Mersenne and generalized Mersenne: m = 2^power - c, with |c| <= 2^power / 3.
  unsigned power = 0;
  unsigned c_bits = 0;
  bool c_negative = false;
  SharedMatrices matrices{};

  // Cyclotomic: m = 1 + t + ... + t^(coefficients - 1), for an even t >= 8.
  unsigned coefficients = 0;
  unsigned t_bits = 0;
  unsigned t_zeros = 0;

  bool operator==(const Form&) const = default;
};

// How the cyclotomic kernels work in one radix.
struct Cyclotomy {
  unsigned width;   // Limbs in a coefficient.
  bool chained;     // Granger's Algorithm 2, for any even t. Otherwise his Algorithm 4.
  unsigned shift;   // A round of reduction divides by 2^shift.
  unsigned rounds;  // Enough to make a product's coefficients as short as its factors'.
};

constexpr Cyclotomy cyclotomy(const Form& form, unsigned limb_bits) {
  const unsigned growth = form.t_bits + 4 + std::bit_width(form.coefficients / 2 - 1);
  const auto rounds = [&](unsigned shift) { return (growth + shift - 1) / shift; };
  const unsigned zeros = std::min(form.t_zeros, limb_bits);
  const bool chained = rounds(zeros) > 2 * rounds(limb_bits);
  const unsigned shift = chained ? limb_bits : zeros;
  return {(form.t_bits + 1) / limb_bits + 1, chained, shift, rounds(shift)};
}

}  // namespace modlane::kernels
