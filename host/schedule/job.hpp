// A program, bound to its operands and to the places of its results.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/program/compiler.hpp"
#include "host/program/table.hpp"
#include "host/schedule/resident.hpp"

namespace modlane::host {

// Picks the formula for a group, from its layout and the mean length of its last operand. All that
// it may pick have the same parameters and outputs.
using FormulaSelector =
    std::function<Formula(const kernels::Layout& layout, std::size_t operand_bits)>;

// The formula must outlive the result.
inline FormulaSelector always(const Formula& formula) {
  return [&formula](const kernels::Layout& /*layout*/, std::size_t /*bits*/) { return formula; };
}

struct Job {
  const Partition& partition;
  const FormulaSelector& select_formula;
  std::span<const Column> operands;
  std::span<const Place> outputs;
  std::span<Status> status;  // Starts as Status::ok.
  std::vector<Emitted>& emitted;
  unsigned threads;
  // Each tile runs the formula so many times, with the selections moved on in between. With more
  // than one, no operand may have failed or be too large.
  std::size_t rounds = 1;
};

// How one group runs.
struct GroupPlan {
  std::size_t group = 0;
  Formula formula;
  std::shared_ptr<const Compiled> compiled{};
  std::shared_ptr<const kernels::Executable> executable{};
  std::vector<Column> ports{};
  std::vector<std::size_t> words{};  // The most that each port needs for a number.
  std::vector<InputShape> shapes{};
  std::vector<std::shared_ptr<const SharedTable::Image>> tables{};  // Ports point to these.
  bool any_too_large = false;                                       // Of the operands.
  std::size_t tile_packs = 0;
  std::size_t task_packs = 0;
  std::size_t shard_packs = 0;  // Tasks start anew at each multiple of this.
};

// The lengths, in bits, and the signs of an operand's numbers in one group.
struct Survey {
  std::size_t longest = 0;
  std::size_t mean = 0;
  bool shared = false;
  bool uniform = false;
  bool negative = false;
  bool any_too_large = false;
};

Survey survey(Column column, const Group& group, std::size_t rounds);
GroupPlan make_plan(const Job& job, std::size_t index);
// An item keeps the first cause found: its modulus, then its operands in order.
void inherit_failures(const Job& job, bool any_too_large);

// What code for a group depends on, but for its inputs.
Target target_for(const kernels::Layout& layout, unsigned modulus_bits);

void execute(const Job& job);

// The same for a formula that emits nothing. Gives the items' statuses.
std::vector<Status> execute(const Partition& partition, const Formula& formula,
                            std::span<const Column> operands, std::span<const Place> outputs,
                            unsigned threads, std::size_t rounds = 1);

inline bool all_ok(const std::vector<Status>& status) { return all_zero(std::span(status)); }

}  // namespace modlane::host
