// Points are three batches, X, Y and Z. A failed item holds some point of the group.
#include "modlane/points.hpp"

#include <algorithm>

#include "apps/curves/hash_to_curve.hpp"
#include "apps/curves/multiply.hpp"

namespace modlane {
namespace curves {

struct ResidentPoints {
  Engine engine;
  Curve curve;
  std::vector<Batch> coordinates;
  std::vector<CurveStatus> statuses;
  bool is_generator = false;

  [[nodiscard]] const CurveContext& context() const { return CurveContext::of(curve); }
  [[nodiscard]] std::vector<Operand> operands() const {
    return {coordinates.begin(), coordinates.end()};
  }
};

namespace {

template <bool Subtract>
Formula point_sum(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    const Group& group = context.group();
    const Triple p = declare_triple(signature);
    const Triple q = declare_triple(signature);
    output_triple(signature, group.sum(p, Subtract ? group.negation(q) : q));
  });
}

Formula point_negation(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    output_triple(signature, context.group().negation(declare_triple(signature)));
  });
}

Formula identity_test(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    signature.output(context.group().is_identity(declare_triple(signature)));
  });
}

// Scalars may come later, so the points go where secrets may.
ResidentPoints load_points(const Engine& engine, const Curve& curve,
                           const std::vector<Operand>& coordinates,
                           std::vector<CurveStatus> statuses) {
  const Modulus p(CurveContext::of(curve).curve.p);
  ResidentPoints points{engine.plan(p, {.secret = true}).engine, curve, {}, std::move(statuses)};
  for (const Operand& each : coordinates) points.coordinates.push_back(points.engine.load(each, p));
  return points;
}

// `make` gives the X, Y and Z of a chunk's items to `keep`.
using Keep = std::function<void(const std::vector<Operand>&)>;
ResidentPoints make_points(const Engine& engine, const Curve& curve, const ByteStrings& strings,
                           const std::function<void(const Chunk&, const Keep&)>& make) {
  const CurveContext& context = CurveContext::of(curve);
  static_cast<void>(context.group());  // It throws, also if there are no items.
  const PointColumns all(strings.size(), context.field_bits);
  const std::array columns{&all.x, &all.y, &all.z};
  const auto work = [&](const Chunk& chunk) {
    make(chunk, [&](const std::vector<Operand>& made) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        chunk.engine.reduce(made[i], context.curve.p,
                            columns.at(i)->rows(chunk.first, chunk.count));
      }
    });
  };
  const CurveResults done = run_in_chunks({engine, curve, {strings}, 0, true, 0}, work);
  std::vector<CurveStatus> statuses(done.size());
  for (std::size_t item = 0; item < done.size(); ++item) statuses[item] = done.status(item);
  return load_points(engine, curve, all.operands(), std::move(statuses));
}

ResidentPoints hashed_points(const Engine& engine, const HashSuite& suite,
                             const MessageExpander* expander, const ByteStrings& messages) {
  return make_points(
      engine, Curve(suite.curve), messages, [&](const Chunk& chunk, const Keep& keep) {
        keep(triple_of(hash_to_points(chunk, suite, expander, chunk.slice(messages))));
      });
}

ResidentPoints gathered(const ResidentPoints& from, std::span<const std::size_t> items) {
  ResidentPoints points{from.engine, from.curve, {}, {}};
  for (const Batch& each : from.coordinates) points.coordinates.push_back(each.gather(items));
  points.statuses.reserve(items.size());
  for (const std::size_t item : items) points.statuses.push_back(from.statuses[item]);
  return points;
}

// Repeats a single point for each item of the other operand.
ResidentPoints beside(const ResidentPoints& points, std::size_t others) {
  const std::size_t own = points.statuses.size();
  if (own == others || others == 1) return points;
  if (own == 1) return gathered(points, std::vector<std::size_t>(others));
  throw Error("operands have different lengths: " + std::to_string(own) + " and " +
              std::to_string(others));
}

ResidentPoints applied(ResidentPoints points, Formula (*record)(const CurveContext&),
                       const std::vector<Operand>& operands) {
  const Results results = points.engine.apply(points.context().formula(record), operands);
  points.coordinates = {results.batch(0), results.batch(1), results.batch(2)};
  points.is_generator = false;
  return points;
}

ResidentPoints combined(const ResidentPoints& first, const ResidentPoints& second,
                        Formula (*record)(const CurveContext&)) {
  if (first.curve != second.curve) throw Error("the points are on different curves");
  ResidentPoints a = beside(first, second.statuses.size());
  const ResidentPoints b = beside(second, a.statuses.size());
  for (std::size_t item = 0; item < a.statuses.size(); ++item) {
    if (a.statuses[item] == CurveStatus::ok) a.statuses[item] = b.statuses[item];
  }
  std::vector<Operand> operands = a.operands();
  operands.insert(operands.end(), b.coordinates.begin(), b.coordinates.end());
  return applied(a, record, operands);
}

