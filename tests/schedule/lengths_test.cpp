// Batches whose last pack, tile or task is not full.
#include <algorithm>
#include <set>

#include "tests/support/backend_test.hpp"
#include "tests/support/proxy.hpp"

namespace modlane::test {
namespace {

// The most items that the back end gets at once, in a long batch.
std::size_t tile_items(const kernels::Backend& backend, const Formula& formula, const Integer& m) {
  std::size_t packs = 0;
  Proxy proxy(backend);
  proxy.on_run = [&](auto&, const kernels::Tile& tile) { packs = std::max(packs, tile.packs); };
  const Engine engine(proxy, {.threads = 1});
  engine.run(formula, {Numbers(1024, m - 1)}, m);
  return packs * engine.method(Modulus(m)).lanes;
}

// Cubes every prefix whose length is 0, up to two packs, or within a pack of up to `tiles` tiles.
// Nothing may be written past the results.
void check_lengths(const kernels::Backend& backend, Random& random, const Formula& cube,
                   std::size_t bits, std::size_t tiles) {
  const Integer m = random.odd(bits);
  const Engine engine(backend, {.threads = 1});
  const std::size_t pack = engine.method(Modulus(m)).lanes;
  const std::size_t tile = tile_items(backend, cube, m);
  std::set<std::size_t> lengths;
  for (std::size_t i = 0; i <= 2 * pack + 1; ++i) lengths.insert(i);
  for (std::size_t end = tile; end <= tiles * tile; end += tile) {
    lengths.insert({end - pack, end - 1, end, end + 1, end + pack + 1});
  }

  const std::size_t width = (bits + 63) / 64;
  Numbers values = random.residues(*lengths.rbegin(), m);
  const std::vector<Limb> a = to_limbs(values, width);
  for (Integer& x : values) x = power(x, 3, m).value;
  const std::vector<Limb> cubes = to_limbs(values, width);
  const std::vector<Limb> untouched(a.size() + width, 0x5a);

  std::vector<std::size_t> wrong;
  for (const std::size_t length : lengths) {
    std::vector<Limb> out = untouched;
    std::vector<Limb> expected = untouched;
    std::copy_n(cubes.begin(), length * width, expected.begin());
    const Results results =
        engine.run(cube, {LimbArray{std::span(a).first(length * width), width}}, m, {out, width});
    if (results.size() != length || out != expected) wrong.push_back(length);
  }
  CAPTURE(m, pack, tile, wrong);
  CHECK(wrong.empty());
}

Residue cubed(const Residue& a) { return sqr(a) * a; }

BACKEND_TEST_CASE("lengths around a pack and a tile", "[schedule]") {
  for (const std::size_t bits : {61U, 256U, at_most(backend, 700)}) {
    check_lengths(backend, random, Formula(&cubed), bits, 2);
  }
}

BACKEND_TEST_CASE("lengths around a task of one tile", "[schedule]") {
  const Formula cube([](const Residue& a) {
    Residue x = a;
    repeat(2, [&] { x *= a; });
    return x;
  });
  check_lengths(backend, random, cube, 130, 3);
}

BACKEND_TEST_CASE("lengths around a task of many tiles", "[schedule][slow]") {
  for (const std::size_t bits : {30, 256}) {
    check_lengths(backend, random, Formula(&cubed), bits, backend.simulated() ? 8 : 64);
  }
}

BACKEND_TEST_CASE("ragged batches with a modulus per lane, plain and resident",
                  "[schedule][sanitize]") {
  const std::size_t pack = engine.method(Modulus("2^100")).lanes;
  // Constants are computed 256 lanes at a time.
  for (const std::size_t length : std::set<std::size_t>{1, pack + 1, 255, 256, 257}) {
    Numbers m(length);
    for (Integer& each : m) each = random.odd(100);
    const Numbers a = random.residues(m);
    CHECK_ITEMS(engine.sqr(a, m), square, a, m);
    CHECK_ITEMS(sqr(engine.load(a, m)).read(), square, a, m);
  }
}

BACKEND_TEST_CASE("an empty batch gives empty results", "[schedule]") {
  const Numbers none;
  check_arithmetic(engine, none, none, Integer(7));
  check_arithmetic(engine, none, none, Integer(0));
  check_arithmetic(engine, none, none, none);
  CHECK(engine.inv(none, 7).values().empty());
  CHECK(engine.pow(none, none, 7).values().empty());
  CHECK(engine.pow_vartime(2, 5, none).values().empty());
  CHECK(inv(engine.load(none, 7) * 2).read().values().empty());
}

}  // namespace
}  // namespace modlane::test
