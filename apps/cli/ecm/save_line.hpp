// GMP-ECM's save files: a line of "TAG=value;" fields for each curve.
#pragma once

#include <string>
#include <string_view>

#include "ecm/job.hpp"

namespace modlane::cli {

/// False for a blank line or a comment.
bool holds_residue(std::string_view line);

/// Sets the job's input, family, sigma, x and b1_done. Unless the job's family is Edwards's, it is
/// that of a line without PARAM. Throws Error with the cause.
void read_save_line(std::string_view line, EcmJob& job);

std::string save_line(ecm::Family family, const Integer& sigma, std::uint64_t b1, const Number& n,
                      const Integer& x);

class SaveFile {
 public:
  /// Throws if the file cannot be written, or exists and is not to be appended to.
  SaveFile(const std::string& path, bool append);
  SaveFile(const SaveFile&) = delete;
  SaveFile& operator=(const SaveFile&) = delete;
  ~SaveFile();

  /// Whole lines go in one write, so processes may share a file. Throws if it fails.
  void write(std::string_view lines);
  /// Waits for the disk, before a checkpoint counts the lines as written.
  void sync() const;

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
};

}  // namespace modlane::cli
