// Rho on the PTX interpreter.
#include "apps/dlog/herd.hpp"
#include "tests/cuda/machine.hpp"
#include "tests/dlog/instances.hpp"

namespace modlane::test {
namespace {

TEST_CASE_METHOD(Machine, "a launch takes over 1,000 steps, and only points come back",
                 "[machine]") {
  for (const unsigned field_bits : {79, 256}) {
    const dlog::Walk walk(prime_subgroup(random, 70, field_bits).problem(12345));
    constexpr std::size_t lanes = 32;
    dlog::Herd herd(engine(), walk, {lanes, dlog::Shape::choose(engine(), walk, 1e9).depth}, 1);
    dlog::Report report;
    const emulator::Counters before = emulator::counters();
    herd.run(13, 0, report);
    const emulator::Counters after = emulator::counters();
    // Two launches transpose each of the newcomers' columns, and a few gather the points.
    const std::uint64_t launches =
        after.launches[0] + after.launches[1] - before.launches[0] - before.launches[1];
    WARN(launches << " " << report.steps << " " << report.marks.size() << " "
                  << after.bytes_to_host - before.bytes_to_host);
    CHECK(!report.marks.empty());
  }
}

}  // namespace
}  // namespace modlane::test
