#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/batch.hpp"
#include "modlane/formula.hpp"
#include "modlane/item_results.hpp"
#include "modlane/modulus.hpp"
#include "modlane/operand.hpp"
#include "modlane/results.hpp"

namespace modlane {

namespace kernels {
class Backend;
}

/// docs/reference/reductions.md describes each.
enum class Reduction : std::uint8_t {
  automatic,
  montgomery,
  barrett,
  solinas,  ///< The hard-coded kernel where there is one, else solinas_generic.
  classical,
  pseudo_mersenne,
  cyclotomic,
  solinas_generic,  ///< From matrices derived at run time.
  incomplete,       ///< Montgomery's, on full words.
};
inline constexpr std::array all_reductions{
    Reduction::automatic,       Reduction::montgomery,      Reduction::barrett,
    Reduction::classical,       Reduction::pseudo_mersenne, Reduction::solinas,
    Reduction::solinas_generic, Reduction::cyclotomic,      Reduction::incomplete};

enum class Multiplier : std::uint8_t { automatic, schoolbook, karatsuba };

/// The spelling on the command line: "auto", "montgomery", ...
std::string_view name(Reduction reduction);
std::string_view name(Multiplier multiplier);

inline constexpr unsigned max_threads = 1024;

struct Options {
  std::string backend = "auto";
  unsigned threads = 0;  ///< 0 takes OpenMP's default: every core, or OMP_NUM_THREADS.
  Reduction reduction = Reduction::automatic;
  Multiplier multiplier = Multiplier::automatic;
  /// Corrects every step's result to below m. It is slower, and there to measure by how much.
  bool complete_reduction = false;
};

/// What runs a back end's programs.
enum class Hardware : std::uint8_t { processor, device, simulator };

struct BackendInfo {
  std::string name;
  bool usable = false;
  std::string reason;  ///< Why not; empty when usable.
  Hardware hardware = Hardware::processor;
  std::size_t most_modulus_bits = max_modulus_bits;
};

/// Every back end, usable here or not.
std::vector<BackendInfo> backends();

/// How an engine computes a large batch for one modulus.
struct Method {
  std::string backend;
  Reduction reduction = Reduction::automatic;
  Multiplier multiplier = Multiplier::automatic;
  unsigned limb_bits = 0;
  unsigned limbs = 0;
  unsigned lanes = 0;  ///< Items that one kernel call works on side by side.
};

/// What a job tells Engine::plan of itself.
struct Work {
  std::size_t items = SIZE_MAX;  ///< The most that it can run side by side.
  /// Modular products, for all its items and calls together. With none, `auto` stays on the CPU.
  double products = 0;
  /// It holds long-term keys, so `auto` keeps to back ends that are checked for constant time.
  bool secret = false;
};

struct Plan;

/// Bare multiply instructions, to time beside real work. One call of `run`, a fraction of a
/// millisecond on the calling thread, issues as many as `products` schoolbook Montgomery products
/// hold.
struct Ceiling {
  double products = 0;
  void (*run)() = nullptr;
};

/// Runs batches. An engine never changes, so any number of threads may use one at once.
///
/// Every operand, the modulus `m` too, is shared or per item; per-item operands must have one
/// length, and with none there is a single item. Operands are taken modulo m, whatever their sign
/// and size. Time does not depend on values other than m, lengths and signs, unless the name ends
/// in _vartime; which items fail is public. Operand::secret_modulus hides m too.
class Engine {
 public:
  /// Throws Error if the back end is unknown or cannot run on this machine, or if options conflict.
  explicit Engine(Options options = {});
  /// Runs on a back end that the caller provides and keeps alive.
  Engine(const kernels::Backend& backend, Options options);

  [[nodiscard]] const Options& options() const { return options_; }
  /// The back end that was forced; none for "auto".
  [[nodiscard]] std::optional<BackendInfo> forced_backend() const;
  /// The longest modulus that the forced back end takes; max_modulus_bits for "auto".
  [[nodiscard]] std::size_t most_modulus_bits() const;
  /// Whether every call runs on a device, as those of a plan's engine may.
  [[nodiscard]] bool on_device() const;
  /// The most threads that a call uses.
  [[nodiscard]] unsigned threads() const;
  /// The same engine with another Options::threads.
  [[nodiscard]] Engine with_threads(unsigned threads) const;
  /// The same engine with another Options::reduction, as for a second modulus that the first one's
  /// reduction does not fit.
  [[nodiscard]] Engine with_reduction(Reduction reduction) const;
  /// Calls work(i) for each i below `count` on this engine's threads, for what surrounds a batch.
  /// An exception stops them all and is thrown again.
  void share_out(std::size_t count, const std::function<void(std::size_t)>& work) const;
  /// Throws Error, with the reason, if the forced reduction does not fit m.
  [[nodiscard]] Method method(const Modulus& m) const;
  /// Where a job modulo m will run, and what it will cost there. Throws as method() does.
  [[nodiscard]] Plan plan(const Modulus& m, const Work& work = {}) const;
  /// The same for odd moduli of this length and of no special form.
  [[nodiscard]] Plan plan(std::size_t modulus_bits, const Work& work = {}) const;
  /// For the back end of method(m) and the size of m, unless that back end is not the processor's.
  [[nodiscard]] std::optional<Ceiling> ceiling(const Modulus& m) const;

