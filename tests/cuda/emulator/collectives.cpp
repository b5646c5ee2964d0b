// The instructions in which the lanes of a warp exchange values. By the time that one runs, the
// executor has gathered the lanes that its masks name.
#include "warp.hpp"

namespace modlane::emulator {
namespace {

enum class Shuffle : u8 { up, down, butterfly, index };

template <Shuffle Mode>
void shuffle(Warp& warp, const Instruction& instruction, u32 mask) {
  const Row& value = warp.read(instruction.in[0]);
  const Row& selector = warp.read(instruction.in[2]);
  const Row& control = warp.read(instruction.in[4]);
  const Row& members = warp.read(instruction.in[member_mask]);
  Row from;
  Row in_range;
  u32 outsiders = 0;
  for (s32 i = 0; i < 32; ++i) {
    const s32 b = selector[i] & 31;
    const s32 segment = control[i] >> 8 & 31;
    const s32 bound = (i & segment) | (control[i] & 31 & ~segment);
    s32 j = (i & segment) | (b & ~segment);
    if constexpr (Mode == Shuffle::up) j = i - b;
    if constexpr (Mode == Shuffle::down) j = i + b;
    if constexpr (Mode == Shuffle::butterfly) j = i ^ b;
    const bool valid = Mode == Shuffle::up ? j >= bound : j <= bound;
    in_range[i] = u32{valid};
    from[i] = valid ? j : i;
    outsiders |= lane_bits[i] & ((members[i] >> from[i] & 1) - 1);
  }
  if ((outsiders & mask) != 0) throw Fault("a shuffle reads a lane outside its mask");
  Row result;
  for (u32 i = 0; i < warp_size; ++i) result[i] = value[from[i]];
  warp.write(instruction.out[0], result, mask);
  warp.write(instruction.out[1], in_range, mask);
}

enum class Vote : u8 { all, any, uniform, ballot };

template <Vote Mode>
void vote(Warp& warp, const Instruction& instruction, u32 mask) {
  const u32 ayes = true_lanes(warp.read(instruction.in[0]));
  const Row& members = warp.read(instruction.in[member_mask]);
  Row result;
  for (u32 i = 0; i < warp_size; ++i) {
    const u32 ballot = ayes & members[i];
    if constexpr (Mode == Vote::all) result[i] = u32{ballot == members[i]};
    if constexpr (Mode == Vote::any) result[i] = u32{ballot != 0};
    if constexpr (Mode == Vote::uniform) result[i] = u32{ballot == 0 || ballot == members[i]};
    if constexpr (Mode == Vote::ballot) result[i] = ballot;
  }
  warp.write(instruction.out[0], result, mask);
}

}  // namespace

Handler find_collective(std::string_view opcode) {
  if (opcode == "shfl.sync.up.b32") return Clones<shuffle<Shuffle::up>>::best();
  if (opcode == "shfl.sync.down.b32") return Clones<shuffle<Shuffle::down>>::best();
  if (opcode == "shfl.sync.bfly.b32") return Clones<shuffle<Shuffle::butterfly>>::best();
  if (opcode == "shfl.sync.idx.b32") return Clones<shuffle<Shuffle::index>>::best();
  if (opcode == "vote.sync.all.pred") return vote<Vote::all>;
  if (opcode == "vote.sync.any.pred") return vote<Vote::any>;
  if (opcode == "vote.sync.uni.pred") return vote<Vote::uniform>;
  if (opcode == "vote.sync.ballot.b32") return vote<Vote::ballot>;
  if (opcode == "bar.warp.sync") return [](Warp&, const Instruction&, u32) {};
  return nullptr;
}

}  // namespace modlane::emulator
