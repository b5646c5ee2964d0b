#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

Formula example() {
  return Formula([](Residue a, const Residue& b) {
    const Residue unused = a * b;
    repeat(3, [&] { a = sqr(a) - b; });
    return a;
  });
}

TEST_CASE("a formula lists its live steps, with loops indented", "[program]") {
  CHECK(example().listing() ==
        "r1 = input in0\n"
        "r3 = input in1\n"
        "i4 = index_constant 3\n"
        "r5 = phi r1\n"
        "i6 = loop i4\n"
        "  r7 = sqr r5\n"
        "  r8 = sub r7, r3\n"
        "  next r5, r8\n"
        "end i6, i4\n"
        "output r5 to out0\n");
}

BACKEND_TEST_CASE("an engine's listing shows slots, bounds and corrections", "[program][lazy]") {
  const std::string listing = engine.listing(example(), Modulus("3^161"));
  for (const char* part : {"; slots: ", "= sqr r", "+ 2^1 m", "; < 4m\n", "- 2^1 m", "to out0"}) {
    CHECK_THAT(listing, MODLANE_CONTAINS(part));
  }
}

}  // namespace
}  // namespace modlane::test
