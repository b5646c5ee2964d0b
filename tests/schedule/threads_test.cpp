#include <future>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("results do not depend on the number of threads", "[schedule]") {
  const Numbers m = random.moduli(400, 130);
  const Numbers a = random.integers(m.size(), 150);
  const Numbers e = random.integers(m.size(), 40);
  const Formula emit_odd([](const Residue& x) {
    repeat(2, [&](const Index& round) { emit_vartime(bits(x, 0, 1) == 1, x, Word(round)); });
    return x;
  });
  const auto records = [&](const Engine& each) {
    return spell(each.run(emit_odd, {a}, m).emitted());
  };
  for (const unsigned threads : {2, 5}) {
    const Engine many(backend, {.threads = threads});
    CHECK(many.threads() == threads);
    CHECK_ITEMS(many.pow(a, e, m), power, a, e, m);
    CHECK_ITEMS(many.inv(a, 1001), inverse, a, Integer(1001));
    CHECK(records(many) == records(engine));
  }
}

BACKEND_TEST_CASE("threads share an engine, a formula and a batch", "[schedule]") {
  const Engine shared(backend, {.threads = 2});
  const Formula formula([](const Residue& x) { return pow(x, 1000); });
  const Numbers a = random.integers(40, 100);
  const Integer p = 1000003;
  const Batch batch = shared.load(a, p);
  // Each size is new to the formula, so the threads also compile it at once.
  const Numbers moduli = random.moduli(12, 300);
  const auto work = [&] {
    std::string differences;
    for (const Integer& m : moduli) {
      differences += compare(shared.run(formula, {a}, m), power, a, Integer(1000), m);
      differences += compare(shared.run(formula, {batch}), power, a, Integer(1000), p);
    }
    return differences;
  };
  std::array<std::future<std::string>, 4> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) CHECK_NO_COMPLAINT(thread.get());
}

TEST_CASE("threads record formulas at once", "[schedule]") {
  const auto record = [] {
    return Formula([](Residue x) {
             for (int i = 0; i < 500; ++i) repeat(2, [&] { x = sqr(x) + i; });
             return x;
           })
        .listing();
  };
  std::future<std::string> other = std::async(std::launch::async, record);
  const std::string own = record();
  CHECK(own == other.get());
}

TEST_CASE("an error on any thread reaches the caller", "[schedule]") {
  const Formula formula([](const Residue& x) {
    const Array table(2);
    repeat(3, [&](const Index& i) { table.store(i, x); });
    return table.load(0);
  });
  CHECK_REFUSED("outside an array", Engine({.threads = 3}).run(formula, {Numbers(500)}, 7));
}

TEST_CASE("the number of threads has a limit", "[schedule]") {
  CHECK(Engine({.threads = max_threads}).threads() == max_threads);
  CHECK_REFUSED("at most 1024 threads", Engine({.threads = max_threads + 1}));
}

}  // namespace
}  // namespace modlane::test
