// The items are cut into chains, and each lane runs along one chain with its total in a state. The
// totals are then a shorter list of the same kind. A scan goes along each chain a second time, from
// the total of all that lies before it (Blelloch's reduce-then-scan).
#include "host/algorithms/fold.hpp"

#include <algorithm>

#include "host/algorithms/basic.hpp"
#include "host/algorithms/dot.hpp"
#include "host/algorithms/made_once.hpp"
#include "host/program/scale.hpp"
#include "host/schedule/grouping.hpp"

namespace modlane::host {
namespace {

constexpr std::size_t enough_chains = 256;
constexpr std::size_t shortest_fold_chain = 8;
constexpr std::size_t longest_fold_chain = 64;
constexpr std::size_t few_chains = 32;  // No pack has more lanes.
constexpr unsigned most_short_bits = 320;
constexpr std::size_t tiles_per_thread = 8;  // So that threads finish together.

// How items become totals.
struct Combiner {
  Formula single;  // An item that is in no chain.
  Formula step;    // A total and the next item.
  // A chain's first item and `factor`, if that is not the same as `single`.
  std::optional<Formula> start{};
  std::optional<Column> factor{};
};

// How a scan's second pass gives its results.
struct Runner {
  Formula enter;  // From the total before a chain to its state.
  Formula step;   // Takes that state and an item.
};

// Gives its parameters.
Formula identity(std::size_t parts) {
  return made_once(parts, [&] {
    return Formula::record([&](Signature& signature) {
      for (std::size_t i = 0; i < parts; ++i) signature.output(signature.residue());
    });
  });
}

// A list of items, with a column for each part.
using Items = std::vector<Column>;

// For items that lie in order, from any row on.
Items selecting(Items items, Selection selection) {
  for (Column& column : items) {
    const std::size_t first = column.selection.first;
    column.selection = selection;
    column.selection.first += first;
  }
  return items;
}

Items results_of(const Outcome& outcome) {
  Items results;
  for (const Place& place : outcome.places) results.push_back(Column::of(place));
  return results;
}

std::vector<Place> selecting(std::vector<Place> places, Selection selection) {
  for (Place& place : places) place.selection = selection;
  return places;
}

// Resident items, with a batch for each part.
class List {
 public:
  List(const Call& call, std::size_t count, std::size_t parts)
      : partition_(call.partition->resized(count)) {
    for (std::size_t i = 0; i < parts; ++i) parts_.emplace_back(call.engine, partition_);
  }

  [[nodiscard]] const Partition& partition() const { return *partition_; }
  [[nodiscard]] std::size_t size() const { return partition_->count; }

  [[nodiscard]] Items items() const {
    return as<Column>([](const Resident& part) { return Column::of(part); });
  }
  [[nodiscard]] std::vector<Place> places() const {
    return as<Place>([](const Resident& part) { return Place{.resident = &part}; });
  }
  // The operands of an accumulating formula.
  [[nodiscard]] Items as_states_before(const Items& others) const {
    Items all = as<Column>(Column::state);
    all.insert(all.end(), others.begin(), others.end());
    return all;
  }

  // Takes so many items of another, to lie from `first` on.
  void take(std::size_t first, const List& from, std::size_t count) const {
    for (std::size_t i = 0; i < parts_.size(); ++i)
      parts_[i].copy({first}, from.parts_[i], {}, count);
  }
  void pad() const { std::ranges::for_each(parts_, &Resident::pad); }

 private:
  template <class T, class View>
  [[nodiscard]] std::vector<T> as(const View& view) const {
    std::vector<T> all;
    all.reserve(parts_.size());
    for (const Resident& part : parts_) all.push_back(view(part));
    return all;
  }

  std::shared_ptr<const Partition> partition_;
  std::vector<Resident> parts_;
};

// How a list is cut: `head` single items, then the chains, and then single items again.
struct Cut {
  std::size_t head;
  std::size_t length;
  std::size_t chains;
  std::size_t tail;
  // Chains are runs of items. If order does not matter they take turns, which reads memory in
  // order.
  bool runs;

