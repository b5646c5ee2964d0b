// Misuse of values is refused while a formula is recorded.
#include <optional>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

using Body = std::function<void(const Residue&, const Scalar&)>;

Formula record(const Body& body) {
  return Formula::record([&](Signature& s) { body(s.residue(), s.scalar()); });
}

TEST_CASE("values exist only in their own formula", "[program]") {
  CHECK_REFUSED("only inside a Formula", Residue(1));
  CHECK_REFUSED("before it has a value", Formula([](const Residue& a) { return a + Residue(); }));

  Residue kept;
  std::optional<Array> kept_array;
  record([&](const Residue& a, const Scalar&) {
    kept = a;
    kept_array.emplace(1);
  });
  CHECK_REFUSED("only inside a Formula", sqr(kept));
  CHECK_REFUSED("another formula", Formula([&](const Residue& a) { return a + kept; }));
  CHECK_REFUSED("another formula", Formula([&] { return kept_array->load(0); }));
  CHECK_REFUSED("another formula", Formula([&](Residue a) {
                  repeat(2, [&] { a = kept; });
                  return a;
                }));
}

TEST_CASE("a formula may be recorded and run while another is being recorded", "[program]") {
  const Engine engine;
  const Formula outer([&](const Residue& a) {
    CHECK_REFUSED("another formula", Formula([&] { return a; }));
    const Formula inner([](const Residue& x) { return x * x + 1; });
    return a + engine.run(inner, {5}, 101)[0];
  });
  CHECK(engine.run(outer, {4}, 101)[0] == 30);
}

TEST_CASE("what a loop makes does not outlive it", "[program]") {
  CHECK_REFUSED("inside a loop is used after it", Formula([](const Residue& a) {
                  Residue late;
                  repeat(2, [&] { late = sqr(a); });
                  return late;
                }));
  CHECK_REFUSED("array made inside a loop", Formula([] {
                  std::optional<Array> late;
                  repeat(2, [&] { late.emplace(1); });
                  return late->load(0);
                }));
}

TEST_CASE("parameters and outputs are declared outside loops", "[program]") {
  CHECK_REFUSED("parameter cannot",
                Formula::record([](Signature& s) { repeat(2, [&] { s.residue(); }); }));
  CHECK_REFUSED("output cannot",
                Formula::record([](Signature& s) { repeat(2, [&] { s.output(Word(1)); }); }));
}

TEST_CASE("a loop whose body threw is never run", "[program]") {
  const Body body = [](auto&, auto&) {
    CHECK_REFUSED("from the body", repeat(2, [] { throw Error("from the body"); }));
  };
  CHECK_REFUSED("body of a loop threw", record(body));
}

TEST_CASE("a loop may not destroy a variable that it has used", "[program]") {
  const Body replace_vector = [](auto& a, auto&) {
    std::vector<Residue> state{a};
    repeat(4, [&] { state = std::vector<Residue>{state[0] + state[0]}; });
  };
  const Body replace_optional = [](auto& a, auto&) {
    std::optional<Residue> state = a;
    repeat(4, [&] { state.emplace(*state + *state); });
  };
  CHECK_REFUSED("assign to its elements", record(replace_vector));
  CHECK_REFUSED("assign to its elements", record(replace_optional));
}

// Each of these would lose part of the number.
static_assert(!std::is_constructible_v<Modulus, double>);
static_assert(!std::is_constructible_v<Word, double>);
static_assert(!std::is_constructible_v<Index, double>);
static_assert(!std::is_constructible_v<Operand, __uint128_t>);

TEST_CASE("immediates outside their range are refused", "[program]") {
  const std::vector<std::pair<std::string, Body>> cases{
      {"a word", [](auto&, auto&) { Word(1) + -1; }},
      {"a word", [](auto&, auto&) { Word(1) + (1ULL << 32); }},
      {"an index", [](auto&, auto&) { Index(1) + (1ULL << 63); }},
      {"a shift", [](auto&, auto&) { Word(1) << 32; }},
      {"a shift", [](auto&, auto&) { Word(1) >> 32; }},
      {"positive", [](auto&, auto&) { Index(1) / 0; }},
      {"a width", [](auto& a, auto&) { bits(a, 0, 33); }},
      {"a width", [](auto&, auto& e) { std::ignore = e.window(0, 33); }},
      {"signed window", [](auto&, auto& e) { std::ignore = e.signed_window(0, 0); }},
      {"signed window", [](auto&, auto& e) { std::ignore = e.signed_window(0, 32); }},
      {"a window", [](auto& a, auto& e) { pow(a, e, 0); }},
      {"a window", [](auto& a, auto& e) { pow_vartime(a, e, 9); }},
      {"array's size", [](auto&, auto&) { const Array table(0); }},
      {"array's size", [](auto&, auto&) { const Array table(max_array_size + 1); }},
      {"65536 bits", [](auto& a, auto&) { a + two_to(max_operand_bits); }},
      {"65536 bits", [](auto& a, auto&) { pow(a, two_to(max_operand_bits)); }}};
  for (const auto& each : cases) CHECK_REFUSED(each.first, record(each.second));
}

}  // namespace
}  // namespace modlane::test
