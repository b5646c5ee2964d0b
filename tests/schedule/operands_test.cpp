// Operands of every kind, sign and width, and moduli that differ within a call.
#include <limits>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("operands of every length around the modulus and R", "[schedule]") {
  // The longest operand of a call decides how all are reduced, so each length gets its own call.
  for (const Integer& m : Numbers{1, 2, two_to(19) + 1, two_to(100), Modulus("p224").value()}) {
    const unsigned r_bits = bit_length(radix(engine.method(Modulus(m)))) - 1;
    std::vector<unsigned> lengths{r_bits, r_bits + 1, 2 * r_bits, 2 * r_bits + 1};
    for (unsigned extra = 0; extra <= 9; ++extra) lengths.push_back(bit_length(m) + extra);
    for (const unsigned bits : lengths) {
      CAPTURE(m, bits);
      const Integer top = two_to(bits) - 1;
      const Numbers positive{top, top, 0, m, two_to(bits - 1)};
      check_arithmetic(engine, positive, {top, 0, top, m, random.number(bits)}, m);
      check_arithmetic(engine, positive, {-top, 0, -top, -m, -1}, m);
    }
  }
}

BACKEND_TEST_CASE("arrays whose rows are one, two or three pieces of R", "[schedule]") {
  for (const Integer& m : Numbers{random.odd(75), two_to(100), Modulus("p224").value()}) {
    for_each_method(backend, m, [&](const Engine& each) {
      const std::size_t r_bits = bit_length(radix(each.method(Modulus(m)))) - 1;
      for (const std::size_t width : {r_bits / 64 + 1, 2 * r_bits / 64, 2 * r_bits / 64 + 1}) {
        CAPTURE(m, width, name(each.options().reduction));
        const Integer top = two_to(64 * width) - 1;
        const Numbers a{top, 0, m, two_to(64 * width - 1), random.number(64 * width)};
        const std::vector<Limb> limbs = to_limbs(a, width);
        const LimbArray rows{limbs, width};
        // One factor of a product stays plain, and the other is converted.
        CHECK_ITEMS(each.mul(rows, rows, m), product, a, a, m);
        CHECK_ITEMS(each.sub(-top, rows, m), difference, Integer(-top), a, m);
      }
    });
  }
}

BACKEND_TEST_CASE("operands up to the limit work, and longer ones fail alone", "[schedule]") {
  const Integer limit = two_to(max_operand_bits);
  const Numbers a{limit - 1, 1 - limit, 5, limit, 0, -limit, random.number(40000)};
  const Numbers b{limit - 1, 7, limit, 2, -1, 3, -random.number(60000)};
  for (const Integer& m :
       Numbers{3, random.odd(256), 2 * random.number(at_most(backend, 601) - 1)}) {
    CHECK_ITEMS(engine.mul(a, b, m), product, a, b, m);
    CHECK_ITEMS(engine.add(b, limit, m), sum, b, limit, m);
  }
}

BACKEND_TEST_CASE("mixed sizes and forms come back in order", "[schedule][sanitize]") {
  Numbers m = random.moduli(150, at_most(backend, 600));
  for (const char* name : {"p192", "p256", "p25519", "p521", "2^256-189", "2^4000+1"}) {
    if (!fits(backend, Modulus(name).value(), Reduction::automatic)) continue;
    for (int i = 0; i < 2; ++i) m[random.below(m.size())] = Modulus(name).value();
  }
  check_arithmetic(engine, random.integers(m.size(), 900), random.residues(m), m);

  const Results results = engine.reduce(-1, m);
  std::size_t misfits = 0;
  for (std::size_t i = 0; i < m.size(); ++i) {
    if (results.limbs(i).size() != mpz_size(m[i].get_mpz_t())) ++misfits;
  }
  CHECK(misfits == 0);
}

BACKEND_TEST_CASE("moduli of one limb count but very different lengths", "[schedule]") {
  // They share code, whose bounds must hold for the shortest and the longest.
  const std::vector<unsigned> sizes = boundary_sizes(backend, 1, 200);
  for (std::size_t i = 0; i + 2 < sizes.size(); ++i) {
    for (const unsigned shorter : {sizes[i], sizes[i + 2] - 1}) {
      const Numbers m{two_to(shorter - 1) | 1, two_to(sizes[i + 2]) - 1};
      const Numbers a(2, m[1] - 1);
      CAPTURE(m);
      check_arithmetic(engine, a, a, m);
    }
  }
}

