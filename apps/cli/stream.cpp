#include "stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "progress.hpp"
#include "relay.hpp"

namespace modlane::cli {
namespace {

using namespace std::chrono_literals;
using Clock = Progress::Clock;

/// Enough to hide the cost of a call to the engine, and few enough to stay in cache.
constexpr std::size_t items_per_thread = 4096;
constexpr std::size_t first_items_per_thread = 32;

// For all threads together: text, and what does not grow with it.
constexpr std::size_t text_bytes = std::size_t{16} << 20;
constexpr std::size_t items_bytes = std::size_t{40} << 20;
/// Lines that pass their thread's share of the text are taken by as few threads as this holds.
constexpr std::size_t long_lines_bytes = std::size_t{64} << 20;

/// A failure's cause is held three times.
constexpr std::size_t failure_bytes = 512;

/// A block on its way from text to text.
struct Station {
  Handler handler;
  Printer printer{};
  Block block{};
  Handled handled{};
  Clock::duration work{};

  void compute(const Engine& engine) {
    const Clock::time_point start = Clock::now();
    printer.clear();
    handled = handler(engine, block, printer);
    work = Clock::now() - start;
  }
};

/// Slow blocks go one at a time, with all threads inside the engine, so that even a short input is
/// shared out. Once a full block proves quick, each thread takes whole blocks, text and all.
class Stream {
 public:
  Stream(const std::string& file, std::size_t longest_line) : reader_(file, longest_line) {}

  Exit run(const Engine& engine, const Handler& handler, std::size_t most) {
    const unsigned threads = engine.threads();
    if (const Handler quick = run_while_slow(engine, handler, most)) {
      const BlockLimits limits{(most + threads - 1) / threads, text_bytes / threads};
      for (bool again = true; again;) again = run_side_by_side(engine, quick, limits);
    }
    return exit_;
  }

 private:
  /// Gives the handler to go on with, or none at the end of the input.
  Handler run_while_slow(const Engine& engine, const Handler& handler, std::size_t most) {
    Station station{handler};
    // Progress is drawn between blocks, so they start small and grow only while they are quick.
    std::size_t limit =
        progress_.wanted() ? std::min(most, first_items_per_thread * engine.threads()) : most;
    while (reader_.read({limit, text_bytes}, station.block)) {
      station.compute(engine);
      deliver(station);
      if (limit == most && station.block.full && station.handled.arithmetic < 250ms &&
          station.handled.past_header) {
        station.block = {};
        station.compute(engine);
        return std::move(station.handler);
      }
      if (station.work < 2s) limit = std::min(most, 2 * limit);
    }
    return {};
  }

  /// True if long lines sent threads away, and there is now work for them all again.
  bool run_side_by_side(const Engine& engine, const Handler& handler, BlockLimits limits) {
    const Engine single = engine.with_threads(1);
    const std::size_t threads = engine.threads();
    std::size_t team = threads;
    bool again = false;
    Relay relay(threads);
    engine.share_out(threads, [&](std::size_t thread) {
      Station station{handler};
      const auto take = [&] {
        if (thread >= team || again || !reader_.read(limits, station.block)) return false;
        const std::size_t room = long_lines_bytes / (station.block.text.size() + 1);
        again = team < threads && room >= threads;
        team = std::clamp<std::size_t>(room, 1, team);
        return true;
      };
      relay.run(take, [&] { station.compute(single); }, [&] { deliver(station); });
    });
    relay.rethrow();
    return again;
  }

  void deliver(const Station& station) {
    if (station.printer.any_failed()) exit_ = Exit::items_failed;
    if (station.printer.any_failed() || results_on_terminal_) progress_.erase();
    station.printer.write();
    progress_.add(station.block.lines.size(), station.work, station.block.share_done);
  }

  LineReader reader_;
  Progress progress_;
  bool results_on_terminal_ = ::isatty(STDOUT_FILENO) != 0;
  Exit exit_ = Exit::done;
};

}  // namespace

Exit stream_lines(const Engine& engine, const std::string& file, std::size_t item_bytes,
                  const Handler& handler, std::size_t longest_line) {
  const std::size_t most = std::clamp<std::size_t>(items_bytes / (item_bytes + failure_bytes), 1,
                                                   items_per_thread * engine.threads());
  return Stream(file, longest_line).run(engine, handler, most);
}

}  // namespace modlane::cli
