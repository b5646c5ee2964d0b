#include "stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "printer.hpp"
#include "progress.hpp"

namespace modlane::cli {
namespace {

using namespace std::chrono_literals;

/// Enough to hide the cost of a call to the engine, and few enough to stay in cache.
constexpr std::size_t items_per_thread = 4096;
constexpr std::size_t first_items_per_thread = 32;
/// For what does not grow with a block's text, which the reader bounds.
constexpr std::size_t block_bytes = std::size_t{48} << 20;

std::size_t most_items(const Request& request, const Job& job, unsigned threads) {
  // A one-digit cell may still hold an Integer of ten limbs; a failure's cause is held three times.
  constexpr std::size_t cell_bytes = 128;
  constexpr std::size_t failure_bytes = 512;
  // A result is held as limbs, in the engine's form, and as 2.4 characters a byte.
  const std::size_t result_bytes =
      6 * (request.modulus ? request.modulus->bits() : max_modulus_bits) / 8;
  const std::size_t item_bytes =
      job.layout.columns.size() * cell_bytes + failure_bytes + result_bytes + job.extra_bytes;
  return std::clamp<std::size_t>(block_bytes / item_bytes, 1, items_per_thread * threads);
}

/// With no columns there is one item, and nothing to read.
Exit compute_once(const Request& request, const Evaluation& result) {
  if (request.file) throw Error("with -m and no variables there is nothing to read from FILE");
  Printer printer(request.hex, 1);
  printer.format(result, std::array<std::string, 1>{}, std::array{Line{.text = {}, .number = 1}});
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
  }
  const auto compute = [&](Columns columns) {
    if (request.modulus) return job.compute(engine, columns, *request.modulus);
    const std::span<const Integer> moduli = columns.back();
    columns.pop_back();
    return job.compute(engine, columns, moduli);
  };
  if (request.modulus && job.layout.columns.empty())
    return compute_once(request, job.compute(engine, {}, *request.modulus));

  LineReader reader(request.file.value_or("-"));
  Table table(job.layout, engine.threads());
  Printer printer(request.hex, engine.threads());
  Progress progress;
  const bool results_on_terminal = ::isatty(STDOUT_FILENO) != 0;
  const std::size_t most = most_items(request, job, engine.threads());
  // Progress is drawn between blocks, so they start small and grow only while they are quick.
  std::size_t limit =
      progress.wanted() ? std::min(most, first_items_per_thread * engine.threads()) : most;

  Exit exit = Exit::done;
  for (std::vector<Line> lines; reader.read(limit, lines);) {
    const auto start = Progress::Clock::now();
    table.load(lines);
    if (lines.empty()) continue;
    printer.format(compute(table.columns()), table.failures(), lines);
    if (printer.any_failed()) exit = Exit::items_failed;
    if (printer.any_failed() || results_on_terminal) progress.erase();
    printer.write();
    const auto work = Progress::Clock::now() - start;
    progress.add(lines.size(), work, reader.share_done());
    if (work < 2s) limit = std::min(most, 2 * limit);
  }
  return exit;
}

}  // namespace modlane::cli
