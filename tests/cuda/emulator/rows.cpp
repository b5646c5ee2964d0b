// Nearly all of a kernel's registers live and die inside one basic block. Letting those share
// rows keeps a warp in the first-level cache, and needs no flow analysis.
#include "kernel.hpp"

namespace modlane::emulator {
namespace {

struct Life {
  u32 block = no_row, last_use = 0, row = no_row;
  bool temporary = false;
};

bool is_register(u32 row) { return row >= first_free_row && row < constant_row; }

template <class Visit>
void visit_rows(Instruction& instruction, Visit visit) {
  if (is_register(instruction.guard)) visit(instruction.guard, false);
  for (u32& row : instruction.in)
    if (is_register(row)) visit(row, false);
  for (u32& row : instruction.out)
    if (is_register(row)) visit(row, true);
}

std::vector<Life> find_lives(Kernel& kernel) {
  std::vector<bool> is_target(kernel.code.size());
  for (const auto& instruction : kernel.code)
    if (instruction.flow == Flow::branch) is_target[instruction.immediate] = true;
  for (const auto& table : kernel.branch_tables)
    for (const u32 target : table) is_target[target] = true;

  // A block may have several exits: only a way in lets a value arrive from elsewhere.
  std::vector<Life> lives(kernel.rows);
  for (u32 pc = 0, block = 0; pc < kernel.code.size(); ++pc) {
    if (is_target[pc]) ++block;
    visit_rows(kernel.code[pc], [&](u32 row, bool written) {
      Life& life = lives[row];
      if (life.block == no_row) {
        life.block = block;
        life.temporary = written && kernel.code[pc].guard == no_row;
      }
      if (life.block != block) life.temporary = false;
      life.last_use = pc;
    });
  }
  return lives;
}

}  // namespace

void compact_rows(Kernel& kernel) {
  auto lives = find_lives(kernel);
  std::vector<u32> free;
  std::vector<u32> dying;
  kernel.rows = first_free_row;
  for (u32 pc = 0; pc < kernel.code.size(); ++pc) {
    visit_rows(kernel.code[pc], [&](u32& row, bool) {
      Life& life = lives[row];
      if (life.row == no_row && life.temporary && !free.empty()) {
        life.row = free.back();
        free.pop_back();
      }
      if (life.row == no_row) life.row = kernel.rows++;
      row = life.row;
      if (life.temporary && life.last_use == pc) {
        life.temporary = false;  // It may appear twice in this instruction.
        dying.push_back(row);
      }
    });
    free.insert(free.end(), dying.begin(), dying.end());
    dying.clear();
  }
}

}  // namespace modlane::emulator
