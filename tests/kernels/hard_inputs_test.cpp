// Kinds of input that have broken other libraries. The answers do not come from GMP.
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

using Answers = std::vector<Expected>;

BACKEND_TEST_CASE("inverses when the modulus fills its words, with 0 among them", "[kernels]") {
  const Integer n = two_to(256) - 189;
  const Answers answers{two_to(255) - 94, Status::no_inverse, two_to(254) - 47, n - 1};
  for_each_method(backend, n, [&](const Engine& method) {
    CHECK_ITEMS(method.inv(Numbers{2, 0, 4, n - 1}, n), itself, answers);
  });
}

BACKEND_TEST_CASE("a product that is a multiple of the modulus is 0", "[kernels]") {
  const Integer p = two_to(61) - 1;
  for_each_method(backend, p * p, [&](const Engine& method) {
    CHECK(method.sqr(p, p * p)[0] == 0);
    CHECK(sqr(method.load(p, p * p)).read()[0] == 0);
  });
}

BACKEND_TEST_CASE("powers with large bases, zeros, even moduli and negative exponents",
                  "[kernels]") {
  struct Case {
    Integer a, e, m;
    Expected answer;
  };
  const Integer n = two_to(127) - 1;
  const std::vector<Case> cases{
      {two_to(200) + 12345, 65537, n, Integer("157950106465495653898438255397947414137")},
      {n, 5, n, 0},
      {9, 0, 1, 0},
      {0, 0, 1000003, 1},
      {0, 5, 1000003, 0},
      {9, 0, 0, Status::modulus_not_positive},
      {3, 1000003, two_to(64), Integer("4510649525352556315")},
      {6, 70, 5 * two_to(65), Integer("110680464442257309696")},
      {7, -1, 100, 43},
      {6, -1, 100, Status::no_inverse}};
  for (const Case& each : cases) {
    CAPTURE(each.a, each.e, each.m);
    CHECK_ITEMS(engine.pow(each.a, each.e, each.m), itself, Answers{each.answer});
    CHECK_ITEMS(engine.pow_vartime(each.a, each.e, each.m), itself, Answers{each.answer});
  }
}

}  // namespace
}  // namespace modlane::test
