#include <chrono>

#include "factor/requests.hpp"
#include "modlane/prime.hpp"
#include "stream.hpp"

namespace modlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// An expression is short, but its value may reach the operand limit.
constexpr std::size_t item_bytes = max_operand_bits / 8;

bool too_large(const Integer& n) { return mpz_sizeinbase(n.get_mpz_t(), 2) > max_modulus_bits; }

}  // namespace

Exit run_isprime(const FactorRequest& request) {
  const auto handler = [table = number_table(), numbers = std::vector<Integer>()](
                           const Engine& engine, Block& block, Printer& printer) mutable {
    table.load(block);
    const std::span<const Integer> read = table.columns().front();
    numbers.resize(read.size());
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (too_large(read[i])) {
        numbers[i] = 0;
      } else {
        numbers[i] = read[i];
      }
    }
    const Clock::time_point loaded = Clock::now();
    const std::vector<bool> primes = is_prime(engine, numbers);
    const Handled handled{Clock::now() - loaded, table.past_header()};
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (!table.failures()[i].empty()) {
        printer.add_failure(block.lines[i].number, table.failures()[i]);
      } else if (too_large(read[i])) {
        printer.add_failure(block.lines[i].number, "too large: more than 8,192 bits");
      } else {
        printer.add(primes[i] ? "prime" : "not prime");
      }
    }
    return handled;
  };
  return stream_lines(Engine(request.engine), request.file.value_or("-"), item_bytes, handler);
}

}  // namespace modlane::cli
