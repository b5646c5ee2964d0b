// All that the host knows of a back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "kernels/code.hpp"
#include "kernels/layout.hpp"
#include "kernels/transforms.hpp"
#include "kernels/words.hpp"

namespace modlane::kernels {

// A resident batch or state in a device's memory.
class Store {
 public:
  virtual ~Store() = default;
  // Item items[i] becomes item from_items[i] of another store with the same layout. Each has one
  // entry. Threads may write to different items at once.
  virtual void copy(std::span<const std::size_t> items, const Store& from,
                    std::span<const std::size_t> from_items) const = 0;
};

// A device ran out of memory, was lost or gave a wrong answer.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Per pack, a plain input is a vector of sign masks and then `words` vectors of 64-bit words, and a
// resident one is a residue. A state has `length` entries of residues, and then `words` of words.
struct Input {
  const Limb* data = nullptr;
  std::size_t step = 0;  // Vectors from one pack to the next; 0 when all share the first.
  unsigned words = 0;
  std::int64_t length = 0;
  bool any_negative = false;
  const std::uint32_t* arguments = nullptr;
  const Store* store = nullptr;  // In place of data or state.
  Limb* state = nullptr;
  std::size_t entry_step = 0;  // Vectors from one of its entries to the next.
  bool signs = true;           // A device also takes plain rows that lack them.
};

// Per pack, `step` vectors: of 64-bit words, or the limbs of a resident residue.
struct Output {
  Limb* data = nullptr;
  std::size_t step = 0;
  const Store* store = nullptr;  // In place of data.
};

class EmitSink {
 public:
  // Word i of the value is words[i * lanes].
  virtual void emit(std::size_t lane_in_tile, std::uint32_t tag, const Limb* words,
                    unsigned count) = 0;

 protected:
  ~EmitSink() = default;
};

inline constexpr std::size_t vector_alignment = 64;

// The packs that go through a program together. Every pointer is aligned to a vector.
struct Tile {
  std::size_t first_pack = 0;  // In its group.
  std::size_t packs = 0;
  unsigned modulus_bits = 0;  // No modulus is longer.
  const Limb* constants = nullptr;
  std::size_t constants_step = 0;
  const Store* kept_constants = nullptr;  // The same ones, if they are on the devices already.
  std::span<const Input> inputs{};
  std::span<const Output> outputs{};
  Limb* failed = nullptr;  // A mask per pack, which Op::fail adds to.
  EmitSink* sink = nullptr;
  Limb* workspace = nullptr;
};

enum class Fault : std::uint8_t { none, index_out_of_range, bound_exceeded };

// Issues independent multiply instructions as fast as a core takes them.
struct Probe {
  static constexpr long rounds = 100'000;
  static constexpr unsigned width = 14;  // Instructions a round. Two pipes of latency 4 need 8.

  void (*run)() = nullptr;
  unsigned lanes = 1;   // Of an instruction.
  unsigned halves = 1;  // The instructions in a product of two limbs.
};

enum class Hardware : std::uint8_t { processor, device, simulator };

struct Capabilities {
  std::string_view name;
  // A device's tiles are at most best_packs(). `auto` passes a simulator over.
  Hardware hardware = Hardware::processor;
  unsigned most_modulus_bits = ~0U;
  std::size_t fewest_items = 0;    // With fewer, a narrower back end is faster.
  bool needs_trial = false;        // Only a trial can tell if it beats the portable one.
  bool trusted_with_keys = false;  // Its compiled code is checked for constant time.
  Probe probe{};                   // It has nothing to run unless the multiplier is the host's.
};

// What one thread does with a layout, or else all the devices together. This is the cost model: a
// program takes the costs of its operations, times `product_seconds`.
struct Rating {
  double product_seconds = 0;                  // An estimate for each item, when there are enough.
  std::size_t fewest_items = 0;                // These come near the full rate,
  std::size_t best_items = 0;                  // and more than these gain nothing.
  std::size_t most_array_residues = SIZE_MAX;  // For each item, states included.
};

// For one pack of numbers that lie back to back. They are null where the host's way is as fast.
struct Transposer {
  void (*to_pack)(Limb* input, const Limb* rows) = nullptr;
  void (*to_rows)(Limb* rows, const Limb* output) = nullptr;
};

// Code that is ready to run for one layout. Any number of threads may run it at once.
class Executable {
 public:
  virtual ~Executable() = default;
  [[nodiscard]] virtual std::size_t workspace_limbs(std::size_t /*packs*/) const { return 0; }
  [[nodiscard]] virtual Fault run(const Tile& tile) const = 0;
  // For numbers of so many words.
  [[nodiscard]] virtual Transposer transposer(std::size_t /*words*/) const { return {}; }

  // If Backend::adds_products(). It ignores the code, and takes no modulus: each lane adds up
  // the whole products of two plain inputs below R, over at most most_added_packs packs, into the
  // one pack of an output. It needs twice the workspace of one pack.
  virtual void add_products(const Tile& /*tile*/) const {}
  static constexpr std::size_t most_added_packs = 256;
};

class Backend {
 public:
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  [[nodiscard]] std::string_view name() const { return capabilities_.name; }
  [[nodiscard]] bool offloads() const { return capabilities_.hardware == Hardware::device; }
  [[nodiscard]] bool simulated() const { return capabilities_.hardware == Hardware::simulator; }

  // Empty if it runs on this machine.
  [[nodiscard]] virtual std::string_view why_unusable() const = 0;
  // How many host threads should run tiles, given how many the user allows to compute.
  [[nodiscard]] virtual unsigned workers(unsigned threads) const { return threads; }

  [[nodiscard]] virtual CostRank cost_rank(const Request& request) const = 0;
  // For a request that is not unfit.
  [[nodiscard]] virtual Layout layout(const Request& request) const = 0;
  [[nodiscard]] virtual Rating rate(const Layout& layout) const = 0;
  [[nodiscard]] virtual std::size_t best_packs(const Layout& layout, const Code& code) const = 0;
  // The back end must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<const Executable> prepare(const Layout& layout,
                                                                  const Code& code) const = 0;
  // Null if resident work lives in the host's memory. Each item has `entries` residues.
  [[nodiscard]] virtual std::unique_ptr<Store> make_store(const Layout& /*layout*/,
                                                          std::size_t /*packs*/,
                                                          std::size_t /*entries*/,
                                                          bool /*cleared*/) const {
    return nullptr;
  }
  // For resident work with a modulus for each item. Null as for make_store().
  [[nodiscard]] virtual std::unique_ptr<Store> keep_constants(const Layout& /*layout*/,
                                                              std::size_t /*packs*/,
                                                              const Limb* /*constants*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual bool adds_products() const { return false; }
  // These two are null unless the host's processor runs them.
  [[nodiscard]] virtual const Transforms* transforms() const { return nullptr; }
  [[nodiscard]] virtual WordKernel words() const { return nullptr; }
  // Each device takes so many of a group's packs, in order. No tile may lie on two.
  [[nodiscard]] virtual std::size_t shard_packs(const Layout& /*layout*/, std::size_t packs) const {
    return packs;
  }

 protected:
  explicit constexpr Backend(const Capabilities& capabilities) : capabilities_(capabilities) {}
  ~Backend() = default;

 private:
  Capabilities capabilities_;
};

// The first is the portable one, and on x86-64 each later CPU back end is faster.
std::span<const Backend* const> all_backends();

}  // namespace modlane::kernels