  Results add(const Operand& a, const Operand& b, const Operand& m, Destination out = {}) const;
  Results sub(const Operand& a, const Operand& b, const Operand& m, Destination out = {}) const;
  Results mul(const Operand& a, const Operand& b, const Operand& m, Destination out = {}) const;
  Results neg(const Operand& a, const Operand& m, Destination out = {}) const;
  Results sqr(const Operand& a, const Operand& m, Destination out = {}) const;
  Results reduce(const Operand& a, const Operand& m, Destination out = {}) const;
  /// Items with one modulus share inversions; a non-unit fails alone.
  Results inv(const Operand& a, const Operand& m, Destination out = {}) const;
  /// 0^0 is 1, and a negative exponent inverts. Many items with one base and one modulus share
  /// tables of its powers; FixedBase keeps those between calls.
  Results pow(const Operand& a, const Operand& e, const Operand& m, Destination out = {}) const;
  /// For public exponents only.
  Results pow_vartime(const Operand& a, const Operand& e, const Operand& m,
                      Destination out = {}) const;

  // These combine the items, which must have one modulus, into a result of one item. That fails,
  // with the first item's cause, if any item has failed. No items give 0, 1 and 0.
  [[nodiscard]] Results sum(const Operand& a, const Operand& m) const;
  [[nodiscard]] Results prod(const Operand& a, const Operand& m) const;
  [[nodiscard]] Results dot(const Operand& a, const Operand& b, const Operand& m) const;
  /// The product of all a^e, or 1 for no items. Many items share their squarings.
  [[nodiscard]] Results multi_pow(const Operand& a, const Operand& e, const Operand& m) const;
  /// Faster again, for public exponents only.
  [[nodiscard]] Results multi_pow_vartime(const Operand& a, const Operand& e,
                                          const Operand& m) const;
  /// As prod, for an associative formula that need not commute. An item has one part for each
  /// operand. The formula takes the parts of an earlier and then of a later item, as residues, and
  /// gives those of their combination. `initial` is an item that goes before the others; without
  /// it there must be at least one. Items are grouped alike on every back end. A formula that
  /// divides fails the fold only if it also fails when it takes the items one by one.
  [[nodiscard]] Results fold(const Formula& formula, const std::vector<Operand>& parts,
                             const Operand& m, std::span<const Integer> initial = {}) const;
  /// Item i combines the items up to i, and so fails if one of those has failed.
  [[nodiscard]] Results scan(const Formula& formula, const std::vector<Operand>& parts,
                             const Operand& m) const;
  Results cumprod(const Operand& a, const Operand& m, Destination out = {}) const;

  // Number theory. These take plain numbers, and are not constant time.
  /// The smaller square root modulo a prime. A non-square, or a p that is not prime, fails its
  /// item.
  [[nodiscard]] Results sqrt(const Operand& a, const Operand& p) const;
  /// The Jacobi symbol (a / n), which is 1, -1 or 0. An n that is even or not positive fails.
  [[nodiscard]] ItemResults<int> jacobi(const Operand& a, const Operand& n) const;
  /// It is never negative, and gcd(0, 0) is 0.
  [[nodiscard]] Results gcd(const Operand& a, const Operand& b) const;
  /// For each item, the least x >= 0 that is residues[i] modulo moduli[i] for every i. The moduli
  /// may have common factors, and an item that then has no such x fails. Throws Error unless there
  /// is a modulus, all are positive, and their least common multiple has at most max_modulus_bits.
  [[nodiscard]] Results crt(const std::vector<Operand>& residues,
                            std::span<const Integer> moduli) const;

  /// Runs a formula on one operand per parameter. `out` takes the first output.
  Results run(const Formula& formula, const std::vector<Operand>& operands, const Operand& m,
              Destination out = {}) const;
  /// The same, modulo the moduli of the batches or states among the operands.
  Results run(const Formula& formula, const std::vector<Operand>& operands) const;

  /// `failures` may give each item a status, as when a batch that was stored comes back.
  [[nodiscard]] Batch load(const Operand& a, const Operand& m,
                           std::span<const Status> failures = {}) const;
  /// Like run on batches, but residue outputs stay resident: see Results::batch.
  [[nodiscard]] Results apply(const Formula& formula, const std::vector<Operand>& operands) const;

  /// The program that run() gives the back end for operands in [0, m), with bounds and slots.
  [[nodiscard]] std::string listing(const Formula& formula, const Modulus& m) const;

 private:
  friend struct host::Access;

  Options options_;
  const kernels::Backend* forced_ = nullptr;
};

/// Where a job will run, and how to size it. The times are estimates.
struct Plan {
  /// Runs the job there, and keeps its batches and states there.
  Engine engine;
  Hardware hardware = Hardware::processor;
  /// The parts of a job that can run apart: one for each thread, or one for all the devices.
  unsigned workers = 1;

  // A worker takes items in multiples of `grain`. These are for all the workers together.
  std::size_t grain = 1;
  std::size_t fewest_items = 0;   ///< So many come near the full rate,
  std::size_t best_items = 0;     ///< and more than these gain nothing.
  std::size_t items_at_once = 0;  ///< No more than these hold a formula's arrays at one time.

  std::size_t longest_bits = 0;  ///< Moduli up to this length run together, and cost the same.
  std::size_t residue_bytes = 0;
  std::size_t most_array_residues = 0;  ///< For each item, in its arrays and states.
  double product_seconds = 0;  ///< A worker's time for one item's product, when it is full.
  /// There, bits(a * 2^scale_bits) needs no product. Modulus::hash_factor is the same everywhere.
  unsigned scale_bits = 0;

  /// The time that so many items take for so many products each.
  [[nodiscard]] double seconds(std::size_t items, double products) const;
};

}  // namespace modlane
