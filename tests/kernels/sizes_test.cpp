// Arithmetic at the sizes where a kernel changes, under every reduction and multiplier.
#include <algorithm>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

constexpr unsigned largest_quick_size = 300;

void check_modulus(const kernels::Backend& backend, Random& random, const Integer& m) {
  CAPTURE(m);
  for_each_method(backend, m, [&](const Engine& engine) {
    const Numbers a = random.hard_residues(m, engine.method(Modulus(m)));
    Numbers b = a;
    std::ranges::rotate(b, b.begin() + static_cast<std::ptrdiff_t>(random.below(b.size())));
    check_arithmetic(engine, a, b, m);
    // A lone square of plain numbers is run as a product, so only this reaches the squaring kernel.
    CHECK_ITEMS(sqr(engine.load(a, m)).read(), square, a, m);
  });
}

BACKEND_TEST_CASE("arithmetic at the boundaries of small limb counts", "[kernels]") {
  for (const unsigned bits : boundary_sizes(backend, 1, largest_quick_size)) {
    for (const Integer& m : random.hard_moduli(bits)) check_modulus(backend, random, m);
  }
}

BACKEND_TEST_CASE("arithmetic at the largest size", "[kernels][sanitize]") {
  check_modulus(backend, random, two_to(at_most(backend)) - 1);
}

BACKEND_TEST_CASE("arithmetic at the boundaries of every other limb count", "[kernels][slow]") {
  const Formula formula([](const Residue& a, const Residue& b) { return sqr(a - b) * b + a; });
  const auto oracle = [](const Integer& a, const Integer& b, const Integer& m) {
    return mod((a - b) * (a - b) * b + a, m);
  };
  for (const unsigned bits : boundary_sizes(backend, largest_quick_size + 1, max_modulus_bits)) {
    const Numbers hard = random.hard_moduli(bits);
    for_most_methods(backend, random, hard[1], [&](const Engine& method) {
      Numbers m = hard;
      std::erase_if(
          m, [&](const Integer& each) { return !fits(backend, each, method.options().reduction); });
      const Numbers a = random.residues(m);
      const Numbers b = random.residues(m);
      CHECK_ITEMS(method.run(formula, {a, b}, m), oracle, a, b, m);
    });
  }
}

BACKEND_TEST_CASE("a modulus of every length, in one call", "[kernels][slow]") {
  Numbers m;
  for (unsigned bits = 1; bits <= at_most(backend); ++bits) m.push_back(random.number(bits));
  const Numbers a = random.residues(m);
  const Numbers b = random.residues(m);
  CHECK_ITEMS(engine.mul(a, b, m), product, a, b, m);
  CHECK_ITEMS(engine.sub(a, b, m), difference, a, b, m);
}

BACKEND_TEST_CASE("every pair of residues of small moduli", "[kernels]") {
  for (int m = 1; m <= 17; ++m) {
    Numbers a;
    Numbers b;
    for (int i = 0; i < m * m; ++i) {
      a.emplace_back(i / m);
      b.emplace_back(i % m);
    }
    for_each_method(backend, m,
                    [&](const Engine& method) { check_arithmetic(method, a, b, Integer(m)); });
  }
}

BACKEND_TEST_CASE("arithmetic modulo the named primes", "[kernels][sanitize]") {
  for (const char* name : {"p192", "p224", "p256", "p384", "p521", "p25519", "p448", "secp256k1"}) {
    const Integer p = Modulus(name).value();
    check_modulus(backend, random, p);
    for_each_method(backend, p, [&](const Engine& method) {
      const Numbers a = random.residues(100, p);
      const Numbers b = random.residues(100, p);
      CHECK_ITEMS(method.mul(a, b, p), product, a, b, p);
    });
  }
}

}  // namespace
}  // namespace modlane::test
