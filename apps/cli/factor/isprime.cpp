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
  const Engine whole(request.engine);
  const auto handler = [table = number_table()](const Engine& engine, Block& block,
                                                Printer& printer) mutable {
    table.load(block);
    const std::span<const Integer> numbers = table.columns().front();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::string cause = why_too_long(engine, numbers[i]);
      if (!cause.empty()) table.fail(i, std::move(cause));
    }
    const Clock::time_point loaded = Clock::now();
    const std::vector<bool> primes = is_prime(engine, numbers);
    const Handled handled{Clock::now() - loaded, table.past_header()};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (table.failures()[i].empty()) {
        printer.add(primes[i] ? "prime" : "not prime");
      } else {
        printer.add_failure(block.lines[i].number, table.failures()[i]);
      }
    }
    return handled;
  };
  return stream_lines(whole, request.file.value_or("-"), item_bytes, handler);
}

}  // namespace modlane::cli
