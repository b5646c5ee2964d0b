#include "modlane/factor.hpp"

#include <map>

#include "apps/factor/pieces.hpp"
#include "apps/factor/round.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

using Primes = std::map<Integer, unsigned>;

Integer random_prime(Random& random, std::size_t bits) {
  Integer n = random.number(bits);
  mpz_nextprime(n.get_mpz_t(), n.get_mpz_t());
  return n;
}

Integer product_of(const Primes& primes) {
  Integer n = 1;
  for (const auto& [prime, exponent] : primes) {
    for (unsigned i = 0; i < exponent; ++i) n *= prime;
  }
  return n;
}

template <class Powers>
std::string text_of(const Powers& powers) {
  std::string text;
  for (const auto& [base, exponent] : powers)
    text += base.get_str() + "^" + std::to_string(exponent) + " ";
  return text;
}

void check_factors(const Engine& engine, const std::vector<Primes>& cases) {
  Numbers numbers;
  for (const Primes& each : cases) numbers.push_back(product_of(each));
  const std::vector<Factorization> results = factor(engine, numbers);
  REQUIRE(results.size() == cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CHECK(results[i].n == numbers[i]);
    CHECK(results[i].complete());
    CHECK(text_of(results[i].primes) == text_of(cases[i]));
  }
}

const Engine& one_thread() {
  static const Engine engine({.threads = 1});
  return engine;
}

// Two Mersenne primes, of 33 and 39 digits.
Integer hopeless() { return (two_to(107) - 1) * (two_to(127) - 1); }

BACKEND_TEST_CASE("Trial division, roots and rho factor on every back end", "[factor]") {
  check_factors(engine, {{},
                         {{2, 70}, {4093, 1}},
                         {{4099, 2}},
                         {{4099, 1}, {4111, 1}, {4127, 2}},
                         {{10007, 1}, {10009, 1}},
                         {{two_to(61) - 1, 6}}});
}

TEST_CASE("Curves factor a list on each of the processor's back ends", "[factor]") {
  for (const BackendInfo& each : backends()) {
    // A device's batch has tens of thousands of curves, and a simulator takes seconds for a few.
    if (!each.usable || each.name == "cuda" || each.name == "spu") continue;
    CAPTURE(each.name);
    check_factors(Engine({.backend = each.name, .threads = 1}),
                  {{{193707721, 1}, {761838257287, 1}},
                   {{1000003, 2}, {two_to(89) - 1, 1}},
                   {{65537, 1}, {65539, 1}, {65543, 1}, {65551, 1}}});
  }
}

TEST_CASE("Lists of mixed sizes and shapes are factored in order", "[factor][slow]") {
  Random random(5);
  std::vector<Primes> cases(1500);
  for (Primes& primes : cases) {
    for (std::size_t count = random.below(6); count != 0; --count) {
      primes[random_prime(random, 2 + random.below(33))] +=
          random.below(4) == 0 ? 1 + random.below(4) : 1;
    }
    if (random.below(2) == 0)
      primes[random_prime(random, 40 + random.below(200))] += 1 + random.below(2);
  }
  check_factors(Engine({.threads = 2}), cases);
}

TEST_CASE("Threads share the curves of a single number", "[factor][slow]") {
  const Engine engine({.threads = 4});
  check_factors(engine, {{{Integer("32032215596496435569"), 1}, {two_to(89) - 1, 1}}});
  CHECK(factor(engine, hopeless(), {.digits = 16}).composites ==
        std::vector<Power>{{hopeless(), 1}});
}

TEST_CASE("Hundreds of primes just past trial division are split", "[factor][slow]") {
  Primes primes;
  Integer prime = 65536;
  for (int i = 0; i < 200; ++i) {
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    primes[prime] = 1 + i % 2;
  }
  check_factors(one_thread(), {primes});
}