  [[nodiscard]] std::size_t tail_start() const { return head + chains * length; }
  [[nodiscard]] Selection from_round(std::size_t round) const {
    if (runs) return {head + round, nullptr, length, 1};
    return {head + round * chains, nullptr, 1, static_cast<std::ptrdiff_t>(chains)};
  }
  // The first item that a position in the list of totals stands for.
  [[nodiscard]] std::size_t first_item(std::size_t total) const {
    if (total <= head) return total;
    return total < head + chains ? head + (total - head) * length : total + chains * (length - 1);
  }
};

std::size_t first_failed(const std::vector<Status>& status) {
  return std::ranges::find_if(status, [](Status each) { return each != Status::ok; }) -
         status.begin();
}

// What may vary with the back end. A caller's formula may fail on some groupings and not others.
enum class Freedom : std::uint8_t { none, grouping, order };

class Folder {
 public:
  // The call's formula combines two totals.
  Folder(const Call& call, Freedom freedom)
      : call_(call),
        parts_(Access::compiler(call.formula).program().outputs.size()),
        totals_{identity(parts_), call.formula},
        freedom_(freedom) {}

  [[nodiscard]] const Combiner& totals() const { return totals_; }
  [[nodiscard]] Runner runner() const {
    return {totals_.single, Access::compiler(call_.formula).accumulating(true)};
  }

  // For at least one item. None if the formula fails.
  [[nodiscard]] std::optional<List> fold(const Items& items, std::size_t count,
                                         const Combiner& combiner) const {
    std::size_t failure = SIZE_MAX;
    std::optional<List> list(shorten(items, cut(count, 0), combiner, failure));
    while (list->size() > 1 && failure == SIZE_MAX) {
      list.emplace(shorten(list->items(), cut(list->size(), 0), totals_, failure));
    }
    if (failure != SIZE_MAX) list.reset();
    return list;
  }

  // Gives the first item whose result is lost to a failure of the formula, or else SIZE_MAX.
  // NOLINTNEXTLINE(misc-no-recursion): each level has at most half the items, but for its tail.
  [[nodiscard]] std::size_t scan(const Items& items, std::size_t count,
                                 const std::vector<Place>& out, const Combiner& combiner,
                                 const Runner& runner) const {
    const Cut at = cut(count, 1);
    std::size_t failure = SIZE_MAX;
    const auto second_pass = [&](const Items& starts) {
      const List before(call_, at.chains, parts_);
      map(at.chains, runner.enter, starts, before.places());
      sweep(before, items, at, 0, runner.step, out, failure);
    };
    if (at.chains <= 1 && at.tail == 0) {
      second_pass(items);
      map(1, totals_.single, items, out);
      return failure;
    }
    const List totals = shorten(items, at, combiner, failure);
    const List running(call_, totals.size(), parts_);
    const std::size_t lost =
        scan(totals.items(), totals.size(), running.places(), totals_, this->runner());
    if (lost != SIZE_MAX) failure = std::min(failure, at.first_item(lost));
    running.pad();

    map(1, totals_.single, running.items(), out);
    map(at.tail, totals_.single, selecting(running.items(), {1 + at.chains}),
        selecting(out, {at.tail_start()}));
    second_pass(running.items());
    return failure;
  }

