// Solvers that are stopped, and go on from a journal.
#include <cctype>
#include <set>

#include "apps/dlog/distinguished_points.hpp"
#include "tests/dlog/instances.hpp"
#include "tests/support/catch.hpp"

namespace modlane::test {
namespace {

// Keeps the points that a journal drops.
class PointLog final : public MemoryJournal {
 public:
  void add(std::string_view search, std::string_view bytes) override {
    MemoryJournal::add(search, bytes);
    if (std::isdigit(search[0]) == 0) return;
    for (const dlog::DistinguishedPoint& point : dlog::WorkReport::read(bytes).points)
      seeds.insert(point.seed());
  }

  std::set<std::uint64_t> seeds;
};

// Stops after `steps` more steps of walks, and returns the progress.
dlog::Progress run_for(const dlog::Instance& instance, const dlog::Settings& settings,
                       double steps) {
  dlog::Solver solver(one_thread(), instance, settings);
  while (solver.progress().steps_under_way == 0) REQUIRE(solver.step());
  const auto first = static_cast<double>(solver.progress().steps);
  while (solver.progress().steps < first + steps) REQUIRE(solver.step());
  solver.save();
  return solver.progress();
}

// The points are so rare that each run is a twentieth of the way to a walk's next.
TEST_CASE("a search that is stopped twenty times gets as far as one that is not", "[dlog][slow]") {
  Random random(40);
  for (const dlog::Instance& instance : {prime_subgroup(random, 54).instance(two_to(52) + 5),
                                         Powers(random, 54, 70).instance(two_to(52) + 5)}) {
    PointLog stopped;
    dlog::Settings settings{.memory = dlog::least_memory, .seed = 1, .journal = &stopped};
    dlog::Progress end = run_for(instance, settings, 1);
    const double steps = end.steps_under_way / 20;
    for (int stop = 1; stop < 20; ++stop) end = run_for(instance, settings, steps);

    PointLog whole;
    settings.journal = &whole;
    const dlog::Progress unbroken = run_for(instance, settings, end.steps);
    // The last call of the unbroken run may pass the other's end by a twentieth.
    CHECK(end.points == Approx(unbroken.points).epsilon(0.1));
    // Walks that start anew have far other seeds, and walks that start again repeat their points.
    CHECK(*stopped.seeds.rbegin() - *stopped.seeds.begin() < 1 << 24);
    CHECK(stopped.bytes("walks") == whole.bytes("walks"));
  }
}

TEST_CASE("the walks of helpers are saved, and go on with or without them", "[dlog][slow]") {
  Random random(41);
  const dlog::Instance instance = prime_subgroup(random, 54).instance(two_to(52) + 5);
  PointLog journal;
  const auto run = [&](bool with_team) {
    LocalTeam team;
    run_for(
        instance,
        {.memory = dlog::least_memory, .journal = &journal, .team = with_team ? &team : nullptr},
        5e5);
    return journal.bytes("walks");
  };
  const std::size_t bytes = run(true);
  CHECK(run(false) == bytes);
  CHECK(run(true) == bytes);
  // Each process counts its seeds up from a random one, so these are the first run's three.
  std::set<std::uint64_t> processes;
  for (const std::uint64_t seed : journal.seeds) processes.insert(seed >> 32);
  CHECK(processes.size() == 3);
}

// A solver is stopped after every few steps, and so in every phase.
TEST_CASE("orders, digits, replays and answers all outlast a stop", "[dlog][slow]") {
  Random random(42);
  Powers group(random, 33, 90);
  const Integer second = Powers(random, 33, 40).order;
  for (group.p = 1; mpz_probab_prime_p(group.p.get_mpz_t(), 20) == 0;)
    group.p += 2 * group.order * second;
  group.g = curves::power(3, (group.p - 1) / group.order / second, group.p);
  Numbers ks;
  std::vector<dlog::Target> targets;
  while (ks.size() < 4)
    targets.push_back({group.power(ks.emplace_back(uniform(random, group.order * second)))});
  const dlog::Instance instance = dlog::instance_modulo(group.p, group.g, 1);

  MemoryJournal journal;
  const dlog::Settings settings{.memory = dlog::least_memory, .seed = 1, .journal = &journal};
  int stops = 0;
  for (bool done = false; !done; ++stops) {
    REQUIRE(stops < 300);
    dlog::Solver solver(one_thread(), instance, targets, settings);
    // Baby and giant steps are in no journal.
    for (int steps = 0; steps < 12 && !done;
         steps += solver.progress().phase == dlog::Progress::Phase::baby_and_giant_steps ? 0 : 1) {
      done = !solver.step();
    }
    solver.save();
  }
  CHECK(stops > 10);
  CHECK(journal.bytes("") == journal.bytes("answer") + journal.bytes("order"));
  dlog::Solver again(one_thread(), instance, targets, settings);
  CHECK(!again.step());
  for (std::size_t i = 0; i < ks.size(); ++i) CHECK(again.answer(i).k == ks[i]);
}

TEST_CASE("a saved miss counts only if it is unlikely enough", "[dlog]") {
  Random random(43);
  const dlog::Instance instance =
      within(Powers(random, 60, 70).instance(two_to(50)), 0, two_to(33));
  MemoryJournal journal;
  const auto solve = [&](double chance) {
    return dlog::solve(one_thread(), instance,
                       {.memory = dlog::least_memory, .miss_chance = chance, .journal = &journal})
        .miss_chance;
  };
  const double first = solve(0.5);
  CHECK(first > 0.25);
  CHECK(solve(0.6) == first);
  CHECK(solve(0.25) <= 0.25);
}

TEST_CASE("a journal that cannot drop gets no walks", "[dlog]") {
  struct Lasting final : MemoryJournal {
    bool drop(std::string_view /*search*/) override { return false; }
  } journal;
  Random random(44);
  run_for(Powers(random, 50, 60).instance(two_to(48)), {.journal = &journal}, 1);
  CHECK(journal.bytes("") > 0);
  CHECK(journal.bytes("walks") == 0);
}

}  // namespace
}  // namespace modlane::test
