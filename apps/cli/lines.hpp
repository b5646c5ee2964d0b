// Input as blocks of numbered lines, in bounded memory.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace modlane::cli {

inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;

struct Line {
  std::string_view text;  ///< Without its LF, CRLF or CR; empty if too long.
  std::uint64_t number = 0;
  bool too_long = false;
};

class LineReader {
 public:
  /// "-" is standard input. This and read() throw if the input cannot be read or is UTF-16.
  explicit LineReader(const std::string& path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  /// Gives up to `limit` lines, valid until the next call, and fewer if the input pauses.
  /// False at the end of the input.
  bool read(std::size_t limit, std::vector<Line>& lines);
  /// The share of the input that has been given out, if its size is known.
  [[nodiscard]] std::optional<double> share_done() const;

 private:
  using Clock = std::chrono::steady_clock;

  void split(std::size_t limit, std::vector<Line>& lines);
  [[nodiscard]] std::size_t find(char c, std::size_t from) const;
  [[nodiscard]] bool ready(Clock::time_point deadline) const;
  void fill();
  void drop_consumed();
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_ = 0;
  bool owned_ = false;
  std::uint64_t size_ = 0;  // 0 if unknown.

  std::unique_ptr<char[]> buffer_;
  std::uint64_t dropped_ = 0;  // Bytes of input before the buffer.
  std::size_t begin_ = 0;      // The start of the first line not yet given out.
  std::size_t end_ = 0;
  std::size_t next_lf_ = 0;  // There is no LF in [begin_, next_lf_).
  std::size_t next_cr_ = 0;  // Likewise.
  std::uint64_t number_ = 0;
  bool after_cr_ = false;  // An LF at begin_ belongs to the line before.
  bool skipping_ = false;  // Inside a line that has been given out as too long.
  bool ended_ = false;
};

}  // namespace modlane::cli
