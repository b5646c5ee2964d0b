// The SPU's integer instructions: their encoding, pipe and latency.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace modlane::kernels::spu {

inline constexpr unsigned register_count = 128;
inline constexpr std::uint32_t local_store_bytes = 256 << 10;
inline constexpr std::uint32_t quad_bytes = 16;

// Named for the operands as the assembler takes them. t is the target, or what is stored or tested.
enum class Form : std::uint8_t {
  none,
  code,
  a,
  ta,
  tab,
  tabc,
  ta_i7,
  ta_i10,
  t_i16,
  t_i18,
  t_bytes_a,
  t_quads_a,
  t_absolute,
  t_relative,
  absolute,
  relative,
  hint_a,
  hint_absolute,
  hint_relative,
  t_channel,
  channel_t,
};

// What an instruction does with t.
enum class Use : std::uint8_t { no = 0, in = 1, out = 2, both = 3 };
enum class Pipe : std::uint8_t { even, odd };

// Those before lqd touch only registers.
// clang-format off
#define MODLANE_SPU_INSTRUCTIONS(X) \
  X(mpy, 0x3C4, tab, out, even, 7)          X(mpyu, 0x3CC, tab, out, even, 7) \
  X(mpyi, 0x74, ta_i10, out, even, 7)       X(mpyui, 0x75, ta_i10, out, even, 7) \
  X(mpyhh, 0x3C6, tab, out, even, 7)        X(mpyhhu, 0x3CE, tab, out, even, 7) \
  X(mpyhha, 0x346, tab, both, even, 7)      X(mpyhhau, 0x34E, tab, both, even, 7) \
  X(mpyh, 0x3C5, tab, out, even, 7)         X(mpys, 0x3C7, tab, out, even, 7) \
  X(mpya, 0xC, tabc, out, even, 7)          X(selb, 0x8, tabc, out, even, 2) \
  X(a, 0x0C0, tab, out, even, 2)            X(sf, 0x040, tab, out, even, 2) \
  X(ai, 0x1C, ta_i10, out, even, 2)         X(sfi, 0x0C, ta_i10, out, even, 2) \
  X(ah, 0x0C8, tab, out, even, 2)           X(sfh, 0x048, tab, out, even, 2) \
  X(ahi, 0x1D, ta_i10, out, even, 2)        X(sfhi, 0x0D, ta_i10, out, even, 2) \
  X(cg, 0x0C2, tab, out, even, 2)           X(bg, 0x042, tab, out, even, 2) \
  X(addx, 0x340, tab, both, even, 2)        X(sfx, 0x341, tab, both, even, 2) \
  X(cgx, 0x342, tab, both, even, 2)         X(bgx, 0x343, tab, both, even, 2) \
  X(and_, 0x0C1, tab, out, even, 2)         X(nand, 0x0C9, tab, out, even, 2) \
  X(or_, 0x041, tab, out, even, 2)          X(nor, 0x049, tab, out, even, 2) \
  X(xor_, 0x241, tab, out, even, 2)         X(eqv, 0x249, tab, out, even, 2) \
  X(andc, 0x2C1, tab, out, even, 2)         X(orc, 0x2C9, tab, out, even, 2) \
  X(andi, 0x14, ta_i10, out, even, 2)       X(andhi, 0x15, ta_i10, out, even, 2) \
  X(ori, 0x04, ta_i10, out, even, 2)        X(orhi, 0x05, ta_i10, out, even, 2) \
  X(xori, 0x44, ta_i10, out, even, 2)       X(xorhi, 0x45, ta_i10, out, even, 2) \
  X(andbi, 0x16, ta_i10, out, even, 2)      X(orbi, 0x06, ta_i10, out, even, 2) \
  X(xorbi, 0x46, ta_i10, out, even, 2)      X(nop, 0x201, none, no, even, 0) \
  X(ceq, 0x3C0, tab, out, even, 2)          X(ceqi, 0x7C, ta_i10, out, even, 2) \
  X(cgt, 0x240, tab, out, even, 2)          X(cgti, 0x4C, ta_i10, out, even, 2) \
  X(clgt, 0x2C0, tab, out, even, 2)         X(clgti, 0x5C, ta_i10, out, even, 2) \
  X(clz, 0x2A5, ta, out, even, 2)           X(xshw, 0x2AE, ta, out, even, 2) \
  X(il, 0x081, t_i16, out, even, 2)         X(ilh, 0x083, t_i16, out, even, 2) \
  X(ilhu, 0x082, t_i16, out, even, 2)       X(iohl, 0x0C1, t_i16, both, even, 2) \
  X(ila, 0x21, t_i18, out, even, 2)         X(lnop, 0x001, none, no, odd, 0) \
  X(shl, 0x05B, tab, out, even, 4)          X(shli, 0x07B, ta_i7, out, even, 4) \
  X(rot, 0x058, tab, out, even, 4)          X(roti, 0x078, ta_i7, out, even, 4) \
  X(rotm, 0x059, tab, out, even, 4)         X(rotmi, 0x079, ta_i7, out, even, 4) \
  X(rotma, 0x05A, tab, out, even, 4)        X(rotmai, 0x07A, ta_i7, out, even, 4) \
  X(shlqby, 0x1DF, tab, out, odd, 4)        X(shlqbyi, 0x1FF, ta_i7, out, odd, 4) \
  X(rotqby, 0x1DC, tab, out, odd, 4)        X(rotqbyi, 0x1FC, ta_i7, out, odd, 4) \
  X(rotqmby, 0x1DD, tab, out, odd, 4)       X(rotqmbyi, 0x1FD, ta_i7, out, odd, 4) \
  X(shlqbi, 0x1DB, tab, out, odd, 4)        X(shlqbii, 0x1FB, ta_i7, out, odd, 4) \
  X(rotqbi, 0x1D8, tab, out, odd, 4)        X(rotqbii, 0x1F8, ta_i7, out, odd, 4) \
  X(rotqmbi, 0x1D9, tab, out, odd, 4)       X(rotqmbii, 0x1F9, ta_i7, out, odd, 4) \
  X(shufb, 0xB, tabc, out, odd, 4)          X(cwd, 0x1F6, t_bytes_a, out, odd, 4) \
  X(fsmbi, 0x065, t_i16, out, odd, 4)       X(fsm, 0x1B4, ta, out, odd, 4) \
  X(gb, 0x1B0, ta, out, odd, 4)             X(orx, 0x1F0, ta, out, odd, 4) \
  X(lqd, 0x34, t_quads_a, out, odd, 6)      X(stqd, 0x24, t_quads_a, in, odd, 6) \
  X(lqx, 0x1C4, tab, out, odd, 6)           X(stqx, 0x144, tab, in, odd, 6) \
  X(lqa, 0x061, t_absolute, out, odd, 6)    X(stqa, 0x041, t_absolute, in, odd, 6) \
  X(lqr, 0x067, t_relative, out, odd, 6)    X(stqr, 0x047, t_relative, in, odd, 6) \
  X(br, 0x064, relative, no, odd, 4)        X(bra, 0x060, absolute, no, odd, 4) \
  X(brsl, 0x066, t_relative, out, odd, 4)   X(brasl, 0x062, t_absolute, out, odd, 4) \
  X(brz, 0x040, t_relative, in, odd, 4)     X(brnz, 0x042, t_relative, in, odd, 4) \
  X(brhz, 0x044, t_relative, in, odd, 4)    X(brhnz, 0x046, t_relative, in, odd, 4) \
  X(bi, 0x1A8, a, no, odd, 4)               X(bisl, 0x1A9, ta, out, odd, 4) \
  X(biz, 0x128, ta, in, odd, 4)             X(binz, 0x129, ta, in, odd, 4) \
  X(hbra, 0x08, hint_absolute, no, odd, 15) X(hbrr, 0x09, hint_relative, no, odd, 15) \
  X(hbr, 0x1AC, hint_a, no, odd, 15)        X(stop, 0x000, code, no, odd, 4) \
  X(rdch, 0x00D, t_channel, out, odd, 6)    X(rchcnt, 0x00F, t_channel, out, odd, 6) \
  X(wrch, 0x10D, channel_t, in, odd, 6) \
  X(sync, 0x002, none, no, odd, 4)          X(dsync, 0x003, none, no, odd, 4)
