#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "modlane/integer.hpp"
#include "modlane/modulus.hpp"

namespace modlane {

class Batch;
class Results;

/// One argument of a call: either a single number that all items share, or a number per item.
/// Like std::span it views the caller's data, so make it in the call itself.
class Operand {
 public:
  struct SharedLimbs {
    std::span<const Limb> limbs;
  };
  using Source = std::variant<const Integer*, SharedLimbs, std::span<const Integer>, LimbArray,
                              const Results*, const Batch*, std::span<const std::uint32_t>>;

  // Shared by all items.
  Operand(const Integer& value) : source_(&value) {}
  Operand(Integer&& value)
      : owned_(std::make_shared<const Integer>(std::move(value))), source_(owned_.get()) {}
  template <std::integral T>
  Operand(T value)
      : Operand(Integer(std::conditional_t<std::is_signed_v<T>, long, mp_limb_t>{value})) {}
  template <class Expression>
  Operand(const __gmp_expr<mpz_t, Expression>& value) : Operand(Integer(value)) {}
  Operand(const Modulus& modulus) : source_(&modulus.value()) {}
  Operand(SharedLimbs value) : source_(value) {}

  // One per item. A failed item of Results or of a Batch stays failed.
  Operand(std::span<const Integer> values) : source_(values) {}
  Operand(const std::vector<Integer>& values) : source_(std::span<const Integer>(values)) {}
  Operand(LimbArray values) : source_(values) {}
  Operand(const Results& values) : source_(&values) {}
  Operand(const Batch& values) : source_(&values) {}

  // The public numbers of a formula's Arguments parameter.
  Operand(std::span<const std::uint32_t> arguments) : source_(arguments) {}
  Operand(const std::vector<std::uint32_t>& arguments)
      : source_(std::span<const std::uint32_t>(arguments)) {}

  [[nodiscard]] const Source& source() const { return source_; }

 private:
  std::shared_ptr<const Integer> owned_;
  Source source_;
};

}  // namespace modlane
