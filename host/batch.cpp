#include "modlane/batch.hpp"

#include <functional>
#include <numeric>

#include "host/algorithms/basic.hpp"
#include "host/algorithms/fold.hpp"
#include "host/algorithms/invert.hpp"
#include "host/algorithms/pow.hpp"
#include "host/program/scale.hpp"
#include "host/schedule/mixed_batch.hpp"

namespace modlane {
namespace {

using host::Access;
using host::basic;
using host::Column;

constexpr double call_seconds = 3e-6;

// A shared number would enter Montgomery's form in every lane. It is converted once, unless the
// batch is too short to repay a call. `formula` takes the batch and then the converted number.
std::optional<Batch> with_constant(const Formula& formula, const Operand& a, const Operand& b) {
  const Column batch(a);
  const Column constant(b);
  if (batch.resident == nullptr || batch.is_state || !constant.shared || constant.is_arguments ||
      host::too_large(constant[0])) {
    return {};
  }
  const host::Partition& partition = *batch.resident->partition;
  if (!partition.modulus || partition.groups.empty()) return {};
  const host::Group& group = partition.groups.front();
  if (group.backend->offloads() ||
      group.backend->rate(group.layout).product_seconds * batch.count < call_seconds ||
      batch.count < 4 * std::size_t{group.layout.lanes}) {
    return {};
  }
  const Engine& engine = batch.resident->engine;
  const Results converted =
      host::run({engine, basic().scaled, {constant}, nullptr, partition.resized(1)});
  Column shared = Column::reduced(converted.limbs(0), group.longest);
  shared.shared = true;
  return host::run({engine, formula, {batch, shared}, nullptr, {}, {}, true}).batch();
}

Batch evaluate(const Formula& formula, const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) {
    if (const auto* batch = std::get_if<const Batch*>(&operand.source())) {
      return Access::resident(**batch).engine.apply(formula, operands).batch();
    }
  }
  throw Error("one side of the operator must be a batch");
}

template <class Operator>
Batch combine(const Formula& formula, const Operand& a, const Operand& b) {
  static const Formula after(
      [](const Residue& x, const Residue& c) { return Operator()(x, host::unscale(c)); });
  static const Formula before(
      [](const Residue& x, const Residue& c) { return Operator()(host::unscale(c), x); });
  if (std::optional<Batch> result = with_constant(after, a, b)) return *result;
  if (std::optional<Batch> result = with_constant(before, b, a)) return *result;
  return evaluate(formula, {a, b});
}

Batch power(const Batch& base, const Operand& exponent, bool vartime) {
  const Engine& engine = Access::resident(base).engine;
  return host::run_pow(
             {engine, basic().mul, {Column(base), Column(exponent)}, nullptr, {}, {}, true},
             vartime)
      .batch();
}

// A call on batches, in their own engine.
host::Call call_on(const Formula& formula, const std::vector<Batch>& batches,
                   bool resident = false) {
  if (batches.empty()) throw Error("an item must have at least one part");
  return {Access::resident(batches.front()).engine,
          formula,
          host::columns({batches.begin(), batches.end()}),
          nullptr,
          {},
          {},
          resident};
}

// The one modulus that all items were given, good or bad.
const Integer* shared_modulus(const host::Partition& partition) {
  if (partition.modulus) return &*partition.modulus;
  const bool shared = partition.given.size() == 1 && partition.count != 1;
  return shared ? &partition.given.front() : nullptr;
}

// Through plain numbers, so the result has whatever layout its own moduli and length call for.
Batch load_again(const host::Resident& batch, std::span<const std::size_t> items,
                 std::span<const Status> status) {
  const Results plain = Access::batch(host::copy_items(batch, items)).read();
  if (const Integer* m = shared_modulus(*batch.partition))
    return batch.engine.load(plain, *m, status);
  std::vector<Integer> moduli;
  moduli.reserve(items.size());
  for (const std::size_t item : items) moduli.push_back(batch.partition->given[item]);
  return batch.engine.load(plain, moduli, status);
}

}  // namespace

