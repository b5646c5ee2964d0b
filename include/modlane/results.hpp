#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "modlane/integer.hpp"
#include "modlane/status.hpp"

namespace modlane {

class Batch;
namespace host {
struct Outcome;
struct Access;
}  // namespace host

/// One record of emit_vartime().
struct Emitted {
  std::size_t item = 0;
  std::uint32_t tag = 0;
  Integer value;
};

/// What a call computed, in input order. Residues are in [0, m). Copies share their storage,
/// which is wiped when the last one goes.
class Results {
 public:
  [[nodiscard]] std::size_t size() const;
  /// True when no item failed.
  [[nodiscard]] bool ok() const;
  [[nodiscard]] Status status(std::size_t item) const;

  /// Throws Error, naming the item and the cause, if it failed.
  [[nodiscard]] Integer operator[](std::size_t item) const;
  /// Every item; throws as operator[] does.
  [[nodiscard]] std::vector<Integer> values() const;
  /// The item without a copy, padded with zeros to its modulus's width. Zero if it failed.
  [[nodiscard]] std::span<const Limb> limbs(std::size_t item) const&;
  void limbs(std::size_t item) && = delete;  // It would outlive its storage.

  /// The accessors above read a formula's first output; this gives another.
  [[nodiscard]] Results output(std::size_t index) const;
  /// A residue output of Engine::apply, still resident.
  [[nodiscard]] Batch batch(std::size_t index = 0) const;
  /// Ordered by item, then as emitted.
  [[nodiscard]] const std::vector<Emitted>& emitted() const&;
  [[nodiscard]] std::vector<Emitted> emitted() const&&;

 private:
  friend struct host::Access;
  Results(std::shared_ptr<const host::Outcome> outcome, std::size_t output);

  std::shared_ptr<const host::Outcome> outcome_;
  std::size_t output_;
};

}  // namespace modlane
