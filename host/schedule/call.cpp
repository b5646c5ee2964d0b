#include "host/schedule/call.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "host/schedule/mixed_batch.hpp"
#include "host/schedule/placement.hpp"
#include "host/schedule/recent.hpp"

namespace modlane::host {
namespace {

// Whether a word chooses among the residues of this port, which is a state.
bool looks_up(const Program& program, std::size_t port) {
  return std::ranges::any_of(program.steps, [&](const Step& step) {
    if (step.op != Op::lookup && step.op != Op::gather_vartime) return false;
    const Step& array = program.steps[step.operands[0]];
    return array.op == Op::parameter && std::cmp_equal(array.k, port);
  });
}

// The operands that are scalars. Throws Error unless each operand suits its parameter.
std::vector<const Column*> match_parameters(const Call& call) {
  const Program& program = Access::compiler(call.formula).program();
  const std::size_t wanted = std::ranges::count(program.ports, false, &Port::built_in);
  if (wanted != call.operands.size()) {
    throw Error("the formula takes " + std::to_string(wanted) + " operands, not " +
                std::to_string(call.operands.size()));
  }
  std::vector<const Column*> scalars;
  for (std::size_t i = 0, port = 0; i < wanted; ++i, ++port) {
    while (program.ports[port].built_in) ++port;
    const Column& column = call.operands[i];
    const PortKind kind = program.ports[port].kind;
    if (column.is_arguments != (kind == PortKind::arguments)) {
      throw Error("operand " + std::to_string(i) +
                  ": 32-bit numbers go to an Arguments parameter, which takes nothing else");
    }
    if (column.is_state != (kind == PortKind::state)) {
      throw Error("operand " + std::to_string(i) +
                  ": a State goes to an ItemState parameter, which takes nothing else");
    }
    if (column.is_state &&
        std::ranges::count(call.operands, column.resident, &Column::resident) > 1) {
      throw Error("operand " + std::to_string(i) + ": a call cannot take one state twice");
    }
    if (column.is_state && column.resident->torn) {
      throw Error("an earlier call on this state did not finish; reset it");
    }
    // The back ends' look-ups read at least one entry.
    if (column.is_state && column.resident->residues == 0 && looks_up(program, port)) {
      throw Error("operand " + std::to_string(i) +
                  ": the formula looks up a residue in a state that has none");
    }
    if (kind != PortKind::scalar) continue;
    if (column.resident != nullptr) {
      throw Error("operand " + std::to_string(i) + ": a batch cannot be a scalar; read() it first");
    }
    scalars.push_back(&column);
  }
  return scalars;
}

std::size_t count_items(const std::vector<Column>& operands, std::optional<std::size_t> count) {
  for (const Column& column : operands) {
    if (!column.shared) count = same_length(count, column.count);
  }
  return count.value_or(1);
}

// Whether the inputs outlast the writing of results.
bool repeatable(const Call& call, const Column& moduli) {
  const Limb* results = call.destination.limbs.data();
  return results == nullptr ||
         (moduli.limbs == nullptr &&
          std::ranges::find(call.operands, results, &Column::limbs) == call.operands.end());
}

double item_products(const Call& call, const Column& moduli, std::size_t count) {
  if (moduli.shared && !moduli.is_secret_modulus && call.products_with_one_modulus != nullptr) {
    if (const auto products = call.products_with_one_modulus(call, count)) return *products;
  }
  return estimate_products(Access::compiler(call.formula).program(), call.operands);
}

// Only a call that is `free` of batches and states may choose its layout and its place.
void set_partition(Call& call, const Column& moduli, std::size_t count,
                   std::vector<std::size_t> order, bool plain, bool free) {
  const Thoroughness search = free ? call.search : Thoroughness::thorough;
  if (free && order.empty()) {
    if (const std::shared_ptr<Recent> recent = Recent::find(call.engine, moduli, count, search)) {
      call.recent = recent.get();
      call.partition = {recent, &recent->partition()};
      return;
    }
  }
  // A batch's layout must not depend on what made it, so only a plan puts one on a device.
  const double products = free && repeatable(call, moduli) ? item_products(call, moduli, count) : 0;
  auto partition =
      std::make_shared<Partition>(call.engine, moduli, count, std::move(order), products, search);
  if (!free && !partition->modulus) remember_items(*partition, moduli);
  if (!plain) partition->keep_constants();
  call.partition = std::move(partition);
}

// `auto` may reorder a plain call's items by its scalars, or send them to a device.
void find_partition(Call& call, const std::vector<const Column*>& scalars, bool plain) {
  bool resident = call.partition != nullptr;
  for (const Column& column : call.operands) {
    if (column.resident == nullptr) continue;
    if (!Access::same_methods(call.engine, column.resident->engine)) {
      throw Error("a batch comes from an engine with another back end, reduction or multiplier");
    }
    if (!resident) call.partition = column.resident->partition;
    resident = true;
  }

  std::optional<std::size_t> count = call.count;
  if (call.moduli != nullptr) {
    const Column moduli(*call.moduli);
    count = count_items(call.operands, moduli.shared ? count : same_length(count, moduli.count));
    const bool reorder = plain && !resident;
    if (moduli.is_secret_modulus && !reorder) {
      throw Error("a secret modulus cannot go with a batch, a state or a fold");
    }
    if (moduli.is_secret_modulus) check_secret_modulus(Access::compiler(call.formula).program());
    set_partition(call, moduli, *count,
                  reorder ? order_by_scalars(scalars, *count) : std::vector<std::size_t>(), plain,
                  reorder);
  } else if (!resident) {
    throw Error("the call has no modulus: give one, or a batch among the operands");
  }
  count_items(call.operands, call.partition->count);
  for (const Column& column : call.operands) {
    if (column.resident != nullptr && !column.resident->partition->matches(*call.partition)) {
      throw Error("a batch has other moduli than the rest of the call");
    }
  }
}

// Each tile reads all its operands before it writes, so working in place is safe.
void check_destination(const Call& call, std::size_t width) {
  const auto [limbs, stride] = call.destination;
  const std::size_t count = call.partition->count;
  if (stride < width || limbs.size() / stride < count) {
    throw Error("the destination needs " + std::to_string(count) + " numbers of at least " +
                std::to_string(width) + " limbs");
  }
  for (const Column& column : call.operands) {
    if (column.limbs == nullptr) continue;
    const Limb* end = column.limbs + column.rows.start(column.count);
    const bool overlaps = std::less{}(column.limbs, limbs.data() + count * stride) &&
                          std::less<const Limb*>{}(limbs.data(), end);
    const bool in_place = column.limbs == limbs.data() && !column.shared && column.uniform() &&
                          column.rows.width == stride;
    if (overlaps && !in_place) throw Error("the destination overlaps an operand in part");
  }
}

Place find_room(const Call& call, Kind kind, Outcome& outcome) {
  const Partition& partition = *call.partition;
  outcome.residents.emplace_back();
  if (kind == Kind::residue && call.resident_outputs) {
    auto resident = std::make_shared<Resident>(call.engine, call.partition);
    resident->status = outcome.status;
    outcome.residents.back() = resident;
    return {.resident = resident.get()};
  }
  Rows rows{kind == Kind::word ? 1 : partition.width};
  if (outcome.places.empty() && (call.destination.width != 0 || !call.destination.limbs.empty())) {
    check_destination(call, rows.width);
    return {call.destination.limbs.data(), {call.destination.width}};
  }
  if (kind == Kind::residue && !outcome.offsets.empty()) rows.offsets = outcome.offsets.data();
  return {outcome.buffers.emplace_back(rows.start(partition.count)).data(), rows};
}

}  // namespace

std::vector<Column> columns(const std::vector<Operand>& operands) {
  return {operands.begin(), operands.end()};
}

std::vector<std::size_t> order_by_scalars(std::vector<const Column*> scalars, std::size_t count) {
  std::erase_if(scalars, [](const Column* column) { return column->uniform(); });
  if (scalars.empty()) return {};
  std::vector<std::size_t> cost(count);
  for (const Column* column : scalars) {
    for (std::size_t item = 0; item < count; ++item) {
      const NumberView number = (*column)[item];
      cost[item] += 2 * ((column->length(number) + 31) / 32) + (number.negative ? 1 : 0);
    }
  }
  if (std::ranges::is_sorted(cost, std::greater{})) return {};
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t item) { return cost[item]; });
  return order;
}

