// Choosing a back end, and calls that are refused as a whole.
#include "host/schedule/cpu_choice.hpp"
#include "kernels/simd/cpu_backend.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/models.hpp"

namespace modlane::test {
namespace {

TEST_CASE("a back end runs if it is usable, and is refused with the reason if not", "[schedule]") {
  REQUIRE(backends().front().usable);
  std::string fastest;
  for (const BackendInfo& each : backends()) {
    if (each.usable) {
      const Engine engine({.backend = each.name});
      CHECK(engine.method(Modulus("101")).backend == each.name);
      CHECK((engine.plan(256).hardware == Hardware::device) == (each.name == "cuda"));
      CHECK(engine.with_reduction(Reduction::solinas).on_device() == (each.name == "cuda"));
      CHECK(engine.most_modulus_bits() == (each.name == "spu" ? 521 : max_modulus_bits));
      // `auto` takes a GPU only for much work, and the simulator never.
      if (each.name != "cuda" && each.name != "spu") fastest = each.name;
    } else {
      CHECK_REFUSED("unusable: " + each.reason, Engine({.backend = each.name}));
    }
  }
  CHECK((!Engine().on_device() && Engine().most_modulus_bits() == max_modulus_bits));
  const std::string chosen = Engine().method(Modulus("p256")).backend;
  CHECK((chosen == fastest || (fastest == "neon" && chosen == "portable")));
  CHECK(Engine({.threads = 2}).method(Modulus("p256")).backend == chosen);
  CHECK_REFUSED("no back end called abacus", Engine({.backend = "abacus"}));
}

BACKEND_TEST_CASE("a plan tells how to size a job", "[schedule]") {
  const Engine three = engine.with_threads(3);
  const Plan plan = three.plan(200);
  const Method method = engine.method(Modulus(random.odd(200) * 6 / 7 | 1));
  CHECK(plan.engine.options().backend == backend.name());
  CHECK(plan.workers == (backend.offloads() ? 1 : 3));
  CHECK(plan.grain == method.lanes);
  CHECK(plan.fewest_items % plan.grain == 0);
  CHECK(plan.best_items % plan.grain == 0);
  CHECK(8 * plan.residue_bytes >= 200);
  CHECK(three.plan(plan.longest_bits).residue_bytes == plan.residue_bytes);
  CHECK(three.plan(plan.longest_bits + 1).product_seconds > plan.product_seconds);
  CHECK(plan.seconds(1, 10) == plan.seconds(plan.grain, 10));
  CHECK(plan.seconds(64 * plan.fewest_items, 1) == 2 * plan.seconds(32 * plan.fewest_items, 1));
  CHECK_REFUSED("8192", three.plan(max_modulus_bits + 1));
}

kernels::CpuBackend named(std::string_view name, bool usable = true) {
  return {{.name = name, .needs_trial = name == "neon"},
          {.why_unusable = usable ? +[] { return std::string_view(); }
                                  : +[] { return std::string_view("absent"); }}};
}

using Backends = std::vector<const kernels::Backend*>;

TEST_CASE("NEON is chosen only at sizes where its best trial is faster", "[schedule]") {
  const auto portable = named("portable");
  const auto neon = named("neon");
  const unsigned crossover = GENERATE(0, 300, 600, 9000);
  std::set<std::pair<const kernels::Backend*, unsigned>> warm;
  const auto trial = [&](const kernels::Backend& backend, unsigned bits) {
    const bool winner = (&backend == &neon) == (bits < crossover);
    const bool cold = warm.emplace(&backend, bits).second;
    return winner && !cold ? 0.9 : 1.0 + static_cast<int>(winner);
  };
  host::CpuChoice choice(Backends{&portable, &neon}, trial);
  for (const unsigned bits : {1, 256, 512, 1024, 8192}) {
    CHECK(choice.fastest(bits).name() == (bits < crossover ? "neon" : "portable"));
  }
}

TEST_CASE("a size is timed when it is first needed, and never again", "[schedule]") {
  const auto portable = named("portable");
  const auto neon = named("neon");
  int trials = 0;
  const kernels::Backend* faster = &neon;
  const auto trial = [&](const kernels::Backend& backend, unsigned) {
    ++trials;
    return &backend == faster ? 1.0 : 2.0;
  };
  host::CpuChoice choice(Backends{&portable, &neon}, trial);
  CHECK(trials == 0);
  CHECK(choice.fastest(256).name() == "neon");
  faster = &portable;
  trials = 0;
  CHECK(choice.fastest(256).name() == "neon");
  CHECK(choice.fastest(100).name() == "neon");
  CHECK(trials == 0);
  CHECK(choice.fastest(2048).name() == "portable");
}

TEST_CASE("without NEON nothing is timed", "[schedule]") {
  const auto portable = named("portable");
  const auto avx2 = named("avx2");
  const auto neon = named("neon", false);
  const auto trial = [](const kernels::Backend&, unsigned) -> double { throw Error("timed"); };
  CHECK(host::CpuChoice(Backends{&portable, &avx2, &neon}, trial).fastest(256).name() == "avx2");
  CHECK(host::CpuChoice(Backends{&portable, &neon}, trial).fastest(256).name() == "portable");
}

TEST_CASE("on x86-64 the last usable back end is taken", "[schedule]") {
  const bool has_avx512 = GENERATE(false, true);
  const bool has_ifma = GENERATE(false, true);
  const auto portable = named("portable");
  const auto avx2 = named("avx2");
  const auto avx512f = named("avx512f", has_avx512);
  const auto avxifma = named("avxifma", has_ifma);
  const auto avx512ifma = named("avx512ifma", has_avx512 && has_ifma);
  const std::string_view expected[2][2]{{"avx2", "avxifma"}, {"avx512f", "avx512ifma"}};
  host::CpuChoice choice(Backends{&portable, &avx2, &avx512f, &avxifma, &avx512ifma}, nullptr);
  CHECK(choice.fastest(256).name() == expected[has_avx512 ? 1 : 0][has_ifma ? 1 : 0]);
}

BACKEND_TEST_CASE("a speed trial runs on any back end of the CPU", "[schedule][wide]") {
  if (backend.offloads()) return;
  for (const unsigned bits : {256, 1536}) CHECK(host::time_product(backend, bits) > 0);
}

BACKEND_TEST_CASE("the 32-bit back ends have their model's radix at every size", "[schedule]") {
  if (backend.name() != "neon" && backend.name() != "avx2" && backend.name() != "avx512f") return;
  unsigned bits = 1;
  while (bits <= 8192 && backend.layout({.modulus_bits = bits}).limb_bits ==
                             model_32_bits().layout({.modulus_bits = bits}).limb_bits) {
    ++bits;
  }
  CHECK(bits > 8192);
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
