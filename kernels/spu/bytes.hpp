// Big-endian memory, which may hold a secret operand.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace modlane::kernels::spu {

// Zeros at first. It never grows, so that it leaves no copy behind.
class Bytes : std::vector<std::uint8_t> {
  using Base = std::vector<std::uint8_t>;

 public:
  explicit Bytes(std::size_t count) : Base(count) {}
  Bytes(Bytes&&) noexcept = default;
  Bytes& operator=(Bytes&&) = delete;
  ~Bytes() {
    if (!empty()) explicit_bzero(data(), size());
  }

  using Base::begin, Base::data, Base::end, Base::size, Base::operator[];
};

inline std::uint32_t load_big_endian(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return __builtin_bswap32(word);
}

inline void store_big_endian(std::uint8_t* bytes, std::uint32_t word) {
  word = __builtin_bswap32(word);
  std::memcpy(bytes, &word, sizeof word);
}

}  // namespace modlane::kernels::spu
