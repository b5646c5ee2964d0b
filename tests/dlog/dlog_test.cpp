// Whole instances, through the public API.
#include "tests/dlog/instances.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

TEST_CASE("on tiny curves, cyclic or not, every answer is that of a full search", "[dlog]") {
  Random random(8);
  std::size_t outside = 0;
  for (const long p : {3, 5, 7, 11, 13, 17, 19, 31, 37, 43}) {
    for (int round = 0; round < 6; ++round) {
      // With a or b zero, many groups are not cyclic.
      const long a = round % 3 == 0 ? 0 : static_cast<long>(random.below(p));
      const long b = round % 3 == 1 ? 0 : static_cast<long>(random.below(p));
      if ((4 * a * a * a + 27 * b * b) % p == 0) continue;
      const AffineCurve curve{p, 0, a};
      std::vector<AffinePoint> points{{0, 0, true}};
      for (long i = 0; i < p * p; ++i) {
        const long x = i / p;
        const long y = i % p;
        if ((x * x * x + a * x + b - y * y) % p == 0) points.push_back({x, y});
      }
      for (int pair = 0; pair < 12; ++pair) {
        const AffinePoint base = random.pick(points);
        const dlog::Point target = as_point(random.pick(points));
        dlog::Instance instance{p, a, b, pair % 2 == 0 ? points.size() : 0, as_point(base), target};
        const std::size_t low = pair % 3 == 0 ? random.below(3 * points.size()) : 0;
        const std::size_t high =
            low + (pair % 3 == 0 ? random.below(points.size()) : points.size());
        if (pair % 3 == 0) instance = within(instance, low, high);
        std::size_t k = low;
        while (k <= high && as_point(curve.times(k, base)) != target) ++k;
        outside += k > high ? 1 : 0;
        CAPTURE(p, a, b, pair);
        CHECK(outcome(instance) == (k > high ? "none" : std::to_string(k)));
      }
    }
  }
  CHECK(outside > 100);
}

TEST_CASE("random instances of 20 to 44 bits give their planted answers", "[dlog][slow]") {
  Random random(9);
  const Engine engine;
  for (unsigned i = 0; i < 400; ++i) {
    const unsigned bits = 20 + i % 25;
    const Subgroup group = i % 2 == 0 ? prime_subgroup(random, bits) : any_subgroup(random, bits);
    const Integer k = uniform(random, group.order);
    dlog::Instance instance = group.instance(k);
    if (i % 3 != 2) instance.n *= i % 3 == 0 ? 1 + random.below(1000) : 0;
    Integer least = k;
    if (i % 4 >= 2) {
      // Up to twice the order wide, and perhaps far along.
      const Integer width = 1 + uniform(random, 2 * group.order / (1 + random.below(12)) + 1);
      const Integer high = k + 3 * group.order + uniform(random, width);
      instance = within(instance, high - width + 1, high);
      least = instance.interval->low + mod(k - instance.interval->low, group.order);
    }
    CAPTURE(i);
    CHECK(outcome(instance, {.seed = i}, engine) == least.get_str());
  }
}

TEST_CASE("fields of up to 521 bits work", "[dlog]") {
  Random random(10);
  for (const unsigned field_bits : {64, 103, 160, 521}) {
    const Subgroup group = prime_subgroup(random, 24, field_bits);
    const Integer k = uniform(random, group.order);
    CHECK(outcome(group.instance(k)) == k.get_str());
  }
  for (const char* name : {"p192", "p256", "secp256k1", "p521"}) {
    const Curve curve(name);
    const Integer k = two_to(150) + uniform(random, two_to(27));
    const dlog::Instance instance =
        dlog::instance_on(curve, curves::known_multiple(curve.parameters(), k),
                          {{two_to(150), two_to(150) + two_to(27)}});
    CHECK(outcome(instance) == k.get_str());
  }
}

TEST_CASE("an order may be given as a multiple, even one that is hard to factor", "[dlog]") {
  dlog::Instance instance{1000003, 2, 3, 999708, {{17175, 289954}}, {{372583, 960270}}};
  CHECK(outcome(instance) == "54321");
  instance.n *= Modulus("p256").value() * Modulus("p384").value();
  CHECK(outcome(instance) == "54321");
}

