#include "host/schedule/cpu_choice.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "kernels/field/constants.hpp"
#include "modlane/secrets.hpp"

namespace modlane::host {
namespace {

using kernels::Backend;
using kernels::Op;

constexpr unsigned trial_items = 8;
constexpr unsigned trial_bits = 8192;  // An item's products times their length.
constexpr int trials = 4;

struct SizeClass {
  std::size_t longest;
  unsigned timed;
};
// NEON's kernels are unrolled up to 578 bits.
constexpr std::array<SizeClass, 3> size_classes{{{320, 256}, {578, 448}, {SIZE_MAX, 1536}}};

}  // namespace

double time_product(const Backend& backend, unsigned modulus_bits) {
  const kernels::Layout layout = backend.layout({.modulus_bits = modulus_bits});
  const kernels::ConstantOffsets at = kernels::constant_offsets(layout.limbs, layout.reducer);
  // Some multipliers are quicker on small factors, so these must be dense.
  const mpz_class modulus = (mpz_class(1) << modulus_bits) * 1000 / 1019 | 1;
  WipedLimbs constants(std::size_t{at.size} * layout.lanes);
  kernels::ConstantMaker maker(layout);
  for (unsigned lane = 0; lane < layout.lanes; ++lane) {
    maker.write(modulus.get_mpz_t(), constants.data() + lane);
  }

  const unsigned products = trial_bits / modulus_bits + 1;
  kernels::Code code{.instructions = {{.op = Op::field_constant, .k = at.radix}},
                     .residue_slots = 1};
  for (unsigned i = 0; i < products; ++i) {
    code.instructions.push_back({.op = i % 2 == 0 ? Op::sqr : Op::mul});
  }
  const std::size_t packs = (trial_items + layout.lanes - 1) / layout.lanes;
  const auto executable = backend.prepare(layout, code);
  WipedLimbs workspace(executable->workspace_limbs(packs));
  const kernels::Tile tile{.packs = packs,
                           .modulus_bits = modulus_bits,
                           .constants = constants.data(),
                           .workspace = workspace.data()};

  const auto start = std::chrono::steady_clock::now();
  static_cast<void>(executable->run(tile));  // None of these operations can fault.
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / static_cast<double>(packs * layout.lanes * products);
}

CpuChoice::CpuChoice(std::span<const Backend* const> backends, Trial trial)
    : portable_(backends.front()), last_(portable_), trial_(std::move(trial)) {
  // From the end, as asking a slower back end could make it run its known-answer test.
  for (std::size_t i = backends.size() - 1; i != 0 && last_ == portable_; --i) {
    const Backend* each = backends[i];
    if (!each->offloads() && !each->simulated() && each->why_unusable().empty()) last_ = each;
  }
}

const Backend& CpuChoice::fastest(std::size_t modulus_bits) {
  if (!last_->capabilities().needs_trial) return *last_;
  std::size_t size = 0;
  while (modulus_bits > size_classes[size].longest) ++size;
  Verdict& verdict = verdicts_[size];
  std::call_once(verdict.reached, [&] { verdict.last_wins = last_wins(size_classes[size].timed); });
  return verdict.last_wins ? *last_ : *portable_;
}

// The best times count, as a trial can only be slowed down: by cold caches, or by another process.
// The two take turns, so that a change of clock rate or of core reaches both.
bool CpuChoice::last_wins(unsigned modulus_bits) const {
  double portable = std::numeric_limits<double>::max();
  double last = portable;
  for (int i = 0; i < trials; ++i) {
    portable = std::min(portable, trial_(*portable_, modulus_bits));
    last = std::min(last, trial_(*last_, modulus_bits));
  }
  return last < portable;
}

const Backend& fastest_on_cpu(std::size_t modulus_bits) {
  static CpuChoice choice(kernels::all_backends(), time_product);
  return choice.fastest(modulus_bits);
}

}  // namespace modlane::host