// clang-format on

#define MODLANE_SPU_NAME(name, ...) name,
enum class Mnemonic : std::uint8_t { MODLANE_SPU_INSTRUCTIONS(MODLANE_SPU_NAME) unknown };
#undef MODLANE_SPU_NAME

struct Traits {
  std::string_view name;
  std::uint16_t opcode;
  Form form;
  Use t;
  Pipe pipe;
  std::uint8_t latency;

  [[nodiscard]] constexpr bool reads_t() const { return t == Use::in || t == Use::both; }
  [[nodiscard]] constexpr bool writes_t() const { return t == Use::out || t == Use::both; }
};

#define MODLANE_SPU_TRAITS(name, opcode, form, t, pipe, latency) \
  Traits{#name, opcode, Form::form, Use::t, Pipe::pipe, latency},
inline constexpr std::array all_traits{MODLANE_SPU_INSTRUCTIONS(MODLANE_SPU_TRAITS)};
#undef MODLANE_SPU_TRAITS

constexpr const Traits& traits(Mnemonic op) { return all_traits[static_cast<std::size_t>(op)]; }

// In a register field that the form lacks.
inline constexpr std::uint8_t no_register = register_count;

struct Inst {
  Mnemonic op = Mnemonic::unknown;
  std::uint8_t t = no_register, a = no_register, b = no_register, c = no_register;
  std::int16_t branch = 0;  // Of a hint: how many instructions ahead its branch is.
  std::int32_t i = 0;       // The immediate as it is stored, or the channel.
};

// hbrp, which leaves the local store free for an instruction fetch.
inline constexpr Inst fetch_slot{.op = Mnemonic::hbr, .i = 1};
constexpr bool is_fetch_slot(const Inst& inst) { return inst.op == Mnemonic::hbr && inst.i != 0; }

// The hardware can hang on this many instructions in a row after a hinted jump, unless two fetch
// slots come within the first so many of them.
inline constexpr unsigned hang_run = 48;
inline constexpr std::array<unsigned, 2> hang_guards{6, 22};
// A hint works only with this many instructions between it and its branch.
inline constexpr int hint_gap = 8;

enum Channel : std::uint8_t {
  local_address = 16,
  main_address_high = 17,
  main_address_low = 18,
  transfer_size = 19,
  transfer_tag = 20,
  transfer_command = 21,
  tag_mask = 22,
  tag_update = 23,
  tag_status = 24,
  mailbox_out = 28,
  mailbox_in = 29,
};
inline constexpr std::uint32_t put_command = 0x20;
inline constexpr std::uint32_t get_command = 0x40;
inline constexpr std::uint32_t update_when_all_done = 2;
inline constexpr std::uint32_t max_transfer_bytes = 16384;

// Throws std::logic_error if an immediate does not fit.
std::uint32_t encode(const Inst& inst);
Inst decode(std::uint32_t word);

using Labels = std::map<std::uint32_t, std::string>;
// In the syntax of GNU as.
std::string spell(const Inst& inst, std::uint32_t address = 0, const Labels& labels = {});

}  // namespace modlane::kernels::spu