TEST_CASE("the ends of an interval are inside it, and their neighbours outside", "[dlog][slow]") {
  const auto to = [](const Integer& x, const Integer& y) {
    return dlog::Instance{
        1099511627791,        -3, 3, 1099513076489, {{433925535299, 153111413303}}, {{x, y}},
        {{0, two_to(24) - 1}}};
  };
  CHECK(outcome(to(41706182024, 963392042485)) == "16777215");
  CHECK(outcome(to(254800017124, 1015029536765)) == "none");
  CHECK(outcome(to(320538401666, 609946095024)) == "none");

  Random random(11);
  const Subgroup group = prime_subgroup(random, 70);
  const Integer low = two_to(60);
  const Integer high = low + two_to(34);
  // With so little memory, walks take the place of baby steps.
  const auto walked = [&](const Integer& k) {
    return dlog::solve(one_thread(), within(group.instance(k), low, high),
                       {.memory = dlog::least_memory, .seed = 1});
  };
  for (const Integer& k : Numbers{low, low + 1, (low + high) / 2, high - 1, high}) {
    CHECK(outcome(within(group.instance(k), low, high)) == k.get_str());
    CHECK(walked(k).k == k);
  }
  // Walks find a logarithm that is just outside, and so know that there is none inside.
  CHECK(outcome(walked(low - 1)) == "none");
  CHECK(outcome(walked(high + 1)) == "none");

  const dlog::Answer far = walked(5);
  CHECK(!far.k);
  CHECK(far.miss_chance > 0);
  CHECK(far.miss_chance <= 1e-9);
  CHECK(far.steps < 12 * sqrt(high - low));
}

// y^2 = x^3 + a x modulo n^2 + 1 has the group Z/n x Z/n for a quarter of all a.
TEST_CASE("a target of the right order outside the subgroup is known at once", "[dlog]") {
  Random random(13);
  Integer q = two_to(90);
  const auto prime = [](const Integer& n) { return mpz_probab_prime_p(n.get_mpz_t(), 20) != 0; };
  while (!prime(q) || !prime(4 * q * q + 1)) ++q;
  const Integer p = 4 * q * q + 1;
  for (;;) {
    const AffinePoint base{uniform(random, p), uniform(random, p)};
    const AffineCurve curve{p, 0,
                            mod(base.y * base.y * inverse(base.x, p).value - base.x * base.x, p)};
    if (!curve.times(2 * q, base).infinite) continue;
    // 2q is a square root of -1, and no multiple of a generic point is its image under that.
    const AffinePoint image{mod(-base.x, p), mod(2 * q * base.y, p)};
    CHECK(outcome({p, curve.a4, 0, 2 * q, as_point(base), as_point(image)}) == "none");
    const dlog::Instance inside{p,     curve.a4,       0,
                                2 * q, as_point(base), as_point(curve.times(777, base))};
    CHECK(outcome(within(inside, 0, 100000)) == "777");
    break;
  }
}

TEST_CASE("an instance that is not what it claims is named", "[dlog]") {
  const dlog::Instance good{1000003, 2, 3, 999708, {{17175, 289954}}, {{372583, 960270}}};
  const auto cause = [&](const std::function<void(dlog::Instance&)>& spoil) -> std::string {
    dlog::Instance instance = good;
    spoil(instance);
    try {
      return outcome(instance);
    } catch (const Error& error) {
      return error.what();
    }
  };
  CHECK(cause([](auto& i) { i.p = 1000001; }) == "p is not prime");
  CHECK(cause([](auto& i) { i.p = -1000003; }) == "p is not prime");
  CHECK(cause([](auto& i) { i.p = two_to(607) - 1; }) == "p is longer than 521 bits");
  CHECK(cause([](auto& i) { i.p = 2; }) == "the curve is singular");
  CHECK(cause([](auto& i) { i = {i.p, -3, 2, i.n, i.base, i.target}; }) == "the curve is singular");
  CHECK(cause([](auto& i) { ++i.base->x; }) == "P is not on the curve");
  CHECK(cause([](auto& i) { ++i.target->y; }) == "Q is not on the curve");
  CHECK(cause([](auto& i) { ++i.n; }).starts_with("wrong order"));
  CHECK(cause([](auto& i) { i.n = -i.n; }).starts_with("wrong order"));
  CHECK(cause([](auto& i) { i.n <<= 1100; }) == "n is longer than 1100 bits");
  CHECK(cause([](auto& i) { i.interval = {5, 4}; }) == "the interval ends before it starts");
  CHECK(cause([](auto& i) { i.interval = {-1, 4}; }) == "the interval starts below 0");
  CHECK(cause([](auto& i) { i.target->y -= i.p; }) == "54321");
  CHECK_THROWS_AS(outcome(good, {.memory = 1000}), Error);
  CHECK_THROWS_AS(outcome(good, {.miss_chance = 0}), Error);
}

