#pragma once

#include <cstddef>
#include <memory>

#include "modlane/operand.hpp"
#include "modlane/results.hpp"
#include "modlane/status.hpp"

namespace modlane {

namespace host {
struct Resident;
}

/// Residues that stay packed in a back end's own representation between calls; see Engine::load.
/// A batch never changes, so copies are cheap and threads may share one. Batches can be combined
/// when they have the same length and moduli and come from engines with the same methods.
class Batch {
 public:
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Status status(std::size_t item) const;
  /// Converts back to plain numbers.
  [[nodiscard]] Results read(Destination out = {}) const;

  Batch& operator+=(const Operand& other);
  Batch& operator-=(const Operand& other);
  Batch& operator*=(const Operand& other);

  // One side is a Batch; the other may be any operand.
  friend Batch operator+(const Operand& a, const Operand& b);
  friend Batch operator-(const Operand& a, const Operand& b);
  friend Batch operator*(const Operand& a, const Operand& b);

 private:
  friend struct host::Access;
  explicit Batch(std::shared_ptr<const host::Resident> resident);

  std::shared_ptr<const host::Resident> resident_;
};

Batch operator-(const Batch& a);
Batch sqr(const Batch& a);
Batch inv(const Batch& a);
Batch pow(const Batch& base, const Operand& exponent);
Batch pow_vartime(const Batch& base, const Operand& exponent);

}  // namespace modlane
