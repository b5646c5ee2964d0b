// One row of the benchmark: random operands, and the same work on them by GMP and by an engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "modlane/engine.hpp"

namespace modlane::cli {

enum class Work : std::uint8_t {
  mul,           ///< a * b, from and to arrays of limbs.
  resident_mul,  ///< a * b * ... * b, with chain_length multiplications between load and store.
  pow,           ///< a^b, with an exponent per item as wide as the modulus.
  inv,           ///< 1 / a, for units.
};

inline constexpr unsigned chain_length = 1000;

class Workload {
 public:
  Workload(Work work, Modulus modulus, unsigned threads, gmp_randclass& random);

  [[nodiscard]] std::size_t items() const { return a_.size() / width_; }
  /// The multiplications, exponentiations or inversions of one run.
  [[nodiscard]] std::size_t operations() const;
  /// Room for the results of a run, holding no valid residue.
  [[nodiscard]] std::vector<Limb> blank_results() const;

  void run_gmp(std::vector<Limb>& out) const;
  Results run(const Engine& engine, std::vector<Limb>& out) const;

 private:
  Work work_;
  Modulus modulus_;
  unsigned threads_;
  std::size_t width_;
  std::vector<Limb> a_;
  std::vector<Limb> b_;
  Formula chain_;
};

}  // namespace modlane::cli
