// Files that hold secrets, read and written with no buffer in between.
#pragma once

#include <filesystem>
#include <string>

#include "host/schedule/buffer.hpp"
#include "modlane/curve_items.hpp"

namespace modlane::curves {

// Wiped when they go.
class SecretBytes {
 public:
  explicit SecretBytes(std::size_t size) : limbs_((size + 7) / 8), size_(size) {}
  [[nodiscard]] std::span<std::uint8_t> span() const {
    return {reinterpret_cast<std::uint8_t*>(limbs_.data()), size_};
  }

 private:
  host::Buffer limbs_;
  std::size_t size_;
};

// For a message. What looks like a key, given in place of its file, is not repeated.
std::string shown(const std::filesystem::path& path);

// As much as fits. Throws Error, as does the next.
Bytes read_file(const std::filesystem::path& path, std::span<std::uint8_t> room);

// With mode 0600, and synced to the disk. Never replaces a file or follows a link.
void write_new_file(const std::filesystem::path& path, std::string_view text);

}  // namespace modlane::curves
