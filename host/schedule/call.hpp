// From the arguments of an engine call to a job: checks them, and finds room for the results.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/schedule/job.hpp"
#include "host/schedule/outcome.hpp"

namespace modlane::host {

class Recent;

struct Call {
  const Engine& engine;
  Formula formula;
  std::vector<Column> operands;
  const Operand* moduli = nullptr;  // If null, those of the batches among the operands,
  std::shared_ptr<const Partition> partition{};  // or these.
  Destination destination{};
  bool resident_outputs = false;
  FormulaSelector select_formula{};              // If set, picks a better formula for each group.
  Thoroughness search = Thoroughness::thorough;  // For a plain call.
  std::optional<std::size_t> count{};            // For a call whose operands may all be shared.
  // An item's cost, where so many items with one modulus cost less than the formula says.
  std::optional<double> (*products_with_one_modulus)(const Call&, std::size_t count) = nullptr;
  Recent* recent = nullptr;  // If the partition is one that the thread keeps.
};

std::vector<Column> columns(const std::vector<Operand>& operands);

// A tile runs as long as its longest scalar, and inverts if any is negative, so like goes with
// like. Empty if the input order is as good.
std::vector<std::size_t> order_by_scalars(std::vector<const Column*> scalars, std::size_t count);

// Checks the operands' lengths and moduli, and sets the call's partition.
void find_partition(Call& call);

// Room for the formula's results on the call's partition, with nothing in it.
std::shared_ptr<Outcome> make_outcome(const Call& call);

// Runs the formula on each item of a call that has its partition.
void map_items(const Call& call, Outcome& outcome);

// Gives these items a cause, and zeros for their results.
void fail_items(const Call& call, Outcome& outcome, Selection items, std::size_t count,
                Status cause);

// Checks the call, and has `compute` fill its outcome. If a device that `auto` chose fails, the CPU
// does the call over.
Results run(Call call, const std::function<void(const Call&, Outcome&)>& compute = map_items);

}  // namespace modlane::host