  // With no freedom, the cut depends on the count alone.
  [[nodiscard]] Cut cut(std::size_t count, std::size_t head) const {
    const std::size_t rest = count - head;
    const Group& group = call_.partition->groups.front();
    const std::size_t lanes = group.layout.lanes;
    const bool in_order = freedom_ != Freedom::order;
    // With short numbers, each further level of a short list costs more than idle lanes do.
    if (freedom_ != Freedom::none && !group.backend->offloads() && rest != 0 &&
        rest <= enough_chains * shortest_fold_chain && group.longest <= most_short_bits) {
      const std::size_t few = rest <= 2 * few_chains ? 1 : few_chains - few_chains % lanes;
      return {head, rest / few, few, rest % few, in_order};
    }
    const std::size_t length =
        rest <= 2 * shortest_fold_chain
            ? rest
            : std::clamp(rest / enough_chains, shortest_fold_chain, longest_fold_chain);
    std::size_t chains = rest == 0 ? 0 : rest / length;
    if (!in_order && chains > lanes) chains -= chains % lanes;
    if (!in_order && !group.backend->offloads()) {
      // A lone thread reads straight through memory if one tile holds all the chains.
      const unsigned threads = call_.engine.threads();
      const std::size_t tiles = threads == 1 ? 1 : tiles_per_thread * threads;
      const std::size_t most = tiles * group.backend->rate(group.layout).best_items;
      if (chains > most) return {head, rest / most, most, rest % most, false};
    }
    return {head, length, chains, rest - chains * length, in_order};
  }

 private:
  void map(std::size_t count, const Formula& formula, const Items& items,
           const std::vector<Place>& out) const {
    if (count != 0)
      execute(*call_.partition->resized(count), formula, items, out, call_.engine.threads());
  }

  // Runs along each chain from a round on. With places, it writes each running total.
  void sweep(const List& states, const Items& items, const Cut& at, std::size_t round,
             const Formula& step, const std::vector<Place>& out, std::size_t& failure) const {
    if (round == at.length) return;
    const Selection selection = at.from_round(round);
    const std::size_t chain = first_failed(
        execute(states.partition(), step, states.as_states_before(selecting(items, selection)),
                selecting(out, selection), call_.engine.threads(), at.length - round));
    if (chain != at.chains) failure = std::min(failure, at.first_item(at.head + chain));
  }

  // The list in which each chain's total takes the place of its items.
  [[nodiscard]] List shorten(const Items& items, const Cut& at, const Combiner& combiner,
                             std::size_t& failure) const {
    List totals(call_, at.chains, parts_);
    Items firsts = selecting(items, at.from_round(0));
    if (combiner.factor) firsts.push_back(*combiner.factor);
    map(at.chains, combiner.start.value_or(combiner.single), firsts, totals.places());
    sweep(totals, items, at, 1, Access::compiler(combiner.step).accumulating(false), {}, failure);
    if (at.head + at.tail == 0) return totals;

    List all(call_, at.head + at.chains + at.tail, parts_);
    map(at.head, combiner.single, items, all.places());
    all.take(at.head, totals, at.chains);
    map(at.tail, combiner.single, selecting(items, {at.tail_start()}),
        selecting(all.places(), {at.head + at.chains}));
    all.pad();
    return all;
  }

