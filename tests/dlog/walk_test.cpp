// The walk on the lanes against the walk in GMP, and the parts of a search.
#include <map>
#include <set>

#include "apps/dlog/collision_search.hpp"
#include "tests/dlog/instances.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

using dlog::DistinguishedPoint;
using dlog::IterationFunction;
using dlog::Replay;

// Each seed's keys in order, once each.
using KeysBySeed = std::map<std::uint64_t, std::vector<std::uint64_t>>;

void append_new(std::vector<std::uint64_t>& keys, std::uint64_t key) {
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
}

struct Walks {
  Walks(const Engine& engine, const IterationFunction& iteration, dlog::BatchSize size,
        std::uint64_t seed, std::string_view saved = {})
      : batch(engine, iteration, size, seed, read(iteration, saved), formula) {}

  static dlog::SavedWalks read(const IterationFunction& iteration, std::string_view bytes) {
    dlog::SavedWalks saved(iteration.problem().group);
    saved.add(bytes);
    return saved;
  }

  dlog::LastFormula formula;
  dlog::WalkBatch batch;
};

// With no distinguishing bits, every point is reported.
KeysBySeed walk_on_lanes(const Engine& engine, const IterationFunction& iteration,
                         dlog::BatchSize size, int calls) {
  Walks walks(engine, iteration, size, 5);
  dlog::WorkReport report;
  for (int i = 0; i < calls; ++i) walks.batch.advance(0, 0, report);
  REQUIRE(report.steps == report.points.size());
  KeysBySeed keys_by_seed;
  for (const DistinguishedPoint& point : report.points)
    append_new(keys_by_seed[point.seed()], point.key);
  return keys_by_seed;
}

BACKEND_TEST_CASE("lanes visit the points of the walk in GMP, through its cycles", "[dlog][slow]") {
  const Subgroup small = prime_subgroup(random, 27);
  const Subgroup wide = prime_subgroup(random, 60, 130);
  const Powers powers(random, 60, 200);
  for (const dlog::Problem& problem : {small.problem(12345), wide.problem(12345, two_to(27)),
                                       powers.problem(12345), powers.problem(12345, two_to(40))}) {
    const IterationFunction iteration(problem);
    std::size_t cycles = 0;
    for (const auto& [seed, keys] : walk_on_lanes(engine, iteration, {7, 3}, 6)) {
      Replay replay(iteration, iteration.start(seed));
      std::vector<std::uint64_t> expected;
      std::size_t steps = 0;
      for (; expected.size() < keys.size() && steps < 5000; ++steps) {
        replay.step();
        append_new(expected, dlog::key_of(iteration, iteration.hash(replay.point()->x)));
      }
      CHECK(keys == expected);
      CHECK(replay.point() == iteration.point(replay.coefficients()));
      cycles += steps > keys.size() ? 1 : 0;
    }
    CHECK((cycles > 0) == problem.group.is_curve());
  }
}

TEST_CASE("threads start many lanes at consecutive seeds", "[dlog]") {
  Random random(4);
  const IterationFunction iteration(prime_subgroup(random, 60).problem(777, two_to(40)));
  const KeysBySeed walks = walk_on_lanes(Engine({.threads = 3}), iteration, {4200, 2}, 1);
  REQUIRE(walks.size() == 8400);
  CHECK(walks.rbegin()->first == 5 + 8399);
  for (std::uint64_t seed = 5; seed < 8400; seed += 97) {
    Replay replay(iteration, iteration.start(seed));
    replay.step();
    CHECK(walks.at(seed).front() == dlog::key_of(iteration, iteration.hash(replay.point()->x)));
  }
}

TEST_CASE("a fruitless cycle is left by one point, however it is entered", "[dlog]") {
  Random random(1);
  const IterationFunction iteration(prime_subgroup(random, 30).problem(777));
  // The distinct x that follow, once the cycle's own are set aside.
  const auto way_out = [&](const dlog::Coefficients& start, const std::set<Integer>& cycle) {
    Replay replay(iteration, start);
    for (unsigned i = 0;
         i < 3 * IterationFunction::long_cycle_check && cycle.contains(replay.point()->x); ++i)
      replay.step();
    return replay.point()->x;
  };
  int found = 0;
  for (std::uint64_t seed = 1; found < 20; ++seed) {
    Replay replay(iteration, iteration.start(seed));
    const Replay first = replay;
    replay.step();
    const Replay second = replay;
    replay.step();
    if (replay.point() != first.point()) continue;
    ++found;
    const std::set cycle{first.point()->x, second.point()->x};
    const Integer exit = way_out(first.coefficients(), cycle);
    CHECK(!cycle.contains(exit));
    CHECK(way_out(second.coefficients(), cycle) == exit);
    CHECK(way_out({-second.coefficients().a, -second.coefficients().b}, cycle) == exit);
  }
}

TEST_CASE("walks that find no point, are retired or are old are restarted", "[dlog]") {
  Random random(2);
  const IterationFunction iteration(prime_subgroup(random, 27).problem(777));
  const Engine engine({.threads = 1});
  const auto seeds_in = [](dlog::WalkBatch& batch, unsigned dp_bits, int calls) {
    dlog::WorkReport report;
    for (int i = 0; i < calls; ++i) batch.advance(dp_bits, 0, report);
    std::set<std::uint64_t> seeds;
    for (const DistinguishedPoint& point : report.points) seeds.insert(point.seed());
    return seeds;
  };
  using Seeds = std::set<std::uint64_t>;
  Walks walks(engine, iteration, {1, 2}, 10);
  dlog::WalkBatch& batch = walks.batch;
  CHECK(seeds_in(batch, 0, 2) == Seeds{10, 11});
  batch.retire(std::vector<std::uint64_t>{10, 99});
  CHECK(seeds_in(batch, 0, 2) == Seeds{11, 12});
  // No point has 40 zero bits, so both trails are then too long for 0 distinguishing bits.
  CHECK(seeds_in(batch, 40, 10).empty());
  CHECK(seeds_in(batch, 0, 1).contains(13));
  seeds_in(batch, 0, 50);
  CHECK(*seeds_in(batch, 0, 1).begin() > 13);
}

