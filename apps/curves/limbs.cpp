#include "apps/curves/limbs.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace modlane::curves {
namespace {

static_assert(std::endian::native == std::endian::little);

// As `&&`, which may branch.
bool both(bool a, bool b) { return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0; }

}  // namespace

bool read_big_endian(Bytes bytes, std::span<Limb> number) {
  std::size_t left = bytes.size();
  for (Limb& limb : number) {
    limb = 0;
    if (left >= sizeof limb) {
      left -= sizeof limb;
      std::memcpy(&limb, &bytes[left], sizeof limb);
      limb = __builtin_bswap64(limb);
    } else {
      for (const std::uint8_t byte : bytes.first(std::exchange(left, 0))) limb = limb << 8 | byte;
    }
  }
  return all_zero(bytes.first(left));
}

void write_big_endian(std::span<const Limb> number, std::span<std::uint8_t> bytes) {
  std::size_t left = bytes.size();
  const Limb* limb = number.data();
  for (; left >= sizeof(Limb); left -= sizeof(Limb)) {
    const Limb swapped = __builtin_bswap64(*limb++);
    std::memcpy(&bytes[left - sizeof(Limb)], &swapped, sizeof(Limb));
  }
  for (std::size_t i = 0; i < left; ++i) bytes[left - 1 - i] = *limb >> 8 * i;
}

void read_little_endian(Bytes bytes, std::span<Limb> number) {
  std::memcpy(number.data(), bytes.data(), number.size_bytes());
}

void write_little_endian(std::span<const Limb> number, std::span<std::uint8_t> bytes) {
  std::memcpy(bytes.data(), number.data(), bytes.size());
}

bool is_below(std::span<const Limb> number, const Integer& bound) {
  Limb borrow = 0;
  for (std::size_t i = 0; i < number.size(); ++i) {
    const Limb a = number[i];
    const Limb b = mpz_getlimbn(bound.get_mpz_t(), static_cast<mp_size_t>(i));
    borrow = ((~a & b) | (~(a ^ b) & (a - b - borrow))) >> 63;
  }
  return borrow != 0;
}

bool is_scalar(std::span<const Limb> number, const Integer& order) {
  return both(is_below(number, order), !all_zero(number));
}

bool read_scalar(Bytes bytes, const Integer& order, std::span<Limb> number) {
  const bool fits = read_big_endian(bytes, number);
  return both(fits, is_scalar(number, order));
}

void assign(std::span<Limb> number, const Integer& value) {
  for (std::size_t i = 0; i < number.size(); ++i) {
    number[i] = mpz_getlimbn(value.get_mpz_t(), static_cast<mp_size_t>(i));
  }
}

void assign(std::span<Limb> number, Limb value) {
  for (Limb& limb : number) limb = std::exchange(value, 0);
}

LimbColumn::operator Operand() const {
  if (count_ == 1) return Operand::SharedLimbs{(*this)[0]};
  return LimbArray{{limbs_.data(), limbs_.size()}, width_};
}

}  // namespace modlane::curves
