#include <algorithm>
#include <string>

#include "host/program/listing.hpp"
#include "host/program/program.hpp"
#include "modlane/status.hpp"

namespace modlane::host {
namespace {

bool variable_time(Op op) {
  return op == Op::gather_vartime || op == Op::table_vartime || op == Op::emit_vartime ||
         op == Op::end_if_vartime;
}

// Lengths and signs are public, and lengths are the only way to an index.
bool always_public(const Step& step) {
  return step.kind == Kind::index || step.op == Op::negative || step.op == Op::declassify;
}

}  // namespace

void check_secrets(const Program& program) {
  std::vector<bool> secret(program.steps.size());
  // Phis and arrays turn secret after their first uses, so repeat until nothing changes.
  for (bool changed = true; changed;) {
    changed = false;
    for (Id id = 0; id < program.steps.size(); ++id) {
      const Step& step = program.steps[id];
      const bool tainted = step.op == Op::parameter
                               ? program.ports[step.k].secret
                               : std::ranges::any_of(step.operands, [&](Id operand) {
                                   return operand != no_step && secret[operand];
                                 });
      if (!tainted || always_public(step)) continue;
      if (variable_time(step.op)) {
        throw Error("the variable-time operation " + std::string(name(step.op)) +
                    " depends on a secret; only declassify() of a mask makes one public");
      }
      const bool updates = step.op == Op::array_store || step.op == Op::next;
      const Id target = updates ? step.operands[0] : id;
      changed = changed || !secret[target];
      secret[target] = true;
    }
  }
}

}  // namespace modlane::host