ResidentPoints multiplied(const ResidentPoints& points, const Operand& scalars) {
  const Engine order_engine = points.engine.with_reduction(Reduction::automatic);
  const Results k = order_engine.reduce(scalars, points.context().curve.order);
  if (!k.ok()) throw Error("a scalar is an item that has failed");
  ResultStorage unused(0, 0);
  const Chunk whole{points.engine, order_engine, points.context(), unused, 0, 0};
  if (points.is_generator) {
    return load_points(points.engine, points.curve, triple_of(base_multiples(whole, k)),
                       std::vector(k.size(), CurveStatus::ok));
  }
  const ResidentPoints each = beside(points, k.size());
  return applied(each, times_point, recode_for_point(whole, k).after(each.operands()));
}

}  // namespace
}  // namespace curves

Points::Points(curves::ResidentPoints resident)
    : resident_(std::make_shared<const curves::ResidentPoints>(std::move(resident))) {}

Points::Points(const Engine& engine, const Curve& curve, const ByteStrings& encoded)
    : Points(curves::make_points(
          engine, curve, encoded, [&](const curves::Chunk& chunk, const curves::Keep& keep) {
            const curves::Group& group = chunk.context.group();
            keep(group.read(chunk, chunk.slice(encoded), curves::Identity::allowed).operands());
          })) {}

Points Points::generator(const Engine& engine, const Curve& curve) {
  const auto [x, y, z] = curves::CurveContext::of(curve).group().generator();
  curves::ResidentPoints point = curves::load_points(engine, curve, {x, y, z}, {CurveStatus::ok});
  point.is_generator = true;
  return Points(std::move(point));
}

Points Points::hash_to_curve(const Engine& engine, std::string_view suite, Bytes dst,
                             const ByteStrings& messages) {
  const curves::HashSuite named = curves::HashSuite::named(suite);
  const curves::MessageExpander expander(named.hash, dst);
  return Points(curves::hashed_points(engine, named, &expander, messages));
}

Points Points::from_uniform_bytes(const Engine& engine, const ByteStrings& strings) {
  return Points(
      curves::hashed_points(engine, curves::HashSuite::named("ristretto255"), nullptr, strings));
}

const Curve& Points::curve() const { return resident_->curve; }
std::size_t Points::size() const { return resident_->statuses.size(); }

bool Points::ok() const {
  return std::cmp_equal(std::ranges::count(resident_->statuses, CurveStatus::ok), size());
}

CurveStatus Points::status(std::size_t item) const {
  curves::require_item(item, size());
  return resident_->statuses[item];
}

CurveResults Points::encode(PointForm form) const {
  const curves::CurveContext& context = resident_->context();
  const curves::PointColumns all(size(), context.field_bits);
  const std::array columns{&all.x, &all.y, &all.z};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    static_cast<void>(resident_->coordinates[i].read(columns.at(i)->rows(0, size())));
  }
  const auto work = [&](const curves::Chunk& chunk) {
    std::copy_n(&resident_->statuses[chunk.first], chunk.count, &chunk.storage.status[chunk.first]);
    std::vector<Operand> points;
    for (const curves::LimbColumn* column : columns) {
      const Destination rows = column->rows(chunk.first, chunk.count);
      points.emplace_back(LimbArray{rows.limbs, rows.width});
    }
    context.group().write(chunk, points, form, curves::Identity::allowed);
  };
  return curves::run_in_chunks(
      {resident_->engine, curve(), {}, encoded_size(context, form), true, 0, size()}, work);
}

std::vector<bool> Points::is_identity() const {
  const Results masks = resident_->engine.run(resident_->context().formula(curves::identity_test),
                                              resident_->operands());
  std::vector<bool> verdicts(size());
  for (std::size_t item = 0; item < size(); ++item) {
    verdicts[item] = status(item) == CurveStatus::ok && declassify(masks.limbs(item)[0] != 0);
  }
  return verdicts;
}

Points Points::gather(std::span<const std::size_t> items) const {
  for (const std::size_t item : items) curves::require_item(item, size());
  return Points(curves::gathered(*resident_, items));
}

Points Points::sum() const {
  const curves::CurveContext& context = resident_->context();
  const Results total = fold(context.formula(curves::point_sum<false>), resident_->coordinates,
                             context.group().identity());
  const std::vector<CurveStatus>& statuses = resident_->statuses;
  const auto failed =
      std::ranges::find_if(statuses, [](CurveStatus each) { return each != CurveStatus::ok; });
  return Points(curves::load_points(resident_->engine, curve(), curves::triple_of(total),
                                    {failed == statuses.end() ? CurveStatus::ok : *failed}));
}

Points Points::operator+(const Points& other) const {
  return Points(curves::combined(*resident_, *other.resident_, curves::point_sum<false>));
}

Points Points::operator-(const Points& other) const {
  return Points(curves::combined(*resident_, *other.resident_, curves::point_sum<true>));
}

Points Points::operator-() const {
  return Points(curves::applied(*resident_, curves::point_negation, resident_->operands()));
}

Points Points::operator*(const Operand& scalars) const {
  return Points(curves::multiplied(*resident_, scalars));
}

}  // namespace modlane
