// Results in the caller's memory.
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("a destination is padded with zeros, and failed items are zero", "[schedule]") {
  const Numbers m{random.odd(130), 0, 7, 10, random.odd(64)};
  const Numbers a{1, 1, 3, 5, -1};
  std::vector<Limb> out(4 * a.size(), ~Limb{0});
  const Results results = engine.inv(a, m, {out, 4});
  CHECK_ITEMS(results, inverse, a, m);
  CHECK(out == to_limbs({1, 0, 5, 0, m[4] - 1}, 4));
}

BACKEND_TEST_CASE("each operation works in place, with one array for all operands", "[schedule]") {
  const Integer m = 3 * random.odd(120);
  // Long enough for chains of inversions, which read their operands again when they fail.
  const Numbers a = random.residues(600, m);
  std::vector<Limb> limbs;
  const auto fresh = [&] {
    limbs = to_limbs(a, 2);
    return LimbArray{limbs, 2};
  };
  LimbArray x = fresh();
  CHECK_ITEMS(engine.mul(x, x, m, {limbs, 2}), square, a, m);
  x = fresh();
  CHECK_ITEMS(engine.sub(5, x, m, {limbs, 2}), difference, Integer(5), a, m);
  x = fresh();
  CHECK_ITEMS(engine.inv(x, m, {limbs, 2}), inverse, a, m);
  x = fresh();
  CHECK_ITEMS(engine.pow_vartime(x, -3, m, {limbs, 2}), power, a, Integer(-3), m);
  x = fresh();
  CHECK_ITEMS(engine.reduce(m, x, {limbs, 2}), reduced, m, a);
}

BACKEND_TEST_CASE("in place, later outputs still see the operand", "[schedule]") {
  const Numbers m = random.moduli(40, 128);
  const Numbers a = random.residues(m);
  std::vector<Limb> limbs = to_limbs(a, 2);
  const Formula formula([](const Residue& x) { return std::pair(-x, sqr(x)); });
  const Results results = engine.run(formula, {LimbArray{limbs, 2}}, m, {limbs, 2});
  CHECK_ITEMS(results.output(1), square, a, m);
  CHECK(limbs == to_limbs(engine.neg(a, m).values(), 2));
}

BACKEND_TEST_CASE("a batch is read into a destination", "[schedule]") {
  std::vector<Limb> out(4, 9);
  CHECK(engine.load(Numbers{-1, 12}, 10).read({out, 2}).ok());
  CHECK(out == std::vector<Limb>{9, 0, 2, 0});
}

TEST_CASE("a destination that is too small or overlaps in part is refused", "[schedule]") {
  const Engine engine;
  std::vector<Limb> memory(12, 1);
  const std::span all(memory);
  const LimbArray a{all.first(6), 2};
  const Integer m = two_to(100);
  CHECK_REFUSED("3 numbers of at least 2 limbs", engine.neg(a, m, {all.last(5), 2}));
  CHECK_REFUSED("3 numbers of at least 2 limbs", engine.neg(a, m, {all.last(6), 1}));
  CHECK_REFUSED("3 numbers of at least 2 limbs", engine.neg(a, m, {all.last(6), 0}));
  CHECK_REFUSED("overlaps", engine.neg(a, m, {all.subspan(5), 2}));
  CHECK_REFUSED("overlaps", engine.neg(a, m, {all, 3}));
  CHECK_REFUSED("overlaps", engine.add(a, Operand::SharedLimbs{all.first(2)}, m, {all, 2}));
  CHECK(memory == std::vector<Limb>(12, 1));
  CHECK(engine.neg(a, m, {all.last(6), 2}).ok());
}

}  // namespace
}  // namespace modlane::test
