// The shortcuts of a lone sum or product: kept plans, constants a tile at a time, one reduction.
#include <thread>

#include "modlane/interrupt.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("a repeated call is right whatever changes between repeats", "[schedule]") {
  const Numbers moduli{random.odd(200), random.odd(200), 2 * random.odd(90)};
  for (int round = 0; round < (backend.words() != nullptr ? 60 : 4); ++round) {
    const Integer m = random.pick(moduli);
    const auto count = random.pick<std::size_t>({5, 5, 5, 19});
    const Numbers a =
        random.below(3) == 0 ? random.integers(count, 700) : random.residues(count, m);
    const Numbers b = random.residues(count, m);
    const std::vector<Limb> rows = to_limbs(b, 4);
    CHECK_ITEMS(engine.mul(a, b, m), product, a, b, m);
    CHECK_ITEMS(engine.mul(a[0], LimbArray{rows, 4}, m), product, a[0], b, m);
    CHECK_ITEMS(engine.sub(b, a[0], m), difference, b, a[0], m);
    CHECK_ITEMS(engine.sub(b, a[1], m), difference, b, a[1], m);
  }
}

TEST_CASE("an interrupter's check may repeat the call that it interrupts", "[schedule]") {
  const Engine engine({.threads = 1});
  const Integer m = two_to(130) + 7;
  const Numbers a{2, 3, 5};
  const Numbers b{7, 11, 13};
  bool inside = false;
  int nested = 0;
  const Interrupter interrupter([&] {
    if (std::exchange(inside, true)) return;
    CHECK_ITEMS(engine.mul(b, b, m), square, b, m);
    for (int i = 0; i < 5; ++i) engine.mul(b, b, m + 2 * i + 2);
    ++nested;
    inside = false;
  });
  for (int i = 0; i < 3; ++i) CHECK_ITEMS(engine.mul(a, b, m), product, a, b, m);
  CHECK(nested >= 3);
}

TEST_CASE("a destructor may repeat a call as its thread ends", "[schedule]") {
  static const auto square_of_three = [] { return Engine().sqr(3, two_to(130) + 7)[0]; };
  struct Last {
    ~Last() { *result = square_of_three(); }
    Integer* result;
  };
  Integer result;
  std::thread([&] {
    thread_local const Last last{&result};
    square_of_three();
  }).join();
  CHECK(result == 9);
}

// The reciprocal is least exact where a modulus has just passed the end of a limb.
BACKEND_TEST_CASE("one step with a modulus for each item", "[schedule]") {
  const unsigned limb = backend.layout({.modulus_bits = 100}).limb_bits;
  for (const unsigned bits :
       {1U, 2U, limb - 2, limb - 1, 64U, 2 * limb - 1, 3 * limb - 1, 256U, 521U}) {
    if (backend.words() == nullptr && bits != 256) continue;
    Numbers m = random.hard_moduli(bits);
    while (m.size() < 50) m.push_back(random.number(bits));
    Numbers a = random.residues(m);
    Numbers b = random.residues(m);
    for (std::size_t i = 0; i < 12; ++i) a[i] = b[i] = m[i] - 1;
    check_arithmetic(engine, a, b, m);

    const std::size_t width = bits / 64 + 1;
    for (Integer& each : a) each = random.number(64 * width);
    const std::vector<Limb> rows = to_limbs(a, width);
    const std::vector<Limb> moduli = to_limbs(m, width);
    CHECK_ITEMS(engine.mul(LimbArray{rows, width}, b, LimbArray{moduli, width}), product, a, b, m);
  }
}

BACKEND_TEST_CASE("one step on full rows, which may outgrow the modulus's limbs", "[schedule]") {
  for (unsigned bits = 65; bits < 1100; bits += backend.words() != nullptr ? 23 : 400) {
    if (bits > engine.most_modulus_bits()) break;
    const std::size_t width = (bits + 63) / 64;
    Numbers a{0, two_to(64 * width) - 1};
    while (a.size() < 9) a.push_back(random.number(64 * width));
    const std::vector<Limb> rows = to_limbs(a, width);
    const LimbArray x{rows, width};
    for (const Integer& m :
         {Integer(two_to(bits - 1) + 1), random.odd(bits), random.number(bits)}) {
      CHECK_ITEMS(engine.mul(x, x, m), square, a, m);
      CHECK_ITEMS(engine.sub(a[2], x, m), difference, a[2], a, m);
    }
  }
}

BACKEND_TEST_CASE("a long batch and a constant", "[schedule]") {
  for (const Integer& m :
       {random.odd(255), Modulus("p256").value(), Integer(2 * random.odd(300))}) {
    const Numbers a = random.residues(backend.words() != nullptr ? 700 : 9, m);
    const Batch x = engine.load(a, m);
    for (const Integer& c : {random.residue(m), Integer(-random.number(900))}) {
      CHECK_ITEMS((x * c).read(), product, a, c, m);
      CHECK_ITEMS((c + x).read(), sum, c, a, m);
      CHECK_ITEMS((x - c).read(), difference, a, c, m);
      CHECK_ITEMS((c - x).read(), difference, c, a, m);
    }
    CHECK((x + two_to(max_operand_bits)).status(1) == Status::operand_too_large);
  }
}

// All ones fill every column, and more items than a tile holds carry from one to the next.
BACKEND_TEST_CASE("a dot product of the largest numbers", "[schedule]") {
  for (const std::size_t width : {1, 2, 4, 6, 8, 13, 33}) {
    if (backend.words() == nullptr && width != 4) continue;
    const Integer m = random.odd(64 * width + 1);
    const std::size_t count = backend.words() != nullptr ? 9 + 2500 / width : 9;
    Numbers a(count, two_to(64 * width) - 1);
    for (std::size_t i = 0; i < count; i += 7) a[i] = random.number(1 + random.below(64 * width));
    Integer total = 0;
    for (const Integer& each : a) total += each * each;
    const std::vector<Limb> rows = to_limbs(a, width);
    const LimbArray x{rows, width};
    CHECK_ITEMS(engine.dot(x, x, m), reduced, total, m);
    CHECK_ITEMS(engine.with_threads(2).dot(a, x, m), reduced, total, m);
  }
}

}  // namespace
}  // namespace modlane::test