TEST_CASE("saved walks go on where they were, in a batch of any size", "[dlog]") {
  Random random(5);
  const auto all_of = [](const dlog::WalkBatch& batch) {
    return batch.saved_part(0) + batch.saved_part(1);
  };
  const auto next_points = [](dlog::WalkBatch& batch) {
    dlog::WorkReport report;
    batch.advance(0, 0, report);
    std::set<std::pair<std::uint64_t, std::uint64_t>> points;
    for (const DistinguishedPoint& point : report.points) points.emplace(point.key, point.origin);
    return points;
  };
  for (const dlog::Problem& problem :
       {prime_subgroup(random, 60).problem(777), Powers(random, 60, 200).problem(777)}) {
    const IterationFunction iteration(problem);
    Walks first(one_thread(), iteration, {4, 3}, 10);
    next_points(first.batch);
    // A small batch keeps the walks for which it has no lane.
    const Walks small(Engine({.backend = "portable"}), iteration, {1, 2}, 100, all_of(first.batch));
    Walks second(one_thread(), iteration, {6, 2}, 200, all_of(small.batch));
    CHECK(second.batch.saved_part(2).empty());
    CHECK(next_points(second.batch) == next_points(first.batch));
  }
}

dlog::Answer run_search(const Engine& engine, const dlog::Problem& problem,
                        const dlog::Settings& settings, dlog::CollisionSearch* tame = nullptr) {
  dlog::CollisionSearch search(engine, problem, settings, tame);
  while (search.step()) {
  }
  search.save();
  return {search.logarithm(), search.logarithm() ? 0 : search.miss_chance(),
          search.progress().steps};
}

BACKEND_TEST_CASE("a journal opens in another radix", "[dlog][slow]") {
  const Engine other({.backend = backend.name() == "portable" ? "auto" : "portable", .threads = 1});
  const Integer k = 12345678;
  for (const dlog::Problem& problem :
       {prime_subgroup(random, 27).problem(k), Powers(random, 27, 90).problem(k)}) {
    MemoryJournal first;
    const dlog::Answer alone = run_search(engine, problem, {.seed = 1, .journal = &first});
    REQUIRE(alone.k == k);
    // The other radix replays this one's collision, and takes no step of its own.
    const dlog::Answer again = run_search(other, problem, {.seed = 2, .journal = &first});
    CHECK(again.k == k);
    CHECK(again.steps == alone.steps);
  }
}

TEST_CASE("the stated chance of a miss is not too low at the interval's ends", "[dlog][slow]") {
  Random random(12);
  const Integer width = two_to(32);
  const auto check = [&](const auto& group, bool shared) {
    dlog::Problem of_tame = group.problem(1, width);
    of_tame.role = dlog::Role::tame;
    of_tame.tame_steps = 0x1p17;
    double stated = 0;
    double missed = 0;
    constexpr unsigned runs = 200;
    std::optional<dlog::CollisionSearch> tame;
    for (unsigned i = 0; i < runs; ++i) {
      const dlog::Settings settings{.miss_chance = 0.2, .seed = i};
      dlog::Problem problem =
          group.problem(i % 2 == 0 ? Integer(1 + i / 2) : width - 1 - i / 2, width);
      if (shared && i % 20 == 0) tame.emplace(one_thread(), of_tame, settings);
      while (shared && tame->step()) {
      }
      if (shared) problem.role = dlog::Role::wild;
      problem.tame_steps = of_tame.tame_steps;
      const dlog::Answer answer =
          run_search(one_thread(), problem, settings, shared ? &*tame : nullptr);
      stated += answer.miss_chance;
      missed += answer.k ? 0 : 1;
    }
    REQUIRE(missed > 0);
    // Within two standard deviations.
    CHECK(missed < runs * stated / missed + 11);
  };
  for (const bool shared : {false, true}) {
    check(prime_subgroup(random, 60), shared);
    check(Powers(random, 60, 80), shared);
  }
}

TEST_CASE("a full table keeps the points with the most zero bits", "[dlog]") {
  Random random(3);
  dlog::PointTable table(dlog::least_memory);
  std::vector<DistinguishedPoint> points;
  for (std::uint64_t i = 1; i <= 150'000; ++i) {
    const auto zeros = static_cast<std::uint64_t>(std::countr_zero(i));
    points.push_back({random.below(std::size_t{1} << 58) * 64 + zeros, i * 64 + 1});
    if (table.insert(points.back())) FAIL("a new point was found in the table");
  }
  CHECK(table.least_dp_bits() == 3);
  CHECK(table.size() == 150'000 / 8);
  CHECK(std::ranges::all_of(points, [&](const DistinguishedPoint& point) {
    const std::optional<DistinguishedPoint> known = table.insert({point.key, 1});
    return point.zero_bits() < 3 ? !known : known && known->origin == point.origin;
  }));
}

}  // namespace
}  // namespace modlane::test
