#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "output.hpp"

namespace modlane::cli {

using namespace std::chrono_literals;

Progress::Progress() : wanted_(::isatty(STDERR_FILENO) != 0) {}

void Progress::add(std::uint64_t items, Clock::duration work, std::optional<double> share_done) {
  items_ += items;
  work_ += work;
  const Clock::time_point now = Clock::now();
  if (!wanted_ || work_ < 1s || (visible_ && now - drawn_ < 200ms)) return;

  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::string text =
      fmt::format("{} items, {:.0f} a second", items_, static_cast<double>(items_) / seconds);
  if (share_done && *share_done > 0) {
    const long left = std::lround(seconds * (1 - *share_done) / *share_done);
    text += fmt::format(", {:.0f}%, about {}:{:02}:{:02} left", 100 * *share_done, left / 3600,
                        left / 60 % 60, left % 60);
  }
  write_err("\r" + text + "\x1b[K");
  visible_ = true;
  drawn_ = now;
}

void Progress::erase() {
  if (visible_) write_err("\r\x1b[K");
  visible_ = false;
}

}  // namespace modlane::cli