BACKEND_TEST_CASE("A round backs up when its curves find all factors at once", "[factor][slow]") {
  // Each order is 12 times a number below this bound.
  const ecm::Plan plan(engine, ecm::Family::edwards, {900, 0}, {.bits = 27, .curves = 4});
  const auto piece = std::make_shared<factoring::Piece>(factoring::Piece{{{10007 * 10009}}});
  factoring::Round round(engine, plan, {piece}, 4);
  while (round.step()) {
  }
  const Numbers divisors = round.entries().front().divisors;
  REQUIRE(!divisors.empty());
  for (const Integer& each : divisors) CHECK((each == 10007 || each == 10009));
}

TEST_CASE("A divisor cuts a number into coprime powers", "[factor]") {
  const Power whole{3 * 3 * 3 * 5 * 7 * 11, 2};
  Primes parts;
  for (const Power& each : factoring::split(whole, Numbers{3 * 5, 7 * 13}))
    parts[each.base] += each.exponent;
  CHECK(text_of(parts) == "3^6 5^2 7^2 11^2 ");
}

TEST_CASE("A limit leaves the rest marked composite", "[factor]") {
  const Integer n = 12 * hopeless() * hopeless() * 1000003;
  const Factorization by_effort = factor(one_thread(), n, {.digits = 8});
  CHECK(text_of(by_effort.primes) == "2^2 3^1 1000003^1 ");
  CHECK(by_effort.composites == std::vector<Power>{{hopeless(), 2}});
  const Factorization by_time = factor(one_thread(), 12 * hopeless(), {.seconds = 0.01});
  CHECK(by_time.composites == std::vector<Power>{{hopeless(), 1}});
  CHECK_FALSE(by_time.complete());
}

TEST_CASE("An effort finds at least 19 in 20 factors of its length", "[factor][slow]") {
  Random random(6);
  Numbers numbers;
  for (int i = 0; i < 300; ++i) {
    Integer prime = Integer("999000000000") + random.below(900000000);
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    numbers.emplace_back(prime * (two_to(61) - 1));
  }
  const auto found = [&](unsigned digits) {
    return std::ranges::count_if(factor(one_thread(), numbers, {.digits = digits}),
                                 &Factorization::complete);
  };
  CHECK(found(12) >= 285);
  CHECK(found(10) < 285);
}

TEST_CASE("A factorizer carries on from a snapshot taken at any step", "[factor]") {
  Factorizer factorizer(one_thread());
  const Numbers numbers{two_to(67) - 1, 0, 10007 * 10009, 6 * (two_to(59) - 1)};
  for (const Integer& n : numbers) factorizer.add(n);
  std::string text;
  // Ever longer runs, since the walks and the curves under way start again.
  for (int steps = 1; factorizer.size() != 0; ++steps) {
    for (int i = 0; i < steps; ++i) factorizer.step();
    while (const auto result = factorizer.take()) text += text_of(result->primes) + "| ";
    const std::vector<Factorizer::Partial> saved = factorizer.snapshot();
    factorizer = Factorizer(one_thread());
    for (const Factorizer::Partial& each : saved) factorizer.add(each);
  }
  CHECK(text ==
        "193707721^1 761838257287^1 | | 10007^1 10009^1 | 2^1 3^1 179951^1 3203431780337^1 | ");
}

TEST_CASE("factor refuses what it cannot do", "[factor]") {
  CHECK_THROWS_AS(factor(one_thread(), -1), Error);
  CHECK_THROWS_AS(factor(one_thread(), two_to(max_modulus_bits)), Error);
  CHECK_THROWS_AS(factor(one_thread(), 6, {.seconds = -1}), Error);
  CHECK_THROWS_AS(factor(one_thread(), 6, {.digits = max_effort_digits + 1}), Error);
  CHECK_THROWS_AS(Factorizer(one_thread()).add({{35, {{5}}}, {{{11}}}}), Error);
  CHECK(factor(one_thread(), two_to(max_modulus_bits - 1)).primes == std::vector<Power>{{2, 8191}});
}

}  // namespace
}  // namespace modlane::test
