// A curve's group of prime order: its law on recorded values, and its encodings. All that is built
// on this serves Weierstrass curves, ed25519 and ristretto255 alike.
#pragma once

#include <array>
#include <memory>

#include "apps/curves/chunk.hpp"
#include "apps/curves/limbs.hpp"
#include "apps/curves/signed_digits.hpp"
#include "modlane/curves.hpp"

namespace modlane::curves {

// X, Y and Z, in the group's own projective coordinates.
using Triple = std::array<Residue, 3>;

Triple declare_triple(Signature& signature);
void output_triple(Signature& signature, const Triple& point);
// The three outputs of such a formula.
std::vector<Operand> triple_of(const Results& results);

struct PointColumns {
  PointColumns(std::size_t count, std::size_t bits)
      : x(count, bits), y(count, bits), z(count, bits) {}

  void assign(std::size_t item, const std::array<Integer, 3>& point) const;
  [[nodiscard]] std::vector<Operand> operands() const { return {x, y, z}; }

  LimbColumn x, y, z;
};

// Whether the identity fails its item.
enum class Identity : std::uint8_t { refused, allowed };

class Group {
 public:
  explicit Group(const CurveContext& context) : context_(context) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  [[nodiscard]] virtual std::array<Integer, 3> identity() const = 0;
  [[nodiscard]] virtual std::array<Integer, 3> generator() const = 0;

  // These have no exceptional case.
  [[nodiscard]] virtual Mask is_identity(const Triple& p) const = 0;
  [[nodiscard]] virtual Triple negation(const Triple& p) const = 0;
  [[nodiscard]] virtual Triple sum(const Triple& p, const Triple& q) const = 0;
  // The scalars are those of recode_for_point() and recode_for_base().
  [[nodiscard]] virtual Triple multiple(const Triple& p, const std::vector<Scalar>& k) const = 0;
  [[nodiscard]] virtual Triple base_multiple(const Scalar& k, BaseMethod method) const = 0;

  // Reads the scalar of a private key. The time shows only the length, and the status.
  [[nodiscard]] virtual CurveStatus read_key(Bytes key, std::span<Limb> scalar) const = 0;
  // Every point that is returned is in the group: one that fails its item is replaced by the
  // generator.
  [[nodiscard]] virtual PointColumns read(const Chunk& chunk, const ByteStrings& encoded,
                                          Identity identity) const = 0;
  // Writes the items that have not failed.
  virtual void write(const Chunk& chunk, const std::vector<Operand>& points, PointForm form,
                     Identity identity) const = 0;

 protected:
  [[nodiscard]] const CurveContext& context() const { return context_; }

  // Fails the item, or each item whose mask is not set.
  void reject(const Chunk& chunk, const PointColumns& points, std::size_t item,
              CurveStatus cause) const;
  void require(const Chunk& chunk, const PointColumns& points, const Results& passed,
               CurveStatus cause) const;

 private:
  const CurveContext& context_;
};

std::shared_ptr<const Group> weierstrass_group(const CurveContext& context);
std::shared_ptr<const Group> ed25519_group(const CurveContext& context);
std::shared_ptr<const Group> ristretto255_group(const CurveContext& context);

std::size_t encoded_size(const CurveContext& context, PointForm form);

}  // namespace modlane::curves
