// Controls for the emulated CUDA machine. Linking modlane_emulator in place of the CUDA runtime
// makes a program's kernels run on a PTX interpreter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace modlane::emulator {

inline constexpr int max_devices = 8;

struct Counters {
  bool touched = false;  // By any call other than those that register kernels.
  std::array<std::uint64_t, max_devices> launches{};
  std::uint64_t warp_instructions = 0;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t pageable_bytes = 0;  // The part of the two above that was not pinned.
  std::uint64_t streams_created = 0;
  std::uint64_t allocations = 0;  // Device and pinned, failed ones included.
  std::uint64_t live_allocations = 0;
  std::uint64_t live_pinned_allocations = 0;
};

Counters counters();

// The cause of the latest kernel fault or refused call, as printed on stderr.
std::string last_fault();

// Restores the default machine, revives lost devices, removes planted faults and zeroes the
// counters. Allocations and streams stay valid.
void reset();

// The default is MODLANE_EMULATOR_DEVICES, or 2. With 0 there is no driver.
void set_device_count(int count);

// For each device. The default is MODLANE_EMULATOR_MEMORY, in bytes, or 256 MiB.
void set_device_memory(std::size_t bytes);

// Fails the n-th next device or pinned allocation, counting from 1. 0 cancels.
void fail_allocation(std::uint64_t n);

// Gives the device a sticky error: now, or in place of its n-th next kernel.
void lose_device(int device, std::uint64_t n = 0);

// The edit sees each kernel's mangled name and its text, from ".entry" to the closing brace,
// before the next launch of that kernel. An empty function restores the originals.
using PtxEdit = std::function<void(std::string_view kernel, std::string& ptx)>;
void edit_ptx(PtxEdit edit);

}  // namespace modlane::emulator
