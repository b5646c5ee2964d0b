// The expected values follow the definitions in the PTX manual.
#include "harness.hpp"

namespace modlane::emulator::test {
namespace {

void gives(const std::string& body, u64 expected) {
  CAPTURE(body);
  CHECK(run(body) == std::vector<u64>(32, expected));
}

void gives_each(const std::string& body, u64 (*expected)(u64 thread), u32 threads = 32) {
  CAPTURE(body);
  std::vector<u64> results(threads);
  for (u32 t = 0; t < threads; ++t) results[t] = expected(t);
  CHECK(run(body, threads) == results);
}

void faults(const std::string& body, const std::string& cause, u32 threads = 32) {
  CAPTURE(body);
  CHECK(run(body, threads).empty());
  CHECK_THAT(last_fault(), MODLANE_CONTAINS(cause));
}

TEST_CASE("integer arithmetic") {
  gives("mul.hi.u32 r, -1, -1;", 0xfffffffe);
  gives("mul.hi.s32 r, -2, 3;", 0xffffffff);
  gives("mul.hi.u64 x, -1, 5;", 4);
  gives("mul.wide.s32 x, -2, 3;", -6);
  gives("mad.wide.u32 x, -1, 2, 3;", 0x200000001);
  gives("div.s64 x, -7, 2;", -3);
  gives("rem.s32 r, -7, 2;", 0xffffffff);
  gives("min.s32 r, -1, 1;", 0xffffffff);
  gives("min.u32 r, -1, 1;", 1);
  gives("abs.s64 x, -9;", 9);
  gives("setp.lt.s64 p, -1, 0; setp.lo.and.u32 q, 0, -1, p; selp.b32 r, 5, 6, q;", 5);
  gives("set.gt.u32.s32 r, 1, -1;", 0xffffffff);
}

TEST_CASE("shifts and bit fields") {
  gives("shl.b32 r, 1, 32;", 0);
  gives("shr.u64 x, -1, 64;", 0);
  gives("shr.s32 r, -8, 99;", 0xffffffff);
  gives("shf.l.wrap.b32 r, 0x80000000, 1, 33;", 3);
  gives("shf.l.clamp.b32 r, 7, 1, 33;", 7);
  gives("shf.r.wrap.b32 r, 7, 1, 32;", 7);
  gives("shf.r.clamp.b32 r, 2, 1, 1;", 0x80000001);
  gives("bfe.u32 r, 0xabcd, 4, 8;", 0xbc);
  gives("bfe.s32 r, 0x80000000, 28, 8;", 0xfffffff8);
  gives("bfe.s32 r, -1, 4, 0;", 0);
  gives("bfi.b64 x, 0xfff, 1, 32, 8;", 0xff00000001);
  gives("prmt.b32 r, 0x83020100, 0x07060504, 0xb741;", 0xff070401);
  gives("lop3.b32 r, 0xf0, 0xcc, 0xaa, 0x6a;", 0x6a);
  gives("clz.b64 r, 1;", 63);
  gives("popc.b32 r, 0xf1;", 5);
  gives("brev.b32 r, 6;", 0x60000000);
  gives("bfind.u32 r, 0;", 0xffffffff);
}

TEST_CASE("conversions and short registers") {
  gives("cvt.s64.s32 x, -2;", -2);
  gives("cvt.u64.u32 x, -2;", 0xfffffffe);
  gives("cvt.s32.s8 r, 0x180;", 0xffffff80);
  gives("add.s16 h, 0xffff, 1; setp.eq.s16 p, h, 0; selp.u32 r, 1, 2, p;", 1);
  gives("cvt.u16.u32 h, 0x18000; shr.s16 h, h, 15; cvt.u32.u16 r, h;", 0xffff);
  gives("mul.wide.u16 r, -1, 2;", 0x1fffe);
  gives("mov.b64 y, {1, 2}; mov.b64 {%r0, %r1}, y; mov.b64 x, {%r1, %r0};", 0x100000002);
  gives("mov.u32 r, 1; { .reg .b32 r; mov.u32 r, 2; }", 1);
}

TEST_CASE("carry chains") {
  gives("add.cc.u32 r, -1, 1; addc.cc.u32 r, -1, 0; addc.u32 r, r, 5;", 6);
  gives("sub.cc.u32 r, 0, 1; subc.cc.u32 r, 4, 4; subc.u32 r, 9, 0;", 8);
  gives("sub.cc.u64 x, 1, 1; subc.u64 x, 0, 0;", 0);
  gives("mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.cc.u32 %r1, -1, -1, 1; addc.u32 r, %r1, 0;", 1);
  gives_each("add.cc.u32 r, 0, 0; setp.lt.u32 p, t, 5; @p add.cc.u32 r, -1, 1; addc.u32 r, 0, 0;",
             [](u64 t) { return u64{t < 5}; });
  faults("sub.cc.u32 r, 0, 1; addc.u32 r, 0, 0;", "mixes");
  faults("sub.cc.u32 r, 0, 1; madc.lo.u32 r, 0, 0, 0;", "mixes");
  faults("add.cc.u32 r, 0, 1; subc.u32 r, 0, 0;", "mixes");
  faults("setp.ne.u32 p, t, 9; @p add.cc.u32 r, 0, 1; addc.u32 r, 0, 0;", "never set");
}

TEST_CASE("unknown PTX is refused by name") {
  faults("add.f32 r, r, r;", "unknown instruction add.f32");
  faults("add.sat.s32 r, r, r;", "unknown instruction add.sat.s32");
  faults("ld.global.mmio.u32 r, [mine];", "unknown instruction ld.global.mmio.u32");
  faults("mov.u32 r, %clock;", "unknown name %clock");
  faults("mov.u32 r, %r4;", "unknown name %r4");
  faults("add.u32 r, r, x;", "bad operands");
  faults("bra nowhere;", "unknown label nowhere");
}

TEST_CASE("lanes diverge and meet again") {
  gives_each(
      "mov.u32 %r0, 0; loop: add.u32 %r1, %r0, 0; add.u32 r, r, %r1; add.u32 %r0, %r0, 1;"
      "setp.le.u32 p, %r0, t; @p bra loop;",
      [](u64 t) { return t * (t + 1) / 2; }, 40);
  gives_each(
      "and.b32 %r0, t, 1; ways: .branchtargets even, odd; brx.idx %r0, ways;"
      "even: add.u32 r, r, 1; odd: add.u32 r, r, 1;",
      [](u64 t) { return 2 - t % 2; });
  // The lanes that fall through must wait for those that come back from further on.
  gives(
      "setp.eq.u32 p, t, 3; @p bra cold; back: shfl.sync.idx.b32 r, r, 3, 31, -1; bra end;"
      "cold: mov.u32 r, 7; bra back; end:",
      7);
  faults("ways: .branchtargets end; brx.idx t, ways; end:", "out of range");
  faults("trap;", "trap");
}

TEST_CASE("shuffles and votes") {
  gives_each("shfl.sync.idx.b32 r, t, 9, 0x181f, -1;", [](u64 t) { return t / 8 * 8 + 1; });
  gives_each("shfl.sync.up.b32 r, t, 1, 0x1800, -1;", [](u64 t) { return t % 8 > 0 ? t - 1 : t; });
  gives_each("shfl.sync.down.b32 r|p, t, 2, 0x181f, -1; @!p mov.u32 r, 99;",
             [](u64 t) { return t % 8 < 6 ? t + 2 : 99; });
  gives_each("shfl.sync.bfly.b32 r, t, 5, 31, -1;", [](u64 t) { return t ^ 5; });
  gives("setp.lt.u32 p, t, 4; vote.sync.ballot.b32 r, !p, -1;", 0xfffffff0);
  gives_each(
      "and.b32 %r0, t, 16; shl.b32 %r0, 0xffff, %r0; setp.lt.u32 p, t, 20;"
      "vote.sync.all.pred q, p, %r0; selp.u32 r, 1, 0, q;",
      [](u64 t) { return u64{t < 16}; });
  faults("bar.warp.sync -1;", "absent", 20);
  faults("setp.eq.u32 p, t, 0; @p ret; vote.sync.any.pred p, p, -1;", "exited");
  faults("bar.warp.sync 1;", "its own mask");
  faults("setp.eq.u32 p, t, 0; @p bra b; bar.warp.sync -1; b: bar.warp.sync -1;", "never converge");
  faults("shfl.sync.idx.b32 r, t, 20, 31, 0xffff;", "outside its mask", 16);
}

TEST_CASE("memory spaces") {
  gives("ld.const.u32 r, [table];", 0x04030201);
  gives("ld.const.s8 x, [table+4];", -1);
  gives("ld.shared.u32 r, [dynamic];", 0xa5a5a5a5);
  gives("ld.global.nc.u32 r, [mine];", 0xa5a5a5a5);
  gives("st.shared.v4.u32 [dynamic+16], {1, 2, 3, 4}; ld.shared.v2.u64 {y, x}, [dynamic+16];",
        0x400000003);
  gives_each(
      "st.local.u32 [stack+4], t; mov.u64 y, stack; cvta.local.u64 y, y; ld.u32 r, [y+4];",
      [](u64 t) { return t; }, 64);
  gives_each(
      "mad.lo.u32 %r0, t, 4, dynamic; st.shared.u32 [%r0], t; bar.sync 0;"
      "mad.lo.u32 %r0, t, -4, dynamic; ld.shared.u32 r, [%r0+252];",
      [](u64 t) { return 63 - t; }, 64);
  gives(
      "st.shared.u32 [dynamic], 0; atom.shared.add.u32 r, [dynamic], t;"
      "ld.volatile.shared.u32 r, [dynamic];",
      496);
}

TEST_CASE("every access is checked") {
  faults("ld.global.u32 r, [mine+8];", "out-of-bounds global load of 4 bytes by lane 31");
  faults("st.global.u8 [mine+-1], 0;", "out-of-bounds global store of 1 bytes by lane 0");
  faults("ld.global.v2.u32 {%r0, %r1}, [base+4];", "misaligned");
  faults("ld.shared.u32 r, [dynamic+256];", "out-of-bounds shared");
  faults("ld.local.u32 r, [stack+8];", "out-of-bounds local");
  faults("ld.param.u32 r, [buffer+8];", "out-of-bounds param");
  faults("ld.u32 r, [x];", "out-of-bounds generic");
  faults("st.global.u32 [table], 0;", "out-of-bounds global store");
  gives("setp.lt.u32 p, t, 31; @p ld.global.u32 %r0, [mine+8];", 0);
}

}  // namespace
}  // namespace modlane::emulator::test
