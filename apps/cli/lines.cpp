#include "lines.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

using namespace std::chrono_literals;

/// Room for thousands of lines of the widest numbers. Short lines touch only its start.
constexpr std::size_t buffer_bytes = 16 * max_line_bytes;
constexpr std::size_t read_bytes = std::size_t{1} << 17;

/// A block closes when the input pauses this long, or has trickled for that long.
constexpr int pause_ms = 2;
constexpr auto longest_wait = 100ms;

/// By its byte order mark, or by the NUL in each of two ASCII characters.
bool is_utf16(std::string_view start) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return true;
  const auto nul = [&](std::size_t at) { return start[at] == '\0'; };
  return start.size() >= 4 && nul(0) == nul(2) && nul(1) == nul(3) && nul(0) != nul(1);
}

}  // namespace

LineReader::LineReader(const std::string& path)
    : name_(path == "-" ? "standard input" : fmt::format("'{}'", printable(path, 200))),
      owned_(path != "-"),
      buffer_(std::make_unique_for_overwrite<char[]>(buffer_bytes)) {
  descriptor_ = owned_ ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  struct stat status{};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) fail();
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

LineReader::~LineReader() {
  if (owned_) ::close(descriptor_);
}

bool LineReader::read(std::size_t limit, std::vector<Line>& lines) {
  lines.clear();
  const Clock::time_point deadline = Clock::now() + longest_wait;
  for (;; fill()) {
    // Moving bytes is safe only before any line points at them, and cheap when few are left.
    if (lines.empty() && begin_ >= end_ - begin_) drop_consumed();
    split(limit, lines);
    if (lines.size() == limit || ended_) return !lines.empty();
    if (lines.empty()) {
      drop_consumed();
    } else if (end_ == buffer_bytes || !ready(deadline)) {
      return true;
    }
  }
}

std::optional<double> LineReader::share_done() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(dropped_ + begin_) / static_cast<double>(size_));
}

void LineReader::split(std::size_t limit, std::vector<Line>& lines) {
  while (lines.size() < limit && begin_ < end_) {
    if (std::exchange(after_cr_, false) && buffer_[begin_] == '\n') {
      ++begin_;
      continue;
    }
    next_lf_ = find('\n', std::max(next_lf_, begin_));
    next_cr_ = find('\r', std::max(next_cr_, begin_));
    const std::size_t stop = std::min(next_lf_, next_cr_);
    const bool complete = stop < end_ || ended_;
    const bool too_long = stop - begin_ > max_line_bytes;
    if (!complete && !too_long && !skipping_) return;
    if (!skipping_) {
      lines.push_back({{&buffer_[begin_], too_long ? 0 : stop - begin_}, ++number_, too_long});
    }
    skipping_ = !complete;
    after_cr_ = next_cr_ < next_lf_;
    begin_ = std::min(stop + 1, end_);
  }
}

std::size_t LineReader::find(char c, std::size_t from) const {
  return std::min(std::string_view(buffer_.get(), end_).find(c, from), end_);
}

bool LineReader::ready(Clock::time_point deadline) const {
  pollfd input{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return ::poll(&input, 1, Clock::now() < deadline ? pause_ms : 0) > 0;
}

void LineReader::fill() {
  // Waiting here also serves a descriptor that was left non-blocking.
  pollfd input{.fd = descriptor_, .events = POLLIN, .revents = 0};
  ::poll(&input, 1, -1);
  const ssize_t count =
      ::read(descriptor_, &buffer_[end_], std::min(read_bytes, buffer_bytes - end_));
  if (count < 0) fail();
  ended_ = count == 0;
  end_ += static_cast<std::size_t>(count);
  if (number_ == 0 && is_utf16({buffer_.get(), end_})) {
    throw Error(name_ + " is UTF-16; save it as UTF-8 or ASCII");
  }
}

void LineReader::drop_consumed() {
  if (begin_ == 0) return;
  std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
  dropped_ += begin_;
  end_ -= begin_;
  begin_ = next_lf_ = next_cr_ = 0;
}

void LineReader::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot read " + name_);
}

}  // namespace modlane::cli