BACKEND_TEST_CASE("a bad modulus fails its own items", "[schedule]") {
  const Numbers a{5, 6, 7, 8, 9, 10};
  const Numbers m{0, 11, -11, two_to(max_modulus_bits), two_to(200), 1};
  check_arithmetic(engine, a, a, m);
  CHECK_ITEMS(engine.inv(a, m), inverse, a, m);
  CHECK_ITEMS(engine.pow(a, a, m), power, a, a, m);
  CHECK_ITEMS(engine.load(a, m).read(), reduced, a, m);
  for (const Integer& shared : m) CHECK_ITEMS(engine.mul(a, a, shared), product, a, a, shared);
}

BACKEND_TEST_CASE("every kind of operand means the same number", "[schedule]") {
  const Modulus modulus(random.odd(150));
  const Integer& m = modulus.value();
  const Numbers a = random.residues(21, m);
  const Integer b = random.number(128);
  const std::vector<Limb> a_limbs = to_limbs(a, 5);
  const std::vector<Limb> b_limbs = to_limbs({b}, 2);
  const std::vector<Limb> m_limbs = to_limbs(Numbers(a.size(), m), 4);
  const Results a_results = engine.reduce(a, m);
  const Results m_results = engine.reduce(Numbers(a.size(), m), two_to(200));
  const Batch a_batch = engine.load(a, m);

  const std::vector<Operand> firsts{a, std::span(a), LimbArray{a_limbs, 5}, a_results, a_batch};
  const std::vector<Operand> seconds{b, Integer(b), b + 0, Operand::SharedLimbs{b_limbs}};
  const std::vector<Operand> moduli{modulus, m, LimbArray{m_limbs, 4}, m_results,
                                    Operand::SharedLimbs{std::span(m_limbs).first(4)}};
  for (const Operand& first : firsts) {
    for (const Operand& second : seconds) {
      for (const Operand& third : moduli) {
        CAPTURE(first.source().index(), second.source().index(), third.source().index());
        CHECK_ITEMS(engine.sub(first, second, third), difference, a, b, m);
      }
    }
  }
  CHECK_ITEMS(engine.add(a, Operand::SharedLimbs{}, m), itself, a);
  CHECK(engine.reduce(std::numeric_limits<std::int64_t>::min(), m)[0] == m - two_to(63));
  CHECK(engine.reduce(std::numeric_limits<std::uint64_t>::max(), m)[0] == two_to(64) - 1);
}

BACKEND_TEST_CASE("a failed item keeps its first cause through later calls", "[schedule]") {
  const Numbers a{3, 5, two_to(max_operand_bits), 7};
  const Results inverses = engine.inv(a, Numbers{10, 10, 10, 0});
  const auto with = [](const Integer& first) {
    return std::vector<Expected>{first, Status::no_inverse, Status::operand_too_large,
                                 Status::modulus_not_positive};
  };
  CHECK_ITEMS(inverses, itself, with(7));
  CHECK_ITEMS(engine.add(1, inverses, 100), itself, with(8));
  CHECK_ITEMS(engine.inv(inverses, 100), itself, with(43));
  CHECK_ITEMS(engine.pow(2, inverses, 100), itself, with(28));
  CHECK_ITEMS(engine.reduce(100, inverses), itself, with(2));

  const Batch batch = inv(engine.load(inverses, 100) + 2);
  CHECK(batch.status(2) == Status::operand_too_large);
  CHECK_ITEMS(batch.read(), itself, with(89));

  CHECK(!inverses.ok());
  CHECK(engine.inv(3, 10).ok());
  CHECK_REFUSED("item 1: no inverse", inverses[1]);
  CHECK_REFUSED("item 1: no inverse", inverses.values());
}

TEST_CASE("an operand keeps a temporary alive", "[schedule]") {
  const Engine engine;
  const Operand m = Modulus("101");
  std::vector<Operand> operands;
  operands.emplace_back(std::vector<Integer>{2, 3});
  operands.emplace_back(engine.sqr(operands[0], m));
  operands.emplace_back(engine.load(operands[1], m));
  const Formula sum([](const Residue& a, const Residue& b, const Residue& c) { return a + b + c; });
  CHECK(engine.run(sum, operands, m).values() == std::vector<Integer>{10, 21});
}

}  // namespace
}  // namespace modlane::test