TEST_CASE("helpers walk for the solver", "[dlog]") {
  LocalTeam team;
  Random random(14);
  const Subgroup group = prime_subgroup(random, 42);
  for (int round = 0; round < 2; ++round) {
    const Integer k = uniform(random, group.order);
    team.answered_bytes = 0;
    CHECK(outcome(group.instance(k), {.team = &team}) == k.get_str());
    CHECK(team.answered_bytes > 1000);
  }
  CHECK_THROWS_AS(dlog::Helper(one_thread()).answer("1 2 3"), Error);
}

// It plants logarithms in [0, limit), at both ends too, and gives the steps of walks.
template <class Planted>
double solve_many(const Planted& group, std::size_t count, const std::optional<Integer>& width,
                  const dlog::Settings& settings, Random& random) {
  const Integer limit = width.value_or(group.order);
  Numbers ks{0, limit - 1};
  while (ks.size() < count) ks.push_back(uniform(random, limit));
  std::vector<dlog::Target> targets;
  for (const Integer& k : ks) targets.push_back({group.instance(k).target});
  targets.push_back({{{0, 1}}});
  const dlog::Instance instance =
      width ? within(group.instance(1), 0, limit - 1) : group.instance(1);
  const ItemResults<dlog::Answer> answers =
      dlog::solve_all(one_thread(), instance, targets, settings);
  CHECK(answers.failure(count).starts_with(instance.form == dlog::Form::weierstrass ? "Q is not"
                                                                                    : "h is"));
  double steps = 0;
  for (std::size_t i = 0; i < count; ++i) {
    CHECK(answers[i].k == ks[i]);
    steps += answers[i].steps;
  }
  return steps;
}

TEST_CASE("many targets share one table of baby steps", "[dlog]") {
  Random random(15);
  CHECK(solve_many(prime_subgroup(random, 70), 150, two_to(22), {}, random) == 0);
  CHECK(solve_many(any_subgroup(random, 28), 40, {}, {}, random) == 0);
  CHECK(solve_many(Powers(random, 70, 100), 1100, two_to(18), {}, random) == 0);
  CHECK(solve_many(Powers(random, 20, 300), 40, {}, {}, random) == 0);
}

TEST_CASE("many targets share their tame walks", "[dlog][slow]") {
  Random random(16);
  LocalTeam team;
  const dlog::Settings settings{.memory = dlog::least_memory, .seed = 1};
  // Each alone would take about 2^18 steps.
  constexpr std::size_t count = 36;
  constexpr double most = count * 0x1p18 * 0.6;
  for (const double steps :
       {solve_many(prime_subgroup(random, 70), count, two_to(36), settings, random),
        solve_many(prime_subgroup(random, 36), count, {}, settings, random),
        solve_many(Powers(random, 70, 100), count, two_to(35), settings, random),
        solve_many(Powers(random, 35, 100), count, {}, settings, random)}) {
    CHECK(steps > 0);
    CHECK(steps < most);
  }
  solve_many(Powers(random, 42, 60), 4, {}, {.memory = dlog::least_memory, .team = &team}, random);
  CHECK(team.answered_bytes > 1000);
}

TEST_CASE("a solver that gets new targets keeps its table, and grows it", "[dlog]") {
  Random random(17);
  const Powers group(random, 70, 100);
  dlog::Solver solver(one_thread(), within(group.instance(1), 7, 99999), {}, {});
  CHECK(!solver.step());
  for (const std::size_t count : {1, 1, 30, 2, 200}) {
    Numbers ks;
    std::vector<dlog::Target> targets;
    while (ks.size() < count)
      targets.push_back({group.power(ks.emplace_back(random.below(120000)))});
    solver.retarget(targets);
    CHECK_THROWS_WITH(solver.answer(), "the solver has not finished");
    REQUIRE(solver.run());
    for (std::size_t i = 0; i < count; ++i) {
      CHECK(outcome(solver.answer(i)) == (ks[i] < 7 || ks[i] > 99999 ? "none" : ks[i].get_str()));
    }
  }
}

}  // namespace
}  // namespace modlane::test
