#include <chrono>

#include "factor/requests.hpp"
#include "modlane/prime.hpp"
#include "reach.hpp"
#include "stream.hpp"

namespace modlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// An expression is short, but its value may reach the operand limit.
constexpr std::size_t item_bytes = max_operand_bits / 8;

}  // namespace

Exit run_isprime(const FactorRequest& request) {
  const auto handler = [table = number_table(), numbers = std::vector<Integer>()](
                           const Engine& engine, Block& block, Printer& printer) mutable {
    table.load(block);
    const std::span<const Integer> read = table.columns().front();
    numbers.resize(read.size());
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (why_too_long(engine.options(), read[i]).empty()) {
        numbers[i] = read[i];
      } else {
        numbers[i] = 0;
      }
    }
    const Clock::time_point loaded = Clock::now();
    const std::vector<bool> primes = is_prime(engine, numbers);
    const Handled handled{Clock::now() - loaded, table.past_header()};
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (!table.failures()[i].empty()) {
        printer.add_failure(block.lines[i].number, table.failures()[i]);
      } else if (const auto cause = why_too_long(engine.options(), read[i]); !cause.empty()) {
        printer.add_failure(block.lines[i].number, cause);
      } else {
        printer.add(primes[i] ? "prime" : "not prime");
      }
    }
    return handled;
  };
  return stream_lines(Engine(request.engine), request.file.value_or("-"), item_bytes, handler);
}

}  // namespace modlane::cli
