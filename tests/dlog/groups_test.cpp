// Groups other than short Weierstrass curves of a given order.
#include "tests/dlog/instances.hpp"
#include "tests/support/catch.hpp"

namespace modlane::test {
namespace {

using curves::Coordinates;
using dlog::Form;

// The least k in [low, high] with multiples[k % size] among the wanted points.
std::string least_among(const std::vector<dlog::Point>& multiples,
                        const std::vector<dlog::Point>& wanted, std::size_t low, std::size_t high) {
  for (std::size_t k = low; k <= high; ++k) {
    if (std::ranges::count(wanted, multiples[k % multiples.size()]) != 0) return std::to_string(k);
  }
  return "none";
}

// Solves for every point of the group at once, with and without an interval.
void check_all(dlog::Instance instance, const std::vector<dlog::Point>& points,
               const std::function<dlog::Point(const dlog::Point&, const dlog::Point&)>& add,
               const dlog::Point& neutral, Random& random) {
  std::vector<dlog::Point> multiples{neutral};
  while (add(multiples.back(), instance.base) != neutral)
    multiples.push_back(add(multiples.back(), instance.base));
  const bool either_sign = instance.form == Form::montgomery && random.below(2) == 0;
  std::vector<dlog::Target> targets;
  targets.reserve(points.size());
  for (const dlog::Point& point : points) targets.push_back({point, either_sign});
  for (const bool bounded : {false, true}) {
    const std::size_t low = bounded ? random.below(2 * points.size()) : 0;
    const std::size_t high = low + (bounded ? random.below(points.size()) : points.size());
    instance.n = random.below(2) * multiples.size();
    const auto answers =
        dlog::solve_all(one_thread(), bounded ? within(instance, low, high) : instance, targets);
    for (std::size_t i = 0; i < points.size(); ++i) {
      std::vector wanted{points[i]};
      if (either_sign && points[i])
        wanted.emplace_back(Coordinates{points[i]->x, mod(-points[i]->y, instance.p)});
      CAPTURE(instance.p, instance.a, instance.b, low, high, i);
      CHECK(outcome(answers[i]) == least_among(multiples, wanted, low, high));
    }
  }
}

std::vector<dlog::Point> solutions(long p, const std::function<long(long, long)>& equation) {
  std::vector<dlog::Point> points;
  for (long i = 0; i < p * p; ++i) {
    if (equation(i / p, i % p) % p == 0) points.emplace_back(Coordinates{i / p, i % p});
  }
  return points;
}

TEST_CASE("modulo tiny primes, every answer is that of a full search", "[dlog]") {
  Random random(30);
  for (const long p : {2, 3, 5, 17, 23, 61, 257}) {
    std::vector<dlog::Point> residues;
    for (long h = 1; h < p; ++h) residues.emplace_back(Coordinates{h, 0});
    const auto add = [&](const dlog::Point& a, const dlog::Point& b) {
      return dlog::Point{{a->x * b->x % p, 0}};
    };
    for (int round = 0; round < 4; ++round) {
      check_all(dlog::instance_modulo(p, random.pick(residues)->x, 1), residues, add, residues[0],
                random);
    }
  }
}

TEST_CASE("on tiny Montgomery and Edwards curves, every answer is that of a full search",
          "[dlog]") {
  Random random(31);
  for (const long p : {5, 7, 11, 13, 29, 43}) {
    const auto over = [&](const Integer& a, const Integer& b) {
      return mod(a * inverse(mod(b, p), p).value, p);
    };
    const auto is_square = [&](long n) { return mpz_si_kronecker(n, Integer(p).get_mpz_t()) == 1; };
    for (int round = 0; round < 16; ++round) {
      const auto a = static_cast<long>(1 + random.below(p - 1));
      const auto b = static_cast<long>(1 + random.below(p - 1));
      if ((a * a - 4) % p != 0 && round % 4 == 0) {
        auto points =
            solutions(p, [&](long x, long y) { return ((x + a) * x + 1) * x - b * y * y; });
        points.emplace_back();
        const auto add = [&](const dlog::Point& one, const dlog::Point& two) -> dlog::Point {
          if (!one || !two) return one ? one : two;
          const auto& [x, y] = *one;
          if (x == two->x && (y + two->y) % p == 0) return {};
          const Integer slope = x == two->x ? over(3 * x * x + 2 * a * x + 1, 2 * b * y)
                                            : over(two->y - y, two->x - x);
          const Integer third = mod(b * slope * slope - a - x - two->x, p);
          return Coordinates{third, mod(slope * (x - third) - y, p)};
        };
        check_all({p, a, b, 0, random.pick(points), {}, {}, Form::montgomery}, points, add, {},
                  random);
      }
      if (!is_square(a) || is_square(b)) continue;  // The law below is complete for the others.
      const auto points =
          solutions(p, [&](long x, long y) { return a * x * x + y * y - 1 - b * x * x * y * y; });
      const auto add = [&](const dlog::Point& one, const dlog::Point& two) -> dlog::Point {
        const Integer t = b * one->x * two->x * one->y * two->y;
        return Coordinates{over(one->x * two->y + one->y * two->x, 1 + t),
                           over(one->y * two->y - a * one->x * two->x, 1 - t)};
      };
      check_all({p, a, b, 0, random.pick(points), {}, {}, Form::edwards}, points, add, {{0, 1}},
                random);
    }
  }
}

TEST_CASE("every anomalous curve of a few tiny fields falls to Smart's method", "[dlog]") {
  Random random(32);
  std::size_t curves = 0;
  // Modulo 7, 19 and 37, some have j = 0.
  for (const long p : {7, 11, 13, 19, 37}) {
    for (long i = 1; i < p * p; ++i) {
      auto points =
          solutions(p, [&](long x, long y) { return x * x * x + i / p * x + i % p - y * y; });
      if (std::ssize(points) != p - 1 ||
          (4 * (i / p) * (i / p) * (i / p) + 27 * (i % p) * (i % p)) % p == 0)
        continue;
      const AffineCurve curve{p, 0, i / p};
      const Coordinates base = random.pick(points).value();
      const std::size_t k = 1 + random.below(p - 1);
      const dlog::Point target = as_point(curve.times(k, {base.x, base.y}));
      CHECK(dlog::anomalous_logarithm(dlog::Group(p, i / p, i % p), base, *target) == k);
      ++curves;
    }
  }
  CHECK(curves > 50);
}

TEST_CASE("a small logarithm needs no order, and a large one says how to get it", "[dlog][slow]") {
  Random random(33);
  const Integer p = Modulus("p192").value();
  const AffineCurve curve{p, 0, 5};
  const AffinePoint base{3, 4};
  const auto instance = [&](const Integer& k) {
    return dlog::Instance{p, 5, -26, 0, as_point(base), as_point(curve.times(k, base))};
  };
  CHECK(outcome(instance(two_to(32) - 1)) == "4294967295");
  CHECK_THROWS_WITH(outcome(instance(two_to(32))), Catch::Contains("ellcard"));
  // An interval needs none, even for walks.
  const Integer k = two_to(100) + uniform(random, two_to(37));
  CHECK(outcome(within(instance(k), two_to(100), two_to(100) + two_to(37))) == k.get_str());

  // A named curve is known by its numbers.
  dlog::Instance named = dlog::instance_on("p192");
  const Integer order = std::exchange(named.n, 0);
  named.target = curves::known_multiple(Curve("p192").parameters(), order - 5);
  dlog::Solver solver(one_thread(), named);
  while (solver.progress().steps_under_way == 0) REQUIRE(solver.step());
  CHECK(solver.progress().expected_steps == Approx(0x1p96 * 0.886).epsilon(0.01));
}

TEST_CASE("with no order, walks still give the least logarithm in the interval", "[dlog][slow]") {
  Random random(34);
  const Integer high = two_to(40);
  for (const unsigned bits : {34, 39, 40}) {
    const Powers powers(random, bits, 200);
    const Integer k = two_to(32) + uniform(random, two_to(32));
    dlog::Instance instance = within(powers.instance(k), 0, high);
    instance.n = 0;
    CHECK(outcome(instance) == k.get_str());
  }
  // The base has the order 174655643249.
  const AffineCurve curve{Integer("1420118378373227453454760601634765114212677"), 0, 3};
  const AffinePoint base{Integer("1023471182050518219504264236129253927316676"),
                         Integer("420857382483688210869257048415954859738699")};
  const dlog::Instance instance{
      curve.p, 3, 0, 0, as_point(base), as_point(curve.times(two_to(35), base))};
  CHECK(outcome(within(instance, 0, 64 * high)) == two_to(35).get_str());
}

TEST_CASE("a short exponent needs only the small primes of p - 1", "[dlog]") {
  Random random(35);
  const Integer hard = Modulus("p192").value() * Modulus("p224").value();
  Integer p = 1;
  while (mpz_probab_prime_p(p.get_mpz_t(), 20) == 0) {
    p = 2 * hard;
    for (int i = 0; i < 12; ++i) p *= 1 + random.below(1000);
    ++p;
  }
  const Integer k = two_to(50) + 12345;
  CHECK(outcome(dlog::instance_modulo(p, 3, curves::power(3, k, p))) == k.get_str());
}

TEST_CASE("the two signs of an x take turns", "[dlog][slow]") {
  const dlog::Instance instance =
      dlog::instance_on("p192", {}, {{two_to(100), two_to(100) + two_to(38)}});
  const Integer k = two_to(100) + two_to(37) + 4321;
  for (const int sign : {1, -1}) {
    const dlog::Target target{curves::known_multiple(Curve("p192").parameters(), sign * k), true};
    dlog::Solver solver(one_thread(), instance, {target}, {.seed = 1});
    std::uint64_t steps = 0;
    while (solver.step()) steps = std::max(steps, solver.progress().steps);
    CHECK(solver.answer().k == k);
    CHECK(steps < 7 << 19);  // A miss alone takes more.
  }
}

TEST_CASE("powers of 2, whose low bits are alike, get their least logarithm", "[dlog]") {
  const Integer p = two_to(521) - 1;
  CHECK(outcome(dlog::instance_modulo(p, 2, two_to(400), {{1000, two_to(26)}})) == "1442");
  CHECK(outcome(dlog::instance_modulo(p, 2, 3, {{0, two_to(26)}})) == "none");
}

TEST_CASE("fields of up to 8192 bits work modulo a prime", "[dlog][slow]") {
  const Integer p = two_to(8192) - 2439;
  CHECK(outcome(dlog::instance_modulo(p, 3, curves::power(3, 1234567, p), {{0, two_to(21)}})) ==
        "1234567");
  CHECK_THROWS_WITH(outcome(dlog::instance_modulo(2 * p + 1, 3, 9)), "p is longer than 8192 bits");
}

}  // namespace
}  // namespace modlane::test
