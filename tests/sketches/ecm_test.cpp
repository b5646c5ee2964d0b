// Both stages of the elliptic curve method fit the operation set: a curve per lane, resident
// between calls, with the chain and the pairs streamed as arguments.
#include "tests/sketches/affine_curve.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

constexpr int b1 = 30;
constexpr int b2 = 300;
constexpr int giant_step = 30;
constexpr int start_x = 3;
constexpr int planted = 20011;

// On B y^2 = x^3 + A x^2 + x, with a24 = (A + 2) / 4.
struct Point {
  Residue x, z;
};

Point twice(const Point& p, const Residue& a24) {
  const Residue plus = sqr(p.x + p.z);
  const Residue minus = sqr(p.x - p.z);
  return {plus * minus, (plus - minus) * (minus + a24 * (plus - minus))};
}

Point add(const Point& p, const Point& q, const Point& difference) {
  const Residue u = (p.x - p.z) * (q.x + q.z);
  const Residue v = (p.x + p.z) * (q.x - q.z);
  return {difference.z * sqr(u + v), difference.x * sqr(u - v)};
}

// Takes Montgomery's ladder through one block of the multiplier's bits.
auto ladder_block(const Residue& a24, const Residue& x0, const Residue& z0, const Residue& x1,
                  const Residue& z1, const Arguments& block) {
  Point low{x0, z0};
  Point high{x1, z1};
  repeat(block.size(), [&](const Index& i) {
    repeat(block[i], [&] { std::swap(low, high); });
    high = add(low, high, {start_x, 1});
    low = twice(low, a24);
    repeat(block[i], [&] { std::swap(low, high); });
  });
  return std::array{low.x, low.z, high.x, high.z};
}

// For each giant step g Q, `pairs` has a count and that many j with g - j or g + j prime.
Residue stage_two(const Residue& a24, const Residue& x, const Residue& z, const Arguments& pairs) {
  const Point q{x, z};
  const Array baby_x(giant_step / 2 + 1);
  const Array baby_z(giant_step / 2 + 1);
  Point baby = q;
  Point next = twice(q, a24);
  repeat(giant_step / 2, [&](const Index& i) {
    baby_x.store(i + 1, baby.x);
    baby_z.store(i + 1, baby.z);
    baby = std::exchange(next, add(next, q, baby));
  });

  const Point step = twice({baby_x.load(giant_step / 2), baby_z.load(giant_step / 2)}, a24);
  Point giant = step;
  next = twice(step, a24);
  Residue product = z;
  Index at = 0;
  repeat(b2 / giant_step, [&] {
    repeat(pairs[at], [&] {
      at = at + 1;
      product *= giant.x * baby_z.load(pairs[at]) - baby_x.load(pairs[at]) * giant.z;
    });
    at = at + 1;
    giant = std::exchange(next, add(next, step, giant));
  });
  return try_inv(product).gcd;
}

bool is_prime(int n) { return mpz_probab_prime_p(Integer(n).get_mpz_t(), 5) != 0; }

std::vector<std::uint32_t> prime_pairs() {
  std::vector<std::uint32_t> pairs;
  for (int g = giant_step; g <= b2; g += giant_step) {
    const std::size_t count = pairs.size();
    pairs.push_back(0);
    for (int j = 1; j <= giant_step / 2; ++j) {
      if (is_prime(g - j) || is_prime(g + j)) pairs.push_back(j);
    }
    pairs[count] = pairs.size() - count - 1;
  }
  return pairs;
}

Integer multiplier() {
  Integer k = 1;
  for (int i = 2; i <= b1; ++i) k = lcm(k, i);
  return k;
}

Results stage_one(const Engine& engine, const Batch& a24, const Integer& n) {
  constexpr std::size_t block_size = 16;
  const Formula formula(&ladder_block);
  std::vector<std::uint32_t> chain;
  for (const char digit : multiplier().get_str(2)) chain.push_back(digit - '0');
  std::vector<Batch> state;
  for (const int start : {1, 0, start_x, 1}) {
    state.push_back(engine.load(Numbers(a24.size(), start), n));
  }
  for (std::span<const std::uint32_t> rest = chain;; rest = rest.subspan(block_size)) {
    const auto block = rest.first(std::min(block_size, rest.size()));
    const Results results =
        engine.apply(formula, {a24, state[0], state[1], state[2], state[3], block});
    if (rest.size() <= block_size) return results;
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = results.batch(i);
  }
}

// With B chosen so that (start_x, 1) is on the curve, (x, y) maps to (B x, B^2 y).
struct Reference {
  Reference(const Integer& a24, const Integer& p)
      : b(mod(((start_x + 4 * a24 - 2) * start_x + 1) * start_x, p)),
        curve{p, (4 * a24 - 2) * b, b * b},
        q(curve.times(multiplier(), {b * start_x % p, b * b % p})) {}

  // Of the point after stage 1; `limit` if it is larger.
  [[nodiscard]] int order(int limit) const {
    int order = 1;
    for (AffinePoint r = q; !r.infinite && order < limit; ++order) r = curve.add(r, q);
    return order;
  }

  Integer b;
  AffineCurve curve;
  AffinePoint q;
};

BACKEND_TEST_CASE("ECM finds a factor on the curves whose order is smooth", "[sketch]") {
  const Integer cofactor = two_to(127) - 1;
  const Integer n = planted * cofactor;
  Numbers a24;
  for (int i = 2; i < 22; ++i) a24.emplace_back(i);
  const Batch curves = engine.load(a24, n);
  const Results q = stage_one(engine, curves, n);
  const Results x = q.batch(0).read();
  const Results z = q.batch(1).read();
  const Results first =
      engine.run(Formula([](const Residue& a) { return try_inv(a).gcd; }), {q.batch(1)});
  const Results second =
      engine.run(Formula(&stage_two), {curves, q.batch(0), q.batch(1), prime_pairs()});

  // Stage 2 may also catch other small orders, by luck.
  constexpr int out_of_reach = 2 * (b2 + 2 * giant_step);
  std::array<int, 3> outcomes{};
  for (std::size_t i = 0; i < a24.size(); ++i) {
    CAPTURE(i);
    const Reference large(a24[i], cofactor);
    CHECK((large.b * x[i] - large.q.x * z[i]) % cofactor == 0);
    const int order = Reference(a24[i], planted).order(out_of_reach);
    CHECK(first[i] == (order == 1 ? planted : 1));
    if (order == 1) {
      ++outcomes[0];
    } else if (order > b1 && order <= b2 && is_prime(order)) {
      CHECK(second[i] == planted);
      ++outcomes[1];
    } else if (order == out_of_reach) {
      CHECK(second[i] == 1);
      ++outcomes[2];
    }
  }
  CHECK(std::ranges::min(outcomes) > 0);
}

}  // namespace
}  // namespace modlane::test
