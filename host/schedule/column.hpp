// One view of every kind of operand, and one of every place that results go to.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "modlane/operand.hpp"
#include "modlane/status.hpp"

namespace modlane::host {

struct Place;
struct Resident;

static_assert(std::is_same_v<mp_limb_t, Limb>, "modlane needs a GMP with 64-bit limbs");

struct NumberView {
  const Limb* limbs = nullptr;
  std::size_t size = 0;
  bool negative = false;
};

inline NumberView view_of(const Integer& integer) {
  mpz_srcptr value = integer.get_mpz_t();
  return {value->_mp_d, mpz_size(value), mpz_sgn(value) < 0};
}

// Which rows of the storage a view shows: every `stride`th from `first`, or the rows that are
// listed at those places. Each round of a job moves `first` on by `round_step`.
struct Selection {
  std::size_t first = 0;
  const std::size_t* listed = nullptr;
  std::size_t stride = 1;
  std::ptrdiff_t round_step = 0;

  std::size_t operator[](std::size_t i) const {
    return listed != nullptr ? listed[first + i * stride] : first + i * stride;
  }
  [[nodiscard]] bool consecutive() const { return listed == nullptr && stride == 1; }
  // The same from its item i on.
  [[nodiscard]] Selection from(std::size_t i) const {
    return {first + i * stride, listed, stride, round_step};
  }
  void next_round() { first += round_step; }
};

// Numbers back to back: `width` limbs each, or from offsets[row] up to offsets[row + 1].
struct Rows {
  std::size_t width = 0;
  const std::size_t* offsets = nullptr;

  [[nodiscard]] std::size_t start(std::size_t row) const {
    return offsets != nullptr ? offsets[row] : row * width;
  }
  [[nodiscard]] std::size_t size(std::size_t row) const {
    return offsets != nullptr ? offsets[row + 1] - offsets[row] : width;
  }
};

struct Column {
  explicit Column(const Operand& operand);
  // These leave the statuses out.
  static Column of(const Resident& resident);
  static Column of(const Place& place);
  static Column state(const Resident& resident);
  // Rows of residues that are below a modulus of so many bits, and as many limbs.
  static Column reduced(std::span<const Limb> rows, std::size_t modulus_bits);

  [[nodiscard]] Column selecting(Selection items) const {
    Column column = *this;
    column.selection = items;
    return column;
  }

  [[nodiscard]] std::size_t row(std::size_t item) const { return shared ? 0 : selection[item]; }

  [[nodiscard]] NumberView operator[](std::size_t item) const {
    if (integers == nullptr) return {limbs + rows.start(row(item)), rows.size(row(item))};
    return view_of(integers[row(item)]);
  }

  // Visits the first `size` of these items. A run of Integers, the usual case, gets a tight loop.
  template <class Visit>
  void for_each(Selection items, std::size_t size, Visit visit) const {
    if (integers != nullptr && !shared && selection.consecutive() && items.consecutive()) {
      for (const Integer& each : std::span(&integers[row(items.first)], size)) visit(view_of(each));
    } else {
      for (std::size_t i = 0; i < size; ++i) visit((*this)[items[i]]);
    }
  }

  // Declared: only an Integer's length comes from its value.
  [[nodiscard]] std::size_t length(const NumberView& number) const {
    if (integers == nullptr || number.size == 0) return std::min(64 * number.size, most_bits);
    return 64 * number.size - std::countl_zero(number.limbs[number.size - 1]);
  }

  // True when no item needs to be looked at to know its length and sign.
  [[nodiscard]] bool uniform() const {
    return shared || (integers == nullptr && rows.offsets == nullptr);
  }

  bool shared = false;
  std::size_t count = 1;
  Selection selection;
  const Integer* integers = nullptr;
  const Limb* limbs = nullptr;
  Rows rows;
  std::size_t most_bits = SIZE_MAX;  // Of a row.
  const Status* status = nullptr;    // By row.
  const Resident* resident = nullptr;
  bool is_secret_modulus = false;
  bool is_state = false;
  bool is_arguments = false;
  std::span<const std::uint32_t> arguments;

 private:
  Column() = default;
};

// The one length of the per-item operands so far, and of another.
inline std::size_t same_length(std::optional<std::size_t> so_far, std::size_t length) {
  if (!so_far || *so_far == length) return length;
  throw Error("operands have different lengths: " + std::to_string(*so_far) + " and " +
              std::to_string(length));
}

inline bool too_large(const NumberView& number) { return 64 * number.size > max_operand_bits; }

// Whether a row's number has failed already, or passes the limit.
inline Status status_of(const Column& column, std::size_t item) {
  if (column.status != nullptr && column.status[column.row(item)] != Status::ok) {
    return column.status[column.row(item)];
  }
  return too_large(column[item]) ? Status::operand_too_large : Status::ok;
}

// Whether there is one plain modulus: a shared one, or that of a call with one item, as in C.
inline bool is_lone_modulus(const Column& moduli) {
  return moduli.count == 1 && moduli.resident == nullptr && moduli.status == nullptr;
}

// The first of so many items for which that is not Status::ok, or else `count`.
std::size_t first_failure(const Column& column, std::size_t count);

// The same without leading zero limbs. Only for a public number.
inline NumberView trimmed(NumberView number) {
  number.size = significant({number.limbs, number.size}).size();
  return number;
}

// A read-only GMP view of a public number.
inline mpz_srcptr as_integer(mpz_ptr view, const NumberView& number) {
  static const Limb zero = 0;
  const auto size = static_cast<int>(trimmed(number).size);
  const mpz_t made = MPZ_ROINIT_N(const_cast<Limb*>(size == 0 ? &zero : number.limbs),
                                  number.negative ? -size : size);
  *view = *made;
  return view;
}

struct Place {
  Limb* limbs = nullptr;
  Rows rows{};
  Selection selection{};
  const Resident* resident = nullptr;

  [[nodiscard]] Place selecting(Selection items) const { return {limbs, rows, items, resident}; }
  [[nodiscard]] std::span<Limb> operator[](std::size_t item) const {
    return {limbs + rows.start(selection[item]), rows.size(selection[item])};
  }
};

}  // namespace modlane::host
