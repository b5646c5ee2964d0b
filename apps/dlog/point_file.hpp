// The format of a PointFile, and its reader. The file is text, and grows by whole lines.
//
//   modlane dlog 2
//   job JOB
//   SUM SEARCH RECORD
//
// JOB is the SHA-256 of the job's description, in hex. SEARCH is the first 16 digits of the SHA-256
// of a search's name. RECORD is bytes in base64, or "-", which drops that search's earlier lines.
// SUM is the first 16 digits of the SHA-256 of "JOB SEARCH RECORD". Version 1 has no "-".
#pragma once

#include <fstream>
#include <map>

#include "modlane/dlog_files.hpp"

namespace modlane::dlog {

// Where the lines are that have not been dropped. A line that is repeated counts once.
class LineIndex {
 public:
  void note(std::uint64_t offset, const std::string& line);

  [[nodiscard]] std::vector<std::string> searches() const;
  // In the order of the file.
  [[nodiscard]] std::vector<std::uint64_t> offsets() const;
  [[nodiscard]] std::vector<std::uint64_t> offsets(const std::string& search) const;
  [[nodiscard]] std::uint64_t live_bytes() const { return live_bytes_; }
  [[nodiscard]] std::uint64_t dead_bytes() const { return all_bytes_ - live_bytes_; }

 private:
  struct Lines {
    std::map<std::string, std::uint64_t> offsets;  // By SUM.
    std::uint64_t bytes = 0;
  };

  std::map<std::string, Lines> searches_;
  std::uint64_t all_bytes_ = 0;
  std::uint64_t live_bytes_ = 0;
};

class PointReader {
 public:
  // Throws unless the file is such a checkpoint, or the start of one.
  explicit PointReader(const std::string& path);

  // The path in quotes, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  // The JOB field, which is empty if the file ends before it.
  [[nodiscard]] const std::string& job() const { return job_; }
  // The offset of the version's digit, if that is 1.
  [[nodiscard]] std::optional<std::size_t> old_version_at() const { return old_version_at_; }

  // Gives each sound line with its offset, and warns of how many were not. Returns
  // the file's length without a torn last line.
  std::uint64_t scan(const std::function<void(std::uint64_t, const std::string&)>& use,
                     const Notify& warn);
  // Throws Error if the line is no longer sound.
  std::string line_at(std::uint64_t offset);

 private:
  bool next(std::string& line);

  std::string name_;
  std::ifstream file_;
  std::string job_;
  std::optional<std::size_t> old_version_at_;
};

}  // namespace modlane::dlog
