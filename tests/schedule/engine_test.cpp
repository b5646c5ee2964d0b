// Choosing a back end, and calls that are refused as a whole.
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

TEST_CASE("a back end runs if it is usable, and is refused with the reason if not", "[schedule]") {
  REQUIRE(backends().front().usable);
  std::string fastest;
  for (const BackendInfo& each : backends()) {
    if (each.usable) {
      CHECK(Engine({.backend = each.name}).method(Modulus("101")).backend == each.name);
      if (each.name != "cuda") fastest = each.name;  // `auto` takes a GPU only for much work.
    } else {
      CHECK_REFUSED("unusable: " + each.reason, Engine({.backend = each.name}));
    }
  }
  CHECK(Engine().method(Modulus("p256")).backend == fastest);
  CHECK_REFUSED("no back end called abacus", Engine({.backend = "abacus"}));
}

TEST_CASE("the automatic choice may give each group its own back end", "[schedule]") {
  Random random(1);
  Numbers m = random.moduli(20, 3000);
  m.resize(100, two_to(100) + 1);
  const Numbers a = random.residues(m);
  const Engine engine;
  check_arithmetic(engine, a, a, m);
  CHECK_ITEMS((engine.load(a, m) * engine.load(a, m)).read(), square, a, m);
}

TEST_CASE("operands that do not suit the call are refused", "[schedule]") {
  const Engine engine;
  const Numbers two(2, 5);
  const Numbers three(3, 5);
  const std::vector<Limb> limbs(3);
  const std::vector<std::uint32_t> arguments{1};
  const Batch batch = engine.load(two, 7);
  const Formula formula([](const Residue& a, const Arguments&) { return a; });

  CHECK_REFUSED("different lengths", engine.add(two, three, 7));
  CHECK_REFUSED("different lengths", engine.add(two, 1, three));
  CHECK_REFUSED("different lengths", batch + three);
  CHECK_REFUSED("multiple of its width", engine.neg(LimbArray{limbs, 2}, 7));
  CHECK_REFUSED("multiple of its width", engine.neg(LimbArray{limbs, 0}, 7));
  CHECK_REFUSED("takes 2 operands, not 1", engine.run(formula, {two}, 7));
  CHECK_REFUSED("operand 1", engine.run(formula, {two, two}, 7));
  CHECK_REFUSED("operand 0", engine.neg(arguments, 7));
  CHECK_REFUSED("operand 1", engine.pow_vartime(two, arguments, 7));
  CHECK_REFUSED("cannot be a scalar", engine.pow(two, batch, 7));
  CHECK_REFUSED("plain numbers", engine.neg(two, batch));
  CHECK_REFUSED("plain numbers", engine.neg(two, arguments));
  CHECK_REFUSED("no modulus", engine.run(formula, {two, arguments}));
}

TEST_CASE("batches that hold residues differently cannot be combined", "[schedule]") {
  const Engine engine;
  const Numbers a{1, 2};
  const Batch batch = engine.load(a, 7);
  CHECK_REFUSED("other moduli", batch + engine.load(a, 11));
  CHECK_REFUSED("other moduli", engine.neg(batch, 11));
  CHECK_REFUSED("other moduli", engine.load(a, Numbers{7, 11}) + engine.load(a, Numbers{11, 7}));
  CHECK_REFUSED("other moduli", engine.load(a, Numbers{7, 0}) + engine.load(a, Numbers{0, 7}));
  CHECK_REFUSED("another back end", batch + Engine({.reduction = Reduction::barrett}).load(a, 7));
  CHECK((batch + Engine({.threads = 3}).load(a, Numbers{7, 7})).read().values() == Numbers{2, 4});
}

TEST_CASE("results refuse an item or an output that they do not have", "[schedule]") {
  const Engine engine;
  const Results results = engine.neg(1, 7);
  CHECK_REFUSED("no item 1", results[1]);
  CHECK_REFUSED("no item 1", results.limbs(1));
  CHECK_REFUSED("no item 1", engine.load(1, 7).status(1));
  CHECK_REFUSED("no output 1", results.output(1));
  CHECK_REFUSED("only Engine::apply", results.batch());
  CHECK_REFUSED("no outputs", engine.run(Formula::record([](Signature&) {}), {}, 7)[0]);
}

}  // namespace
}  // namespace modlane::test
