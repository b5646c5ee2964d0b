#include "stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "printer.hpp"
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

std::size_t most_items(const Request& request, const Job& job, unsigned threads) {
  // A one-digit cell may still hold an Integer of ten limbs; a failure's cause is held three times.
  constexpr std::size_t cell_bytes = 128;
  constexpr std::size_t failure_bytes = 512;
  // A result is held as limbs, in the engine's form, and as 2.4 characters a byte.
  const std::size_t result_bytes =
      6 * (request.modulus ? request.modulus->bits() : max_modulus_bits) / 8;
  const std::size_t item_bytes =
      job.layout.columns.size() * cell_bytes + failure_bytes + result_bytes + job.extra_bytes;
  return std::clamp<std::size_t>(items_bytes / item_bytes, 1, items_per_thread * threads);
}

/// A block on its way from text to text.
struct Station {
  Table table;
  Printer printer;
  Block block{};
  Clock::duration work{};
  Clock::duration arithmetic{};  // The part of the work that the engine did.
};

/// Slow blocks go one at a time, with all threads inside the engine, so that even a short input is
/// shared out. Once a full block proves quick, each thread takes whole blocks, text and all.
class Stream {
 public:
  Stream(const Request& request, const Job& job)
      : request_(request), job_(job), reader_(request.file.value_or("-")) {}

  Exit run(const Engine& engine) {
    const unsigned threads = engine.threads();
    const std::size_t most = most_items(request_, job_, threads);
    if (const std::optional<Table> table = run_while_slow(engine, most)) {
      run_side_by_side(*table, threads, {(most + threads - 1) / threads, text_bytes / threads});
    }
    return exit_;
  }

 private:
  /// Gives the table to go on with, or none at the end of the input.
  std::optional<Table> run_while_slow(const Engine& engine, std::size_t most) {
    Station station{Table(job_.layout), Printer(request_.hex)};
    // Progress is drawn between blocks, so they start small and grow only while they are quick.
    std::size_t limit =
        progress_.wanted() ? std::min(most, first_items_per_thread * engine.threads()) : most;
    while (reader_.read({limit, text_bytes}, station.block)) {
      compute(engine, station);
      deliver(station);
      if (limit == most && station.block.full && station.arithmetic < 250ms &&
          station.table.past_header()) {
        station.table.clear();
        return std::move(station.table);
      }
      if (station.work < 2s) limit = std::min(most, 2 * limit);
    }
    return std::nullopt;
  }

  void run_side_by_side(const Table& table, unsigned threads, BlockLimits limits) {
    Options options = request_.engine;
    options.threads = 1;
    const Engine engine(options);
    Relay relay(threads);
#pragma omp parallel num_threads(threads)
    {
      Station station{table, Printer(request_.hex)};
      relay.run([&] { return reader_.read(limits, station.block); },
                [&] { compute(engine, station); }, [&] { deliver(station); });
    }
    relay.rethrow();
  }

  void compute(const Engine& engine, Station& station) const {
    const Clock::time_point start = Clock::now();
    station.table.load(station.block);
    Columns columns = station.table.columns();
    const Operand m = request_.modulus ? Operand(*request_.modulus) : Operand(columns.back());
    if (!request_.modulus) columns.pop_back();
    const Clock::time_point loaded = Clock::now();
    const Evaluation results = job_.compute(engine, columns, m);
    station.arithmetic = Clock::now() - loaded;
    station.printer.format(results, station.table.failures(), station.block.lines);
    station.work = Clock::now() - start;
  }

  void deliver(const Station& station) {
    if (station.printer.any_failed()) exit_ = Exit::items_failed;
    if (station.printer.any_failed() || results_on_terminal_) progress_.erase();
    station.printer.write();
    progress_.add(station.block.lines.size(), station.work, station.block.share_done);
  }

  const Request& request_;
  const Job& job_;
  LineReader reader_;
  Progress progress_;
  bool results_on_terminal_ = ::isatty(STDOUT_FILENO) != 0;
  Exit exit_ = Exit::done;
};

/// With no columns there is one item, and nothing to read.
Exit print_single(const Request& request, const Evaluation& result) {
  if (request.file) throw Error("with -m and no variables there is nothing to read from FILE");
  Printer printer(request.hex);
  printer.format(result, std::array<std::string, 1>{}, std::array{Line{.number = 1}});
  printer.write();
  return printer.any_failed() ? Exit::items_failed : Exit::done;
}

}  // namespace

Exit stream(const Request& request, Job job) {
  const Engine engine(request.engine);
  (request.modulus ? job.layout.options : job.layout.columns).emplace_back("m");
  if (request.modulus) {
    // Throws, before any input is read, if the forced reduction does not fit.
    static_cast<void>(engine.method(*request.modulus));
    if (job.layout.columns.empty()) {
      return print_single(request, job.compute(engine, {}, *request.modulus));
    }
  }
  return Stream(request, job).run(engine);
}

}  // namespace modlane::cli