Batch::Batch(std::shared_ptr<const host::Resident> resident) : resident_(std::move(resident)) {}

std::size_t Batch::size() const { return resident_->status->size(); }

Status Batch::status(std::size_t item) const {
  if (item >= size()) throw Error("there is no item " + std::to_string(item) + " in the batch");
  return (*resident_->status)[item];
}

Results Batch::read(Destination out) const {
  return host::run({resident_->engine, basic().identity, {Column(*this)}, nullptr, {}, out});
}

std::optional<Integer> Batch::modulus() const { return resident_->partition->modulus; }

std::vector<Integer> Batch::moduli() const {
  const Integer* m = shared_modulus(*resident_->partition);
  return m != nullptr ? std::vector(size(), *m) : resident_->partition->given;
}

Batch Batch::gather(std::span<const std::size_t> items) const {
  auto statuses = std::make_shared<std::vector<Status>>();
  statuses->reserve(items.size());
  for (const std::size_t item : items) statuses->push_back(status(item));
  const host::Partition& own = *resident_->partition;
  if (!own.modulus) return load_again(*resident_, items, *statuses);

  auto chosen = std::make_shared<host::Resident>(resident_->engine, own.resized(items.size()));
  chosen->status = statuses;
  chosen->copy({}, *resident_, {0, items.data()}, items.size());
  chosen->pad();
  Batch batch(chosen);
  // `auto` may give another length another back end, and batches of one length must match.
  if (host::Partition(resident_->engine, Column(*own.modulus), items.size())
          .matches(*chosen->partition)) {
    return batch;
  }
  return resident_->engine.load(batch.read(), *own.modulus);
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    throw Error("the slice passes the end of a batch of " + std::to_string(size()) + " items");
  }
  std::vector<std::size_t> items(count);
  std::iota(items.begin(), items.end(), first);
  return gather(items);
}

Batch& Batch::operator+=(const Operand& other) { return *this = *this + other; }
Batch& Batch::operator-=(const Operand& other) { return *this = *this - other; }
Batch& Batch::operator*=(const Operand& other) { return *this = *this * other; }

Batch operator+(const Operand& a, const Operand& b) {
  return combine<std::plus<>>(basic().add, a, b);
}
Batch operator-(const Operand& a, const Operand& b) {
  return combine<std::minus<>>(basic().sub, a, b);
}
Batch operator*(const Operand& a, const Operand& b) {
  return combine<std::multiplies<>>(basic().mul, a, b);
}
Batch operator-(const Batch& a) { return evaluate(basic().neg, {a}); }
Batch sqr(const Batch& a) { return evaluate(basic().sqr, {a}); }

Batch inv(const Batch& a) {
  return host::run_inv(
             {Access::resident(a).engine, basic().inv, {Column(a)}, nullptr, {}, {}, true})
      .batch();
}

Batch pow(const Batch& base, const Operand& exponent) { return power(base, exponent, false); }
Batch pow_vartime(const Batch& base, const Operand& exponent) {
  return power(base, exponent, true);
}

Results sum(const Batch& a) { return host::sum(call_on(basic().add, {a})); }
Results prod(const Batch& a) { return host::prod(call_on(basic().mul, {a})); }
Results dot(const Batch& a, const Operand& b) {
  return host::sum({Access::resident(a).engine, basic().add, {Column(a), Column(b)}});
}
Batch cumprod(const Batch& a) { return scan(basic().mul, {a}).front(); }

Results fold(const Formula& formula, const std::vector<Batch>& parts,
             std::span<const Integer> initial) {
  return host::fold(call_on(formula, parts), initial);
}

std::vector<Batch> scan(const Formula& formula, const std::vector<Batch>& parts) {
  const Results results = host::scan(call_on(formula, parts, true));
  std::vector<Batch> all;
  all.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) all.push_back(results.batch(i));
  return all;
}

}  // namespace modlane
