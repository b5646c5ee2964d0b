// Arrays of words, modulo one word.
#include <numeric>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

// Unreduced ones too: the largest multiples of m, their neighbours, and full low halves.
Numbers hard_words(Random& random, std::size_t count, const Integer& m, unsigned bits = 64) {
  const Integer top = two_to(bits) - 1;
  Numbers all(count);
  for (Integer& each : all) {
    const auto near = random.pick<Integer>(
        {top, m, top / m * m, random.number(bits) / m * m, random.number(bits) | 0xffffffffU,
         random.number(1 + random.below(bits)), random.residue(m)});
    each = mod(near - random.below(2), top + 1);
  }
  return all;
}

Numbers word_moduli(Random& random, const kernels::Backend& backend, unsigned most_bits) {
  Numbers all;
  for (unsigned bits = 1; bits <= most_bits; ++bits) {
    // Without a kernel for words, each length would only test the usual path again.
    if (backend.words() == nullptr && bits != 31) continue;
    all.insert(all.end(), {two_to(bits - 1), two_to(bits) - 1, random.number(bits)});
    if (bits > 2) all.emplace_back(two_to(bits - 1) + 1);
  }
  return all;
}

BACKEND_TEST_CASE("arrays of 64-bit words, at every length of modulus", "[words]") {
  for (const Integer& m : word_moduli(random, backend, 64)) {
    INFO("m = " << m);
    const Numbers a = hard_words(random, 97 + random.below(24), m);
    const Numbers b = hard_words(random, a.size(), m);
    std::vector<Limb> first = to_limbs(a, 1);
    const std::vector<Limb> second = to_limbs(b, 1);
    const LimbArray x{first, 1};
    const LimbArray y{second, 1};
    CHECK_ITEMS(engine.add(x, y, m), sum, a, b, m);
    CHECK_ITEMS(engine.sub(x, y, m), difference, a, b, m);
    CHECK_ITEMS(engine.mul(x, y, m), product, a, b, m);
    CHECK_ITEMS(engine.neg(x, m), negation, a, m);
    CHECK_ITEMS(engine.reduce(x, m), reduced, a, m);
    CHECK_ITEMS(engine.sub(b[0], x, m), difference, b[0], a, m);
    CHECK_ITEMS(engine.mul(x, -b[0], m), product, a, Integer(-b[0]), m);
    CHECK_ITEMS(engine.sqr(x, m, {first, 1}), square, a, m);
  }
}

BACKEND_TEST_CASE("arrays of 32-bit words", "[words]") {
  using Words = std::vector<std::uint32_t>;
  const auto narrow = [](const Numbers& numbers) {
    const std::vector<Limb> limbs = to_limbs(numbers, 1);
    return Words(limbs.begin(), limbs.end());
  };
  for (const Integer& m : word_moduli(random, backend, 32)) {
    const auto modulus = static_cast<std::uint32_t>(m.get_ui());
    const Words a = narrow(hard_words(random, 97 + random.below(48), m, 32));
    const Words b = narrow(hard_words(random, a.size(), m, 32));
    Words sums(a.size());
    Words differences(a.size());
    Words products = a;
    words::add(engine, a, b, modulus, sums);
    words::sub(engine, std::span(b).first(1), a, modulus, differences);
    words::mul(engine, products, b, modulus, products);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Integer x = a[i];
      const bool right = sums[i] == mod(x + b[i], m) && differences[i] == mod(b[0] - x, m) &&
                         products[i] == mod(x * b[i], m);
      wrong += right ? 0 : 1;
    }
    INFO("m = " << m);
    CHECK(wrong == 0);
  }
}

BACKEND_TEST_CASE("totals of words, around the ends of chains and blocks", "[words]") {
  for (const Integer& m : {Integer(2147483647), Integer(two_to(64) - 59)}) {
    for (const std::size_t count : {1, 2, 17, 95, 97, 1536, 1553}) {
      if (backend.words() == nullptr && count != 17) continue;
      Numbers a = hard_words(random, count, m);
      for (Integer& each : a) each ^= each % m == 0 ? 1 : 0;  // A zero would hide mistakes.
      const Numbers b = hard_words(random, count, m);
      Numbers running;
      Integer total = 0;
      Integer inner = 0;
      for (std::size_t i = 0; i < count; ++i) {
        running.push_back(mod((i == 0 ? 1 : running.back()) * a[i], m));
        total += a[i];
        inner += a[i] * b[i];
      }
      std::vector<Limb> first = to_limbs(a, 1);
      const std::vector<Limb> second = to_limbs(b, 1);
      const LimbArray x{first, 1};
      CHECK_ITEMS(engine.sum(x, m), reduced, total, m);
      CHECK_ITEMS(engine.dot(x, LimbArray{second, 1}, m), reduced, inner, m);
      CHECK_ITEMS(engine.prod(x, m), reduced, running.back(), m);
      CHECK_ITEMS(engine.cumprod(x, m, {first, 1}), reduced, running, m);
    }
  }
}

TEST_CASE("threads share a long array of words", "[words]") {
  constexpr Limb m = 1'000'003;
  std::vector<Limb> all(200'001);
  std::iota(all.begin(), all.end(), 1);
  const Engine engine({.threads = 3});
  const Results squares = engine.sqr(LimbArray{all, 1}, m);
  Limb factorial = 1;
  std::size_t wrong = 0;
  for (const Limb each : all) {
    factorial = factorial * each % m;
    wrong += squares.limbs(each - 1)[0] == each * each % m ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(engine.prod(LimbArray{all, 1}, m)[0] == factorial);
}

TEST_CASE("misuse of arrays of words is refused before anything is written", "[words]") {
  const Engine engine;
  std::vector<std::uint32_t> narrow{1, 2, 3, 4};
  const std::span all(narrow);
  CHECK_THROWS_AS(words::mul(engine, all, all, 0, all), Error);
  CHECK_THROWS_AS(words::mul(engine, all.first(2), all, 7, all), Error);
  CHECK_THROWS_AS(words::mul(engine, all.first(3), all.first(3), 7, all.last(3)), Error);
  CHECK_THROWS_AS(words::mul(engine, all, all.first(1), 7, all), Error);
  CHECK(narrow == std::vector<std::uint32_t>{1, 2, 3, 4});

  std::vector<Limb> wide{1, 2, 3, 4};
  const LimbArray three{std::span(wide).first(3), 1};
  CHECK_THROWS_AS(engine.sqr(three, 7, {std::span(wide).last(3), 1}), Error);
  CHECK_THROWS_AS(engine.sqr(three, 7, {std::span(wide).first(2), 1}), Error);
  CHECK_THROWS_AS(engine.mul(three, LimbArray{wide, 1}, 7), Error);
  CHECK(wide == std::vector<Limb>{1, 2, 3, 4});
  CHECK(engine.sqr(engine.inv(LimbArray{wide, 1}, 4), 7).status(1) == Status::no_inverse);
}

}  // namespace
}  // namespace modlane::test
