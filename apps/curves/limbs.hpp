// Byte strings as limbs for the engine, and back. Time depends only on lengths.
#pragma once

#include <span>
#include <vector>

#include "modlane/curve_items.hpp"
#include "modlane/operand.hpp"
#include "modlane/secrets.hpp"

namespace modlane::curves {

// Returns false if the number does not fit.
bool read_big_endian(Bytes bytes, std::span<Limb> number);
// Writes the low bytes of the number, which has at least that many.
void write_big_endian(std::span<const Limb> number, std::span<std::uint8_t> bytes);

// There are as many bytes as the number has.
void read_little_endian(Bytes bytes, std::span<Limb> number);
void write_little_endian(std::span<const Limb> number, std::span<std::uint8_t> bytes);

// The bound has no more limbs than the number.
bool is_below(std::span<const Limb> number, const Integer& bound);
// Tells whether the number is in [1, order).
bool is_scalar(std::span<const Limb> number, const Integer& order);
// Reads a number, and tells whether it is in [1, order).
bool read_scalar(Bytes bytes, const Integer& order, std::span<Limb> number);

void assign(std::span<Limb> number, const Integer& value);
void assign(std::span<Limb> number, Limb value);

// A number for each item, in memory that is wiped. A column of one number is shared by all items.
class LimbColumn {
 public:
  LimbColumn(std::size_t count, std::size_t bits)
      : count_(count), width_((bits + 63) / 64), limbs_(count * width_) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::span<Limb> operator[](std::size_t item) const {
    return {limbs_.data() + (count_ == 1 ? 0 : item * width_), width_};
  }
  [[nodiscard]] Destination rows(std::size_t first, std::size_t count) const {
    return {{limbs_.data() + first * width_, count * width_}, width_};
  }
  operator Operand() const;

 private:
  std::size_t count_;
  std::size_t width_;
  WipedLimbs limbs_;
};

}  // namespace modlane::curves
