// One device's global memory.
#pragma once

#include <map>

#include "kernel.hpp"

namespace modlane::emulator {

// Fresh memory is filled with this, so that nothing can count on zeros.
inline constexpr std::byte junk{0xa5};

// A range of device addresses and the host memory behind it.
struct Region {
  u64 start = 0, size = 0;
  std::byte* data = nullptr;
  u64 lane_stride = 0;  // Local memory is separate for each lane.

  [[nodiscard]] bool holds(u64 address, u64 bytes) const {
    return bytes <= size && address - start <= size - bytes;
  }
};

class Memory {
 public:
  explicit Memory(u64 device) : next_(window(Space::global) + (device << device_shift)) {}

  static bool is_device_address(u64 address) {
    return address >> 60 == window(Space::global) >> 60;
  }
  static u64 device_of(u64 address) { return (address - window(Space::global)) >> device_shift; }

  // Addresses are far apart and never reused, so that a stray one hits nothing.
  u64 allocate(u64 size) {
    const u64 address = next_ + alignment;
    next_ += (size / gap + 2) * gap;
    blocks_[address].assign(size, junk);
    used_ += size;
    return address;
  }

  bool release(u64 address) {
    const auto block = blocks_.extract(address);
    if (block) used_ -= block.mapped().size();
    return !block.empty();
  }

  // The only allocation that might hold the address.
  Region find(u64 address) {
    auto it = blocks_.upper_bound(address);
    if (it == blocks_.begin()) return {};
    --it;
    return {it->first, it->second.size(), it->second.data()};
  }

  [[nodiscard]] u64 used() const { return used_; }
  [[nodiscard]] u64 allocations() const { return blocks_.size(); }

 private:
  static constexpr u64 device_shift = 56, gap = 1 << 24, alignment = 256;
  std::map<u64, std::vector<std::byte>> blocks_;
  u64 next_, used_ = 0;
};

}  // namespace modlane::emulator