  const Call& call_;
  std::size_t parts_;
  Combiner totals_;
  Freedom freedom_;
};

void check_combines(const Call& call) {
  const Program& program = Access::compiler(call.formula).program();
  const std::size_t parts = call.operands.size();
  const auto given = [](const Port& port) { return !port.built_in; };
  const auto residue = [](const Port& port) {
    return !port.built_in && port.kind == PortKind::residue;
  };
  const auto wanted = static_cast<std::ptrdiff_t>(2 * parts);
  if (parts == 0 || program.outputs != std::vector(parts, Kind::residue) ||
      std::ranges::count_if(program.ports, given) != wanted ||
      std::ranges::count_if(program.ports, residue) != wanted) {
    throw Error("to combine items of " + std::to_string(parts) + " parts, a formula must take " +
                std::to_string(2 * parts) + " residues and give " + std::to_string(parts));
  }
  if (std::ranges::count(program.steps, Op::emit_vartime, &Step::op) != 0) {
    throw Error("a formula that combines items cannot emit records");
  }
}

// The result of a formula on one item.
Results finish(const Call& call, const Formula& formula, Items operands) {
  return run({call.engine, formula, std::move(operands), nullptr, call.partition->resized(1)});
}

// Plain numbers go in as they are, which saves a product each and divides each by S. This gives a
// total times the power of S that it then lacks.
Results restore(const Call& call, Column total, std::size_t exponent) {
  static const Formula formula(
      [](const Residue& x, const Scalar& e) { return x * pow_vartime(scale(1), e, 1); });
  const Integer missing = to_integer(exponent);
  return finish(call, formula, {total, Column(missing)});
}

Residue declare(Signature& signature, bool plain) {
  return plain ? unscale(signature.residue()) : signature.residue();
}

// An item is the product of its parts, each of which is plain or not.
Combiner combiner_of(const std::vector<bool>& plain, bool multiplies) {
  const auto item = [&](Signature& signature) {
    const Residue first = declare(signature, plain.front());
    return plain.size() == 1 ? first : first * declare(signature, plain.back());
  };
  return {Formula::record([&](Signature& signature) { signature.output(item(signature)); }),
          Formula::record([&](Signature& signature) {
            const Residue total = signature.residue();
            signature.output(multiplies ? total * item(signature) : total + item(signature));
          })};
}

Results sum_or_product(Call call, bool multiplies) {
  const GoodItems good = examine(call);
  if (good.cause != Status::ok) return failed_item(1, good.cause);
  if (good.count == 0) return constants(call, std::vector<Integer>{multiplies ? 1 : 0});

  if (call.operands.size() == 2) {
    if (std::optional<Results> total = dot_with_one_reduction(call, good.count)) return *total;
  }

  std::vector<bool> plain;
  plain.reserve(call.operands.size());
  for (const Column& column : call.operands) plain.push_back(column.resident == nullptr);
  const Combiner& combiner =
      made_once(std::pair(plain, multiplies), [&] { return combiner_of(plain, multiplies); });
  const std::size_t factors = std::ranges::count(plain, true);
  const std::optional<List> total =
      Folder(call, Freedom::order).fold(call.operands, good.count, combiner);
  return restore(call, total.value().items().front(), multiplies ? factors * good.count : factors);
}

// Combines the item `before`, if there is one, with so many of the call's. A formula that fails on
// some grouping need not fail when items come one by one, so the halves are then taken in turn.
// NOLINTNEXTLINE(misc-no-recursion): each level has half the items.
Results fold_after(const Call& call, const Items& before, std::size_t first, std::size_t count) {
  const Folder folder(call, Freedom::none);
  if (const auto total = folder.fold(selecting(call.operands, {first}), count, folder.totals())) {
    Items operands = before;
    std::ranges::copy(total->items(), std::back_inserter(operands));
    Results results =
        finish(call, before.empty() ? folder.totals().single : call.formula, std::move(operands));
    if (count == 1 || results.status(0) != Status::no_inverse) return results;
  }
  const std::size_t half = count / 2;  // Not 0, as one item alone needs no formula.
  Results earlier = fold_after(call, before, first, half);
  if (!earlier.ok()) return earlier;
  return fold_after(call, results_of(Access::outcome(earlier)), first + half, count - half);
}

// A scan whose formula has failed on some grouping takes the items one by one. This goes on that
// way from item `first`, which is not 0, and gives the item at which it does fail.
std::size_t scan_singly(const Call& call, const Outcome& outcome, std::size_t first,
                        std::size_t count) {
  if (first >= count) return count;
  const std::shared_ptr<const Partition> one = call.partition->resized(1);
  const Items results = results_of(outcome);
  for (std::size_t item = first; item < count; ++item) {
    Items operands = selecting(results, {item - 1});
    std::ranges::copy(selecting(call.operands, {item}), std::back_inserter(operands));
    const std::vector<Place> places = selecting(outcome.places, {item});
    if (execute(*one, call.formula, operands, places, 1).front() != Status::ok) return item;
  }
  return count;
}

// `run` scans so many good items into the outcome's places.
template <class Run>
Results scan_with(Call& call, Freedom freedom, const Run& run) {
  GoodItems good = examine(call);
  const std::shared_ptr<Outcome> outcome = make_outcome(call);
  if (good.count != 0) {
    const std::size_t lost = run(Folder(call, freedom), good.count, outcome->places);
    const std::size_t end = scan_singly(call, *outcome, lost, good.count);
    if (end < good.count) good = {end, Status::no_inverse};
  }
  fail_items(call, *outcome, {good.count}, call.partition->count - good.count, good.cause);
  outcome->pad();
  return Access::results(outcome);
}

}  // namespace

GoodItems examine(Call& call) {
  for (const Column& column : call.operands) {
    if (column.is_arguments || column.is_state) throw Error("only numbers can be combined");
  }
  find_partition(call);
  const Partition& partition = *call.partition;
  if (!partition.modulus) {
    if (!partition.groups.empty())
      throw Error("items can only be combined if they have one modulus");
    if (!partition.status.empty()) return {0, partition.status.front()};
    if (call.moduli == nullptr || !Column(*call.moduli).shared)
      throw Error("there are no items, and so there is no modulus");
    return {0, modulus_status(Column(*call.moduli), 0)};
  }
  GoodItems good{partition.count};
  for (Column& column : call.operands) {
    const std::size_t first = first_failure(column, good.count);
    if (first != good.count) good = {first, status_of(column, first)};
    column.status = nullptr;
  }
  return good;
}

Results failed_item(std::size_t parts, Status cause) {
  const auto outcome = std::make_shared<Outcome>();
  outcome->status = std::make_shared<std::vector<Status>>(1, cause);
  Limb* zero = outcome->buffers.emplace_back(1).data();
  *zero = 0;
  outcome->places.assign(parts, {zero, {1}});
  outcome->residents.resize(parts);
  return Access::results(outcome);
}

Results constants(const Call& call, std::span<const Integer> values) {
  const Operand m(*call.partition->modulus);
  return run({call.engine, identity(values.size()), columns({values.begin(), values.end()}), &m});
}

Results sum(Call call) { return sum_or_product(std::move(call), false); }
Results prod(Call call) { return sum_or_product(std::move(call), true); }

Results fold(Call call, std::span<const Integer> initial) {
  check_combines(call);
  const std::size_t parts = call.operands.size();
  if (!initial.empty() && initial.size() != parts) {
    throw Error("the initial item needs " + std::to_string(parts) + " parts, not " +
                std::to_string(initial.size()));
  }
  const GoodItems good = examine(call);
  if (good.cause != Status::ok) return failed_item(parts, good.cause);
  if (good.count == 0 && initial.empty()) throw Error("a fold of no items needs an initial one");
  if (good.count == 0) return constants(call, initial);
  return fold_after(call, columns({initial.begin(), initial.end()}), 0, good.count);
}

Results scan(Call call) {
  check_combines(call);
  return scan_with(call, Freedom::none,
                   [&](const Folder& folder, std::size_t count, const std::vector<Place>& out) {
                     return folder.scan(call.operands, count, out, folder.totals(),
                                        folder.runner());
                   });
}

// A plain item takes three products and not five: the first pass leaves it unconverted, and the
// second keeps its state plain.
Results cumprod(Call call) {
  if (call.operands.front().resident != nullptr) return scan(std::move(call));
  static const Combiner unconverted{
      identity(1), combiner_of({true}, true).step,
      Formula([](const Residue& x, const Residue& factor) { return unscale(x) * factor; })};
  static const Runner runner{Formula([](const Residue& before) { return unscale(before); }),
                             Formula([](const ItemState& state, const Residue& x) {
                               const Index at = 0;
                               const Residue product = state.load(at) * x;
                               state.store(at, product);
                               return scale(product);
                             })};
  return scan_with(call, Freedom::grouping,
                   [&](const Folder& folder, std::size_t count, const std::vector<Place>& out) {
                     const Integer one = 1;
                     const Results factor = restore(call, Column(one), folder.cut(count, 1).length);
                     Combiner combiner = unconverted;
                     combiner.factor.emplace(Operand::SharedLimbs{factor.limbs(0)});
                     return folder.scan(call.operands, count, out, combiner, runner);
                   });
}

}  // namespace modlane::host
