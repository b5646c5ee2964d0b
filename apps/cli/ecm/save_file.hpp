#pragma once

#include <string>
#include <string_view>

#include "descriptor.hpp"

namespace modlane::cli {

/// The file of -save or -savea.
class SaveFile {
 public:
  /// Throws if the file cannot be written, or exists and is not to be appended to.
  SaveFile(const std::string& path, bool append);

  /// Whole lines go in one write, so processes may share a file. Throws if it fails.
  void write(std::string_view lines) const;
  /// Waits for the disk, before the lines count as written.
  void sync() const;

 private:
  [[noreturn]] void fail(int cause) const;

  std::string failure_;
  Descriptor file_;
};

}  // namespace modlane::cli
