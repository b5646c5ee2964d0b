// Rho on the PTX interpreter.
#include "apps/dlog/walk_batch.hpp"
#include "tests/cuda/machine.hpp"
#include "tests/dlog/instances.hpp"

namespace modlane::test {
namespace {

constexpr std::size_t lanes = 32;

// A problem on a curve that takes about 2^bits steps, for sizing only.
dlog::Problem of_steps(unsigned bits) {
  return {dlog::Group(5, 1, 1), {}, {}, two_to(2 * bits), two_to(2 * bits)};
}

struct Traffic {
  dlog::WorkReport report;
  std::uint64_t launches = 0;
  std::uint64_t to_host = 0;
};

// Measures the shortest call of the formula.
Traffic one_call(const Engine& engine, const dlog::IterationFunction& iteration,
                 unsigned walks_per_lane, unsigned dp_bits) {
  dlog::LastFormula formula;
  dlog::WalkBatch batch(engine, iteration, {lanes, walks_per_lane}, 1,
                        dlog::SavedWalks(iteration.problem().group), formula);
  Traffic traffic;
  const emulator::Counters before = emulator::counters();
  batch.advance(dp_bits, 0, traffic.report);
  const emulator::Counters after = emulator::counters();
  traffic.launches =
      after.launches[0] + after.launches[1] - before.launches[0] - before.launches[1];
  traffic.to_host = after.bytes_to_host - before.bytes_to_host;
  return traffic;
}

TEST_CASE_METHOD(Machine, "a launch takes 1,000 steps, and only points come back", "[machine]") {
  for (const unsigned field_bits : {79, 256}) {
    const dlog::IterationFunction iteration(prime_subgroup(random, 70, field_bits).problem(12345));
    const unsigned walks_per_lane =
        dlog::BatchSize::choose(engine().plan(Modulus(iteration.problem().group.p())), of_steps(53),
                                1e9)
            .walks_per_lane;
    one_call(engine(), iteration, 1, 40);  // The devices check their kernels.
    // One walk a lane needs one launch of the program, beside those for operands and tables.
    const Traffic shallow = one_call(engine(), iteration, 1, 40);
    const Traffic quiet = one_call(engine(), iteration, walks_per_lane, 40);
    CHECK(quiet.report.steps / lanes / (1 + quiet.launches - shallow.launches) >= 1000);

    const Traffic busy = one_call(engine(), iteration, walks_per_lane, 13);
    const std::size_t points = busy.report.points.size();
    REQUIRE(points > 0);
    // Beside the converted tables: a flag for each lane, and each point's value and origin.
    CHECK(busy.to_host < shallow.to_host + 16 * lanes + 64 * points);
    const Traffic cpu = one_call(Engine({.backend = "portable"}), iteration, walks_per_lane, 13);
    CHECK(busy.report.bytes() == cpu.report.bytes());
  }
}

TEST_CASE_METHOD(Machine, "walks fill a real card, and share their inversions", "[machine]") {
  emulator::set_card(emulator::h100);
  const Plan plan = engine().plan(Modulus("secp256k1"));
  const dlog::BatchSize large = dlog::BatchSize::choose(plan, of_steps(56), 0x1p32);
  CHECK(large.lanes == plan.best_items);
  CHECK(large.walks_per_lane >= 128);
  // With too few walks for both, the lanes come first.
  const dlog::BatchSize small = dlog::BatchSize::choose(plan, of_steps(38), 0x1p18);
  CHECK(small.lanes >= plan.fewest_items / 4);
  CHECK(small.walks() <= 32 << 18);
}

}  // namespace
}  // namespace modlane::test
