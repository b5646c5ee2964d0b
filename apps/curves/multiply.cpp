// Scalar multiplication in batches: scalars are read and recoded, a formula of the group runs on
// them, and the points are written.
#include "apps/curves/multiply.hpp"

#include "apps/curves/ladder.hpp"

namespace modlane {
namespace curves {
namespace {

// Whether a table for each digit is worth its set-up. Only a processor has room for all those
// tables, and for the code that reads them.
bool takes_windows(const Chunk& chunk, std::size_t items, bool vartime) {
  return items >= (vartime ? 2048 : 512) && chunk.context.scalar_bits <= 521 &&
         chunk.engine.plan(Modulus(chunk.context.curve.p)).hardware == Hardware::processor;
}

// The order is odd, so either k or k - order is. 0 becomes -order.
Formula make_odd(const CurveContext& /*context*/) {
  return Formula([](const Secret<Residue>& k) { return odd_form(k, bits(k, 0, 1) == 1); });
}

Formula remainders(const CurveContext& context) {
  return remainders_formula(*context.endomorphism);
}
Formula halves(const CurveContext& context) {
  return halves_formula(*context.endomorphism, context.curve.order);
}

std::vector<Scalar> declare_for_point(const CurveContext& context, Signature& signature) {
  std::vector<Scalar> scalars{signature.secret_scalar()};
  if (context.endomorphism) scalars.push_back(signature.secret_scalar());
  return scalars;
}

template <bool Windows>
Formula times_base(const CurveContext& context) {
  return Formula([&](const Secret<Scalar>& k) {
    return context.group().base_multiple(k, {.windows = Windows, .vartime = false});
  });
}

template <bool Windows>
Formula combination(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    const Group& group = context.group();
    const Triple point = declare_triple(signature);
    const Triple second = group.multiple(point, declare_for_point(context, signature));
    const Triple first =
        group.base_multiple(signature.scalar(), {.windows = Windows, .vartime = true});
    output_triple(signature, group.sum(first, second));
  });
}

}  // namespace

LimbColumn read_scalars(const Chunk& chunk, const ByteStrings& encoded) {
  LimbColumn scalars(encoded.size(), chunk.context.scalar_bits);
  chunk.for_each(scalars.size(), [&](std::size_t item) {
    const CurveStatus status = chunk.context.group().read_key(encoded[item], scalars[item]);
    if (status == CurveStatus::ok) return;
    chunk.fail(item, scalars.size(), status);
    assign(scalars[item], Limb{1});
  });
  return scalars;
}

std::vector<Operand> Recoded::after(std::vector<Operand> operands) const {
  for (const Results& part : parts) {
    operands.push_back(part.size() == 1 ? Operand(Operand::SharedLimbs{part.limbs(0)}) : part);
  }
  return operands;
}

Recoded recode_for_point(const Chunk& chunk, const Operand& k) {
  const CurveContext& context = chunk.context;
  if (context.model != Model::weierstrass) {
    return {{chunk.order_engine.reduce(k, context.curve.order)}};
  }
  if (!context.endomorphism) return {{chunk.modulo_order(make_odd, {k})}};
  const Results r = chunk.modulo_order(remainders, {k});
  const Results split =
      chunk.order_engine.run(context.formula(halves), {r, r.output(1)}, context.curve.order + 2);
  return {{split, split.output(1)}};
}

Formula times_point(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    const Triple point = declare_triple(signature);
    output_triple(signature,
                  context.group().multiple(point, declare_for_point(context, signature)));
  });
}

Results base_multiples(const Chunk& chunk, const Operand& k) {
  const Results odd = chunk.modulo_order(make_odd, {k});
  const bool windows = takes_windows(chunk, odd.size(), false);
  return chunk.in_field(windows ? times_base<true> : times_base<false>, {odd});
}

Results combinations_vartime(const Chunk& chunk, const Operand& a, const Operand& b,
                             const PointColumns& points) {
  const Recoded recoded = recode_for_point(chunk, b);
  std::vector<Operand> operands = recoded.after(points.operands());
  operands.emplace_back(chunk.modulo_order(make_odd, {a}));
  const bool windows = takes_windows(chunk, chunk.count, true);
  return chunk.in_field(windows ? combination<true> : combination<false>, operands);
}

}  // namespace curves

using curves::Chunk;
using curves::CurveContext;
using curves::Identity;

CurveResults decode_points(const Engine& engine, const Curve& curve, const ByteStrings& points,
                           PointForm form) {
  const std::size_t size = encoded_size(CurveContext::of(curve), form);
  return curves::run_in_chunks({engine, curve, {points}, size, false, 0}, [&](const Chunk& chunk) {
    if (curve.montgomery()) return decode_u(chunk, chunk.slice(points));
    const curves::Group& group = chunk.context.group();
    group.write(chunk, group.read(chunk, chunk.slice(points), Identity::refused).operands(), form,
                Identity::refused);
  });
}

CurveResults multiply(const Engine& engine, const Curve& curve, const ByteStrings& scalars,
                      const ByteStrings& points, PointForm form) {
  const std::size_t size = encoded_size(CurveContext::of(curve), form);
  const auto work = [&](const Chunk& chunk) {
    if (curve.montgomery()) return run_ladders(chunk, chunk.slice(scalars), chunk.slice(points));
    const curves::Group& group = chunk.context.group();
    const curves::PointColumns decoded = group.read(chunk, chunk.slice(points), Identity::refused);
    const curves::Recoded k = recode_for_point(chunk, read_scalars(chunk, chunk.slice(scalars)));
    const Results result = chunk.in_field(curves::times_point, k.after(decoded.operands()));
    group.write(chunk, curves::triple_of(result), form, Identity::refused);
  };
  return curves::run_in_chunks(
      {engine, curve, {scalars, points}, size, true, curves::point_products}, work);
}

CurveResults multiply_base(const Engine& engine, const Curve& curve, const ByteStrings& scalars,
                           PointForm form) {
  const CurveContext& context = CurveContext::of(curve);
  if (context.name == "x448") {
    std::vector<std::uint8_t> base(context.field_bytes);
    base.at(0) = context.montgomery->base;
    return multiply(engine, curve, scalars, base);
  }
  const auto work = [&](const Chunk& chunk) {
    if (curve.montgomery()) return x25519_public_keys(chunk, chunk.slice(scalars));
    const Results result = base_multiples(chunk, read_scalars(chunk, chunk.slice(scalars)));
    context.group().write(chunk, curves::triple_of(result), form, Identity::refused);
  };
  return curves::run_in_chunks(
      {engine, curve, {scalars}, encoded_size(context, form), true, curves::base_products}, work);
}

}  // namespace modlane
