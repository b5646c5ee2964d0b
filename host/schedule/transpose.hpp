// Between numbers and packs, in which word j of all the lanes is contiguous.
#pragma once

#include <algorithm>

#include "host/schedule/column.hpp"
#include "kernels/backend.hpp"

namespace modlane::host {

// Two by two, which any 64-bit processor does in vector registers.
inline void transpose_pair(Limb* to, std::size_t step, const Limb* first, const Limb* second) {
  using Pair [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = Limb;
  const Pair upper = *reinterpret_cast<const Pair*>(first);
  const Pair lower = *reinterpret_cast<const Pair*>(second);
  *reinterpret_cast<Pair*>(to) = Pair{upper[0], lower[0]};
  *reinterpret_cast<Pair*>(to + step) = Pair{upper[1], lower[1]};
}

// Rows of an even number of words that is known, so that only one loop is left.
template <std::size_t Columns>
void transpose_short_rows(Limb* to, const Limb* from, std::size_t rows) {
  for (std::size_t r = 0; r < rows; r += 2, from += 2 * Columns) {
    for (std::size_t c = 0; c < Columns; c += 2) {
      transpose_pair(to + c * rows + r, rows, from + c, from + Columns + c);
    }
  }
}

inline void transpose(Limb* to, const Limb* from, std::size_t rows, std::size_t columns) {
  if (rows % 2 == 0 && columns == 4) return transpose_short_rows<4>(to, from, rows);
  if (rows % 2 == 0 && columns == 6) return transpose_short_rows<6>(to, from, rows);
  if (rows % 2 == 0 && columns == 8) return transpose_short_rows<8>(to, from, rows);
  const std::size_t even_rows = rows & ~std::size_t{1};
  const std::size_t even_columns = columns & ~std::size_t{1};
  for (std::size_t c = 0; c < even_columns; c += 2) {
    for (std::size_t r = 0; r < even_rows; r += 2) {
      transpose_pair(to + c * rows + r, rows, from + r * columns + c, from + (r + 1) * columns + c);
    }
  }
  for (std::size_t c = 0; even_rows != rows && c < even_columns; ++c) {
    to[c * rows + even_rows] = from[even_rows * columns + c];
  }
  for (std::size_t r = 0; even_columns != columns && r < rows; ++r) {
    to[even_columns * rows + r] = from[r * columns + even_columns];
  }
}

inline NumberView view_of(const NumberView& number) { return number; }

// One pack of numbers that lie anywhere: a vector for each word.
template <class Number>
void transpose_numbers(Limb* to, const Number* numbers, std::size_t lanes, std::size_t words) {
  const auto finish = [=](std::size_t lane, std::size_t done) {
    const NumberView number = view_of(numbers[lane]);
    for (std::size_t i = done; i < words; ++i) {
      to[i * lanes + lane] = i < number.size ? number.limbs[i] : 0;
    }
  };
  for (std::size_t lane = 0; lane + 1 < lanes; lane += 2) {
    const NumberView first = view_of(numbers[lane]);
    const NumberView second = view_of(numbers[lane + 1]);
    const std::size_t both = std::min(first.size, second.size) & ~std::size_t{1};
    for (std::size_t i = 0; i < both; i += 2) {
      transpose_pair(to + i * lanes + lane, lanes, first.limbs + i, second.limbs + i);
    }
    if (both == words) continue;
    finish(lane, both);
    finish(lane + 1, both);
  }
  if (lanes % 2 != 0) finish(lanes - 1, 0);
}

// One pack of numbers that lie back to back: a vector of signs, and one for each word.
inline void rows_to_pack(const kernels::Transposer& own, Limb* to, const Limb* rows,
                         std::size_t lanes, std::size_t words) {
  if (own.to_pack != nullptr) return own.to_pack(to, rows);
  std::fill_n(to, lanes, 0);
  transpose(to + lanes, rows, lanes, words);
}

}  // namespace modlane::host
