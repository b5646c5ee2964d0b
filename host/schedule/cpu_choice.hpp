// Which of the CPU's back ends `auto` takes.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <span>

#include "kernels/backend.hpp"

namespace modlane::host {

// The seconds that one item's product takes at this size, from a trial of some microseconds.
double time_product(const kernels::Backend& backend, unsigned modulus_bits);

using Trial = std::function<double(const kernels::Backend& backend, unsigned modulus_bits)>;

// Takes the last usable back end. But some Arm cores multiply faster with scalars, at some sizes,
// so NEON must first beat the portable back end, which comes first, in trials near that size.
// An answer never changes, so resident batches of the same moduli can always be combined.
class CpuChoice {
 public:
  CpuChoice(std::span<const kernels::Backend* const> backends, Trial trial);

  const kernels::Backend& fastest(std::size_t modulus_bits);

 private:
  struct Verdict {
    std::once_flag reached;
    bool last_wins = false;
  };

  [[nodiscard]] bool last_wins(unsigned modulus_bits) const;

  const kernels::Backend* portable_;
  const kernels::Backend* last_;
  Trial trial_;
  std::array<Verdict, 3> verdicts_;  // For short, middling and long moduli.
};

// The process's own choice.
const kernels::Backend& fastest_on_cpu(std::size_t modulus_bits);

}  // namespace modlane::host
