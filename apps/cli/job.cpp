#include "job.hpp"

#include <array>
#include <chrono>

#include "stream.hpp"

namespace modlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::size_t item_bytes(const Request& request, const Job& job) {
  // A one-digit cell may still hold an Integer of ten limbs.
  constexpr std::size_t cell_bytes = 128;
  // A result is held as limbs, in the engine's form, and as 2.4 characters a byte.
  const std::size_t result_bytes =
      6 * (request.modulus ? request.modulus->bits() : max_modulus_bits) / 8;
  return job.layout.columns.size() * cell_bytes + result_bytes + job.extra_bytes;
}

/// Gives the reason wherever the back end or a forced reduction cannot take an item's modulus.
void explain(const Engine& engine, const Evaluation& results, Table& table) {
  const std::string_view unfit = describe(Status::reduction_does_not_fit);
  const std::span<const Integer> moduli = table.columns().back();
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results.failure(i) != unfit) continue;
    try {
      static_cast<void>(engine.method(Modulus(moduli[i])));
    } catch (const Error& reason) {
      table.fail(i, reason.what());
    }
  }
}

Handler make_handler(const Request& request, const Job& job) {
  return
      [&, table = Table(job.layout)](const Engine& engine, Block& block, Printer& printer) mutable {
        table.load(block);
        Columns columns = table.columns();
        const Operand m = request.modulus ? Operand(*request.modulus) : Operand(columns.back());
        if (!request.modulus) columns.pop_back();
        const Clock::time_point loaded = Clock::now();
        const Evaluation results = job.compute(engine, columns, m);
        const Handled handled{Clock::now() - loaded, table.past_header()};
        if (!request.modulus) explain(engine, results, table);
        printer.add_numbers(results, table.failures(), block.lines, request.hex);
        return handled;
      };
}

/// With no columns there is one item, and nothing to read.
Exit print_single(const Request& request, const Evaluation& result) {
  if (request.file) throw Error("with -m and no variables there is nothing to read from FILE");
  Printer printer;
  printer.add_numbers(result, std::array<std::string, 1>{}, std::array{Line{.number = 1}},
                      request.hex);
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
  return stream_lines(engine, request.file.value_or("-"), item_bytes(request, job),
                      make_handler(request, job));
}

}  // namespace modlane::cli
