#include "host/program/program.hpp"

namespace modlane::host {

Steps remove_dead_steps(const Steps& steps) {
  // A store matters only if its array does, and a `next` only if its phi does.
  std::vector<std::vector<Id>> updates(steps.size());
  std::vector<Id> pending;
  for (Id id = 0; id < steps.size(); ++id) {
    const Step& step = steps[id];
    if (step.op == Op::array_store || step.op == Op::next) {
      updates[step.operands[0]].push_back(id);
    } else if (step.kind == Kind::none) {
      pending.push_back(id);
    }
  }

  std::vector<bool> live(steps.size());
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (id == no_step || live[id]) continue;
    live[id] = true;
    pending.insert(pending.end(), steps[id].operands.begin(), steps[id].operands.end());
    pending.insert(pending.end(), updates[id].begin(), updates[id].end());
  }

  Steps kept;
  std::vector<Id> renamed(steps.size());
  for (Id id = 0; id < steps.size(); ++id) {
    if (!live[id]) continue;
    Step step = steps[id];
    for (Id& operand : step.operands) {
      if (operand != no_step) operand = renamed[operand];
    }
    renamed[id] = append(kept, step);
  }
  return kept;
}

}  // namespace modlane::host
