#pragma once

#include <array>
#include <cstddef>
#include <cstring>

namespace modlane::host {

inline constexpr std::size_t kernel_stack_bytes = 16384;  // An executable's frames take less.

// Registers that a kernel spills land on the stack, below the frame of its caller.
template <std::size_t Bytes>
[[gnu::noinline]] void wipe_stack() {
  std::array<char, Bytes> frames;
  explicit_bzero(frames.data(), frames.size());
}

}  // namespace modlane::host
