// All that the host knows of a back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "kernels/code.hpp"

namespace modlane::kernels {

using Limb = std::uint64_t;

// The host asks for `special`, and a back end may answer with `folding`.
enum class Reducer : std::uint8_t { montgomery, barrett, special, folding };

// Whether x is held as x R, and a product divided by R.
constexpr bool montgomery_form(Reducer reducer) {
  return reducer == Reducer::montgomery || reducer == Reducer::special;
}

enum class Product : std::uint8_t { fastest, schoolbook, karatsuba };

// R >= 4m lets products of values below 2m come out below 2m with no correction.
inline constexpr unsigned spare_bits = 2;
constexpr unsigned limbs_for(unsigned modulus_bits, unsigned limb_bits) {
  return (modulus_bits + spare_bits + limb_bits - 1) / limb_bits;
}

struct Request {
  unsigned modulus_bits = 0;
  Reducer reducer{};
  unsigned prime = 0;  // Into special_primes, for Reducer::special.
  Product product{};
};

// How a back end holds residues. Memory is an array of vectors of `lanes` Limbs. A residue is
// `limbs` vectors in a row, limb j of every lane side by side; a pack is the `lanes` items in it.
struct Layout {
  unsigned limb_bits = 0;
  unsigned limbs = 0;
  unsigned lanes = 0;
  Reducer reducer{};
  unsigned prime = 0;
  unsigned karatsuba_levels = 0;
  unsigned max_magnitude = 0;       // No value may reach this multiple of m. A power of two.
  unsigned max_spread = 0;          // No limb may pass this many carried limbs.
  unsigned max_spread_product = 0;  // The same for the two factors of a product, multiplied.
  unsigned slot_budget = 0;         // Residues beyond it are spilled to array memory.
  unsigned entries_per_product =
      0;  // How many array entries a scan reads in the time of a product.
  bool checked = false;

  // With no spare bits, every operation corrects its own result to below m.
  [[nodiscard]] bool full_words() const { return max_magnitude == 1; }
  bool operator==(const Layout&) const = default;
};

// Where each of a lane's constants starts, in limbs. On full words Barrett's reduction works modulo
// d = 2^s m, with the top bit set: `complement` is d, and `inverse` is (R^2 - 1) / d - R and then
// s.
struct ConstantOffsets {
  unsigned modulus;
  unsigned one;         // 1 in the layout's representation.
  unsigned radix;       // R in it.
  unsigned inverse;     // Montgomery: -1/m in one limb. Barrett: R^2 / m in n + 2 limbs.
  unsigned odd_part;    // Of m.
  unsigned complement;  // Barrett: R - m.
  unsigned size;
};

constexpr ConstantOffsets constant_offsets(unsigned n, Reducer reducer) {
  if (reducer == Reducer::barrett) return {0, n, 2 * n, 3 * n, 4 * n + 2, 5 * n + 2, 6 * n + 2};
  return {0, n, 2 * n, 3 * n, 0, 0, montgomery_form(reducer) ? 3 * n + 1 : 3 * n};
}

// -1/m mod 2^limb_bits, from the low word of an odd m. That word is its own inverse to 3 bits, and
// each of Newton's steps doubles them.
constexpr Limb montgomery_inverse(Limb low_word, unsigned limb_bits) {
  Limb x = low_word;
  for (int i = 0; i < 5; ++i) x *= 2 - low_word * x;
  return (0 - x) & ((Limb{1} << limb_bits) - 1);
}

// A resident batch in a device's memory.
class Store {
 public:
  virtual ~Store() = default;
};

// A device ran out of memory, was lost or gave a wrong answer.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Per pack, a plain input is a vector of sign masks and then `words` vectors of 64-bit words, and a
// resident one is a residue.
struct Input {
  const Limb* data = nullptr;
  std::size_t step = 0;  // Vectors from one pack to the next; 0 when all share the first.
  unsigned words = 0;
  std::int64_t length = 0;
  bool any_negative = false;
  const std::uint32_t* arguments = nullptr;
  const Store* store = nullptr;  // In place of data.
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
  std::span<const Input> inputs{};
  std::span<const Output> outputs{};
  Limb* failed = nullptr;  // A mask per pack, which Op::fail adds to.
  EmitSink* sink = nullptr;
  Limb* workspace = nullptr;
};

enum class Fault : std::uint8_t { none, index_out_of_range, bound_exceeded };

class Backend {
 public:
  [[nodiscard]] virtual std::string_view name() const = 0;
  // Empty if it runs on this machine.
  [[nodiscard]] virtual std::string_view why_unusable() const = 0;
  // With fewer items than this, a narrower back end is faster.
  [[nodiscard]] virtual std::size_t fewest_items() const = 0;
  // Whether it runs on a device. Its tiles are then a power of two, at most best_packs().
  [[nodiscard]] virtual bool offloads() const { return false; }
  // How many host threads should run tiles, given how many the user allows to compute.
  [[nodiscard]] virtual unsigned workers(unsigned threads) const { return threads; }

  [[nodiscard]] virtual Layout layout(const Request& request) const = 0;
  [[nodiscard]] virtual std::size_t best_packs(const Layout& layout, const Code& code) const = 0;
  [[nodiscard]] virtual std::size_t workspace_limbs(const Layout& layout, const Code& code,
                                                    std::size_t packs) const = 0;
  // Null if resident batches live in the host's memory.
  [[nodiscard]] virtual std::unique_ptr<Store> make_store(const Layout& /*layout*/,
                                                          std::size_t /*packs*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual Fault run(const Layout& layout, const Code& code,
                                  const Tile& tile) const = 0;

 protected:
  ~Backend() = default;
};

// Slowest first, so the first is the portable one.
std::span<const Backend* const> all_backends();

}  // namespace modlane::kernels
