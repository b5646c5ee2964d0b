// A command returns its exit status, or throws for bad usage and for a failed read or write.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "modlane/engine.hpp"

namespace modlane::cli {

enum class Exit : std::uint8_t { done = 0, items_failed = 1, trouble = 2 };

/// Fastest first.
inline constexpr std::array prime_forms{Reduction::pseudo_mersenne, Reduction::solinas,
                                        Reduction::cyclotomic};

/// A parsed command line, ready to run.
using Action = std::function<Exit()>;

/// What the command line asks of `info`, `primes`, `bench`, `spu emit` or an arithmetic command.
struct Request {
  Exit (*command)(const Request&) = nullptr;
  Options engine;
  std::optional<Modulus> modulus;
  std::optional<Integer> exponent;
  std::string formula;
  std::optional<std::string> file;
  Reduction form = Reduction::automatic;  ///< Of primes; `automatic` stands for all.
  unsigned bits = 0;
  unsigned count = 5;
  bool hex = false;
  bool vartime = false;
  bool json = false;
  bool elf = false;
};

Exit run_info(const Request& request);
Exit run_add(const Request& request);
Exit run_sub(const Request& request);
Exit run_mul(const Request& request);
Exit run_sqr(const Request& request);
Exit run_inv(const Request& request);
Exit run_reduce(const Request& request);
Exit run_pow(const Request& request);
Exit run_eval(const Request& request);
Exit run_primes(const Request& request);
Exit run_bench(const Request& request);
Exit run_spu_emit(const Request& request);

}  // namespace modlane::cli
