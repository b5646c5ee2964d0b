#include "host/schedule/job.hpp"

#include <algorithm>
#include <array>

#include "host/program/scale.hpp"
#include "host/schedule/outcome.hpp"
#include "host/schedule/parallel.hpp"
#include "host/schedule/worker.hpp"
#include "modlane/secrets.hpp"

namespace modlane::host {
namespace {

constexpr double min_task_seconds = 20e-6;  // A task should outlast waking a thread.
constexpr double packing_seconds = 3e-9;    // For each item, beside what the code takes.

constexpr std::size_t max_piece_limbs = 1 << 23;  // 64 MiB of operands and results for a device.

InputShape shape_of(const Survey& numbers, const Group& group, const Target& target) {
  InputShape shape;
  const std::size_t piece = std::size_t{target.limbs} * target.limb_bits;
  shape.wide = numbers.longest > piece;
  shape.two_pieces = shape.wide && numbers.uniform && numbers.longest <= 2 * piece;
  shape.negative = numbers.negative;
  // m >= 2^(shortest - 1).
  const std::size_t excess =
      std::max<std::size_t>(numbers.longest, group.shortest) - group.shortest;
  if (excess < 8 && 2U << excess <= target.max_magnitude) shape.magnitude = 2U << excess;
  return shape;
}

// A shard is cut into equal pieces. Plain numbers go in two at least, so that one is copied while
// the other is computed.
std::size_t piece_items(const Job& job, const GroupPlan& plan, const Group& group) {
  std::size_t item_limbs = group.kept_constants ? 0 : group.constants_step;
  for (const Place& place : job.outputs) {
    item_limbs += place.resident != nullptr ? 0 : group.layout.limbs / 2;
  }
  for (std::size_t port = 0; port < plan.ports.size(); ++port) {
    const Column& column = plan.ports[port];
    if (!column.shared && column.resident == nullptr) item_limbs += 1 + plan.words[port];
  }
  const kernels::Backend& backend = *group.backend;
  const std::size_t shard = std::min(plan.shard_packs, group.count);
  std::size_t most = backend.best_packs(group.layout, plan.compiled->code);
  if (item_limbs != 0) {
    most = std::min({most, std::max((shard + 1) / 2, backend.capabilities().fewest_items),
                     std::max<std::size_t>(1, max_piece_limbs / item_limbs)});
  }
  const std::size_t pieces = (shard + most - 1) / most;
  return (shard + pieces - 1) / pieces;
}

// The lanes convert the entries, which is quick and takes constant time.
std::shared_ptr<const SharedTable::Image> image_of(const SharedTable& table, const Job& job) {
  static const Formula scaled([](const Residue& entry) { return scale(entry); });
  const Partition& partition = job.partition;
  const auto convert = [&](const Operand& entries, std::size_t count, Limb* rows) {
    execute(*partition.resized(count), scaled, std::array{Column(entries)},
            std::array{Place{rows, {partition.width}}}, job.threads);
  };
  return table.image(partition.groups.front().layout, partition.modulus.value(), convert);
}

void clear_ungrouped_items(const Job& job) {
  for (std::size_t item = 0; item < job.partition.status.size(); ++item) {
    if (job.partition.status[item] == Status::ok) continue;
    for (const Place& place : job.outputs) {
      if (place.resident == nullptr) std::ranges::fill(place[item], 0);
    }
  }
}

struct Task {
  const GroupPlan* plan;
  std::size_t first_pack;
};

}  // namespace

Survey survey(Column column, const Group& group, std::size_t rounds) {
  Survey result{.shared = column.shared};
  if (column.resident != nullptr || column.is_arguments) return result;
  const std::size_t count = column.uniform() ? 1 : group.count;
  if (column.uniform()) rounds = 1;
  // These are not members of the result, so that they stay in registers.
  std::size_t longest = 0;
  std::size_t words = 0;
  bool negative = false;
  const auto visit = [&](const NumberView& number) {
    // Most numbers cannot be the longest, and their limbs need not be fetched.
    if (64 * number.size > longest) {
      if (too_large(number)) {
        result.any_too_large = true;
        return;
      }
      longest = std::max(longest, column.length(number));
    }
    words += number.size;
    negative |= number.negative;
  };
  for (std::size_t round = 0; round < rounds; ++round, column.selection.next_round()) {
    column.for_each(group.selection(), count, visit);
  }
  result.longest = longest;
  result.uniform = column.uniform();
  result.negative = negative;
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no group is empty.
  result.mean = std::min(longest, 64 * words / (count * rounds));
  return result;
}

GroupPlan make_plan(const Job& job, std::size_t index) {
  const Group& group = job.partition.groups[index];
  const kernels::Layout& layout = group.layout;
  std::vector<Survey> surveys;
  surveys.reserve(job.operands.size());
  for (const Column& operand : job.operands) surveys.push_back(survey(operand, group, job.rounds));

  GroupPlan plan{index, job.select_formula(layout, surveys.empty() ? 0 : surveys.back().mean)};
  plan.any_too_large = std::ranges::any_of(surveys, &Survey::any_too_large);
  const Compiler& compiler = Access::compiler(plan.formula);
  Target target = target_for(layout, group.longest);
  target.resident_outputs = std::ranges::any_of(
      job.outputs, [](const Place& place) { return place.resident != nullptr; });
  std::size_t operand = 0;
  for (const Port& port : compiler.program().ports) {
    if (!port.built_in) {
      plan.ports.push_back(job.operands[operand]);
    } else if (port.kind == PortKind::table) {
      if (!job.partition.modulus)
        throw Error("a formula with a table needs one public modulus for all items");
      plan.tables.push_back(image_of(*port.table, job));
      plan.ports.emplace_back(Operand(std::span<const std::uint32_t>(*plan.tables.back())));
    } else {
      plan.ports.emplace_back(port.kind == PortKind::arguments ? Operand(port.arguments)
                                                               : Operand(port.constant));
    }
    const Survey numbers = port.built_in ? survey(plan.ports.back(), group, 1) : surveys[operand++];
    plan.words.push_back((numbers.longest + 63) / 64);
    InputShape shape{.resident = plan.ports.back().resident != nullptr};
    if (port.kind == PortKind::residue && !shape.resident) shape = shape_of(numbers, group, target);
    target.inputs.push_back(shape);
  }
  plan.compiled = compiler.code(target);
  plan.shapes = std::move(target.inputs);
  plan.executable = on_device([&] { return plan.compiled->executable(*group.backend, layout); });

  plan.shard_packs = group.backend->shard_packs(layout, group.packs());
  if (group.backend->offloads()) {
    plan.tile_packs = plan.task_packs = piece_items(job, plan, group);
    return plan;
  }
  const std::size_t fair_share = (group.packs() + job.threads - 1) / job.threads;
  const double item_seconds =
      plan.compiled->products * group.backend->rate(layout).product_seconds + packing_seconds;
  const auto worthwhile =
      1 + static_cast<std::size_t>(min_task_seconds / (item_seconds * layout.lanes * job.rounds));
  plan.tile_packs = std::min({group.backend->best_packs(layout, plan.compiled->code), group.packs(),
                              std::max(fair_share, worthwhile)});
  plan.task_packs = (worthwhile + plan.tile_packs - 1) / plan.tile_packs * plan.tile_packs;
  return plan;
}

void inherit_failures(const Job& job, bool any_too_large) {
  std::ranges::copy(job.partition.status, job.status.begin());
  for (const Column& column : job.operands) {
    if (column.status == nullptr && !any_too_large) continue;
    const std::size_t count = job.status.size();
    for (std::size_t item = first_failure(column, count); item < count; ++item) {
      if (job.status[item] == Status::ok) job.status[item] = status_of(column, item);
    }
  }
}

Target target_for(const kernels::Layout& layout, unsigned modulus_bits) {
  const unsigned spare = layout.limbs * layout.limb_bits - modulus_bits;
  Target target;
  target.limbs = layout.limbs;
  target.limb_bits = layout.limb_bits;
  target.reducer = layout.reducer;
  target.max_magnitude_product = 1U << std::min(spare, 12U);
  target.max_magnitude = std::min(layout.max_magnitude, target.max_magnitude_product);
  target.max_limb_bound = layout.max_limb_bound;
  target.max_limb_bound_product = layout.max_limb_bound_product;
  target.max_limb_bound_products = layout.max_limb_bound_products;
  target.in_place = layout.in_place;
  target.slot_budget = layout.slot_budget;
  target.checked = layout.checked;
  target.even = layout.even;
  target.complete = layout.complete;
  target.combines = layout.near_power != 0 && !layout.complete;
  target.subtracts_canonically = layout.subtracts_canonically && !layout.complete;
  return target;
}

void execute(const Job& job) {
  if (job.partition.count == 0) return;

  std::vector<GroupPlan> plans;
  plans.reserve(job.partition.groups.size());
  for (std::size_t i = 0; i < job.partition.groups.size(); ++i) plans.push_back(make_plan(job, i));
  inherit_failures(job, std::ranges::any_of(plans, &GroupPlan::any_too_large));
  // Widest first, so that the threads finish together on small tasks.
  std::ranges::sort(plans, std::greater{}, [&](const GroupPlan& plan) {
    return job.partition.groups[plan.group].longest;
  });
  std::vector<Task> tasks;
  unsigned workers = 1;
  for (const GroupPlan& plan : plans) {
    workers = std::max(workers, job.partition.groups[plan.group].backend->workers(job.threads));
    const std::size_t packs = job.partition.groups[plan.group].packs();
    // The devices take turns, so that all of them work at once.
    for (std::size_t offset = 0; offset < plan.shard_packs; offset += plan.task_packs) {
      for (std::size_t pack = offset; pack < packs; pack += plan.shard_packs) {
        tasks.push_back({&plan, pack});
      }
    }
  }

  std::vector<std::vector<Emitted>> emitted(tasks.size());
  share_tasks(tasks.size(), workers, [&](TaskQueue& queue) {
    std::optional<Worker> worker;
    while (const auto index = queue.take()) {
      const Task& task = tasks[*index];
      if (!worker || &worker->plan() != task.plan) worker.emplace(job, *task.plan);
      worker->run(task.first_pack, emitted[*index]);
    }
  });
  clear_ungrouped_items(job);

  for (std::vector<Emitted>& part : emitted)
    std::ranges::move(part, std::back_inserter(job.emitted));
  std::erase_if(job.emitted,
                [&](const Emitted& each) { return job.status[each.item] != Status::ok; });
  std::ranges::stable_sort(job.emitted, {}, &Emitted::item);
}

std::vector<Status> execute(const Partition& partition, const Formula& formula,
                            std::span<const Column> operands, std::span<const Place> outputs,
                            unsigned threads, std::size_t rounds) {
  std::vector<Status> status(partition.count);
  std::vector<Emitted> emitted;
  execute({partition, always(formula), operands, outputs, status, emitted, threads, rounds});
  return status;
}

}  // namespace modlane::host
