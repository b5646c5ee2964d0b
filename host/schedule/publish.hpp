// Marks each place where something that was computed from secrets becomes public, such as whether
// an item failed. The constant-time check treats all else as secret: see docs/security.md.
#pragma once

#include <cstddef>
#include <span>

namespace modlane::host {

// Null, unless that check is running.
inline void (*on_publish)(const void* bytes, std::size_t count) = nullptr;

template <class T>
void publish(std::span<T> values) {
  if (on_publish != nullptr) on_publish(values.data(), values.size_bytes());
}

inline bool publish(bool value) {
  publish(std::span(&value, 1));
  return value;
}

}  // namespace modlane::host