void find_partition(Call& call) { find_partition(call, {}, false); }

std::shared_ptr<Outcome> make_outcome(const Call& call) {
  auto outcome = std::make_shared<Outcome>();
  outcome->status = std::make_shared<std::vector<Status>>(call.partition->count);
  outcome->offsets = call.partition->offsets;
  for (const Kind kind : Access::compiler(call.formula).program().outputs) {
    outcome->places.push_back(find_room(call, kind, *outcome));
  }
  return outcome;
}

void map_items(const Call& call, Outcome& outcome) {
  const FormulaSelector select_formula =
      call.select_formula ? call.select_formula : always(call.formula);
  for (const Column& column : call.operands) {
    if (column.is_state) column.resident->torn = true;
  }
  const Job job{*call.partition, select_formula,  call.operands,        outcome.places,
                *outcome.status, outcome.emitted, call.engine.threads()};
  const bool kept = call.recent != nullptr && call.search >= Thoroughness::one_step;
  kept ? call.recent->execute(job, call.formula) : execute(job);
  for (const Column& column : call.operands) {
    if (!column.is_state) continue;
    column.resident->torn = false;
    if (column.status != nullptr)
      std::ranges::copy(*outcome.status, column.resident->status->begin());
  }
}

void fail_items(const Call& call, Outcome& outcome, Selection items, std::size_t count,
                Status cause) {
  if (count == 0) return;
  for (std::size_t i = 0; i < count; ++i) (*outcome.status)[items[i]] = cause;
  for (const Place& place : outcome.places) {
    if (place.resident == nullptr) {
      for (std::size_t i = 0; i < count; ++i) std::ranges::fill(place[items[i]], 0);
    } else if (call.partition->modulus) {
      const Resident zero(call.engine, call.partition->resized(1), 1, 0, true);
      place.resident->copy(items, zero, {.stride = 0}, count);
    }
  }
}

Results run(Call call, const std::function<void(const Call&, Outcome&)>& compute) {
  const auto attempt = [&] {
    find_partition(call, match_parameters(call), !call.resident_outputs);
    const std::shared_ptr<Outcome> outcome = make_outcome(call);
    compute(call, *outcome);
    return Access::results(outcome);
  };
  try {
    return attempt();
  } catch (const DeviceFailure&) {
    if (Access::forced_backend(call.engine) != nullptr) throw;
  }
  pause_offloading();
  call.partition = nullptr;
  return attempt();
}

}  // namespace modlane::host
