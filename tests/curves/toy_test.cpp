// Every scalar and point of toy curves, through the formulas that the named curves use.
#include <map>
#include <set>

#include "apps/curves/context.hpp"
#include "modlane/points.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

constexpr PointForm whole = PointForm::uncompressed;

// Its points are found by trial, and the subgroup is that of the largest prime order.
struct Toy {
  Toy(unsigned prime, unsigned a, unsigned b) : p(prime), law{prime, 0, a}, curve(find(a, b)) {}

  Curve find(unsigned long a, unsigned long b) {
    std::multimap<unsigned long, unsigned long> roots;
    for (unsigned long y = 0; y < p; ++y) roots.emplace(y * y % p, y);
    for (unsigned long x = 0; x < p; ++x) {
      for (auto [root, end] = roots.equal_range((x * x * x + a * x + b) % p); root != end; ++root) {
        points.push_back({x, root->second});
      }
    }
    order = points.size() + 1;
    for (unsigned d = 2; d * d <= order; ++d) {
      while (order % d == 0 && order != d) order /= d;
    }
    const Integer cofactor = (points.size() + 1) / order;
    AffinePoint g{0, 0, true};
    for (std::size_t i = 0; g.infinite; ++i) g = law.times(cofactor, points.at(i));
    multiples.push_back({0, 0, true});
    while (multiples.size() < order) multiples.push_back(law.add(multiples.back(), g));
    return Curve({p, a, b, g.x, g.y, order, cofactor});
  }

  [[nodiscard]] String point(std::size_t k) const {
    return sec1(curve, multiples[k % order].x, multiples[k % order].y);
  }
  [[nodiscard]] String element(std::size_t k) const {
    return k % order == 0 ? String{0} : point(k);
  }
  [[nodiscard]] std::string times(std::size_t k, std::size_t log) const {
    return k == 0 || k >= order ? cause(CurveStatus::scalar_out_of_range) : hex(point(k * log));
  }

  unsigned p;
  AffineCurve law;
  std::vector<AffinePoint> points;
  unsigned order = 0;
  std::vector<AffinePoint> multiples;
  Curve curve;
};

// The scalars from 0 to one past the order, times the multiples of the generator up to `last`.
void check_multiples(const Engine& engine, const Toy& toy, unsigned last) {
  INFO("p = " << toy.p << ", order " << toy.order);
  Strings scalars;
  Texts expected;
  for (unsigned k = 0; k <= toy.order + 1; ++k) {
    scalars.push_back(big_endian(k, 3));
    expected.push_back(toy.times(k, 1));
  }
  CHECK_STRINGS(multiply_base(engine, toy.curve, scalars), expected);
  for (unsigned log = 1; log <= std::min(last, toy.order - 1); ++log) {
    for (unsigned k = 0; k < expected.size(); ++k) expected[k] = toy.times(k, log);
    CHECK_STRINGS(multiply(engine, toy.curve, scalars, toy.point(log), whole), expected);
  }
}

// Every pair of coordinates up to p + 1, and every compressed form.
void check_decoding(const Engine& engine, const Toy& toy) {
  INFO("p = " << toy.p << ", order " << toy.order);
  std::map<String, std::string> known;
  for (const PointForm form : {PointForm::compressed, whole}) {
    for (const AffinePoint& each : toy.points) {
      known[sec1(toy.curve, each.x, each.y, form)] = toy.law.times(toy.order, each).infinite
                                                         ? hex(sec1(toy.curve, each.x, each.y))
                                                         : cause(CurveStatus::not_in_subgroup);
      // y = 0 has no odd twin, and its point has order 2.
      if (each.y != 0) continue;
      known[sec1(toy.curve, each.x, 1, PointForm::compressed)] =
          cause(CurveStatus::not_in_subgroup);
    }
  }
  Strings points;
  Texts expected;
  const auto add = [&](const String& point, bool in_range) {
    points.push_back(point);
    const auto other = in_range ? CurveStatus::not_on_curve : CurveStatus::coordinate_out_of_range;
    expected.push_back(known.contains(point) ? known[point] : cause(other));
  };
  for (unsigned x = 0; x < toy.p + 2; ++x) {
    for (unsigned y = 0; y < toy.p + 2; ++y) add(sec1(toy.curve, x, y), std::max(x, y) < toy.p);
    for (const int y : {0, 1}) add(sec1(toy.curve, x, y, PointForm::compressed), x < toy.p);
  }
  CHECK_STRINGS(decode_points(engine, toy.curve, points), expected);
}

// Every key, digest, r and s. The sums inside meet every exceptional case.
void check_verifying(const Engine& engine, const Toy& toy) {
  const unsigned n = toy.order;
  INFO("p = " << toy.p << ", order " << n);
  Strings points;
  Strings digests;
  Strings signatures;
  Texts expected;
  for (unsigned each = n * (n + 1) * (n + 1); each < n * n * (n + 1) * (n + 1); ++each) {
    const unsigned s = each % (n + 1);
    const unsigned r = each / (n + 1) % (n + 1);
    const unsigned z = each / (n + 1) / (n + 1) % n;
    const unsigned key = each / (n + 1) / (n + 1) / n;
    points.push_back(toy.point(key));
    digests.push_back(big_endian(z << (8 - bit_length(n)), 1));
    signatures.push_back(big_endian(r << 8 | s, 2));
    const Integer k = inverse(s, n).value * (z + r * key) % n;
    const bool valid = r != 0 && k != 0 && toy.multiples[k.get_ui()].x % n == r;
    expected.push_back(valid ? "" : cause(CurveStatus::wrong_signature));
  }
  CHECK_STRINGS(verify(engine, toy.curve, points, digests, signatures, SignatureForm::raw),
                expected);
}

// Every pair of points, and every point times every scalar, with infinity and 0 among them.
void check_group(const Engine& engine, const Toy& toy) {
  const unsigned n = toy.order;
  INFO("p = " << toy.p << ", order " << n);
  Strings firsts;
  Strings seconds;
  Numbers scalars;
  for (unsigned i = 0; i < n * n; ++i) {
    firsts.push_back(toy.element(i / n));
    seconds.push_back(toy.element(i % n));
    scalars.emplace_back(i % n);
  }
  const auto check = [&](const Points& points, const auto& log) {
    Texts expected;
    for (unsigned i = 0; i < n * n; ++i) expected.push_back(hex(toy.element(log(i / n, i % n))));
    CHECK_STRINGS(points.encode(), expected);
  };
  const Points p(engine, toy.curve, firsts);
  const Points q(engine, toy.curve, seconds);
  const Points g = Points::generator(engine, toy.curve);
  check(p + q, [](unsigned a, unsigned b) { return a + b; });
  check(p - q, [n](unsigned a, unsigned b) { return a + n - b; });
  // Now neither operand has Z = 1.
  check((p + p) + (q + g), [](unsigned a, unsigned b) { return 2 * a + b + 1; });
  check((p + g) * scalars, [](unsigned a, unsigned b) { return (a + 1) * b; });
  check(g * scalars - p, [n](unsigned a, unsigned b) { return b + n - a; });
  CHECK_STRINGS((p * scalars + g).sum().encode(), {hex(toy.element(0))});
}

// Every digest, r, s and recovery id.
void check_recovery(const Engine& engine, const Toy& toy) {
  const unsigned n = toy.order;
  INFO("p = " << toy.p << ", order " << n);
  Strings digests;
  Strings signatures;
  Texts expected;
  for (unsigned each = 0; each < 4 * n * (n - 1) * (n - 1); ++each) {
    const unsigned v = each % 4;
    const unsigned s = each / 4 % (n - 1) + 1;
    const unsigned r = each / 4 / (n - 1) % (n - 1) + 1;
    const unsigned z = each / 4 / (n - 1) / (n - 1);
    digests.push_back(big_endian(z << (8 - bit_length(n)), 1));
    signatures.push_back(big_endian(r << 16 | s << 8 | v, 3));
    expected.push_back(cause(CurveStatus::no_public_key));
    for (unsigned k = 1; k < n; ++k) {
      if (toy.multiples[k].x != r + v / 2 * n || toy.multiples[k].y % 2 != v % 2) continue;
      const Integer key = inverse(r, n).value * (s * k + n - z) % n;
      if (key != 0) expected.back() = hex(toy.point(key.get_ui()));
    }
  }
  CHECK_STRINGS(recover(engine, toy.curve, digests, signatures), expected);
}

BACKEND_TEST_CASE("every point and scalar of a toy curve with a cofactor", "[curves]") {
  const Toy toy(17, 2, 3);
  REQUIRE(toy.order == 11);
  check_decoding(engine, toy);
  check_multiples(engine, toy, toy.order);
  if (!is_slow(backend)) check_group(engine, toy);
}

BACKEND_TEST_CASE("every point and scalar of more toy curves", "[curves][slow]") {
  // Between them: orders 3 and 5, every window width, a = 0 and a = -3, orders just above and
  // below a power of two and equal to p, cofactors up to 16, and p = 1 modulo 32.
  const std::vector<std::array<unsigned, 3>> curves{
      {7, 0, 4},   {7, 0, 5},   {7, 1, 4},   {17, 1, 3},     {23, 20, 8},
      {73, 0, 13}, {97, 0, 19}, {97, 2, 27}, {109, 106, 14}, {113, 110, 4}};
  for (const auto& [p, a, b] : curves) {
    const Toy toy(p, a, b);
    if (p < 50 || !is_slow(backend)) check_decoding(engine, toy);
    check_multiples(engine, toy, is_slow(backend) ? 2 : toy.order);
    if (toy.order <= (is_slow(backend) ? 5 : 13)) check_verifying(engine, toy);
    if (toy.order <= (is_slow(backend) ? 5 : 40)) check_group(engine, toy);
  }
}

TEST_CASE("every scalar of toy curves with an endomorphism", "[curves][slow]") {
  for (const auto& [p, b] : {std::pair(9007, 3), std::pair(20107, 3)}) {
    const Toy toy(p, 0, b);
    REQUIRE(curves::CurveContext::of(toy.curve).endomorphism);
    const Engine engine({.threads = 1});
    check_multiples(engine, toy, 2);
    const Points points(engine, toy.curve, Strings{toy.element(0), toy.element(5)});
    CHECK_STRINGS((points * 0).encode(), {"00", "00"});
    CHECK_STRINGS((points * -1).encode(), {"00", hex(toy.element(toy.order - 5))});
  }
  CHECK(curves::CurveContext::of(Curve("secp256k1")).endomorphism);
}

TEST_CASE("recovery ids on a toy curve, where x often passes the order", "[curves]") {
  const Engine engine({.threads = 1});
  const Toy toy(17, 2, 3);
  check_recovery(engine, toy);
  Strings digests;
  for (unsigned i = 0; i < 100; ++i) digests.push_back(big_endian(Integer(i) << 248, 32));
  for (const bool low_s : {false, true}) {
    const CurveResults signatures =
        sign(engine, toy.curve, String{7}, digests, {SignatureForm::recoverable, low_s});
    CHECK_STRINGS(recover(engine, toy.curve, digests, signatures), Texts(100, hex(toy.point(7))));
    std::set<unsigned> ids;
    for (std::size_t i = 0; i < signatures.size(); ++i) ids.insert(signatures[i].back());
    CHECK(ids.size() == 4);
  }
}

TEST_CASE("signing passes over nonces that give r = 0 or s = 0", "[curves]") {
  const Engine engine({.threads = 1});
  const Toy toy(17, 2, 3);
  Strings keys;
  Strings digests;
  for (unsigned i = 0; i < 200; ++i) {
    keys.push_back(big_endian(1 + i % 10, 1));
    digests.push_back(big_endian(Integer(i) << 248, 32));
  }
  const CurveResults signatures = sign(engine, toy.curve, keys, digests);
  CHECK(
      verify(engine, toy.curve, multiply_base(engine, toy.curve, keys), digests, signatures).ok());

  // Both points of this subgroup have x = 0.
  const Curve hopeless({5, 0, 1, 0, 1, 3, 2});
  CHECK_STRINGS(sign(engine, hopeless, keys[0], digests[0]), {cause(CurveStatus::no_signature)});
}

TEST_CASE("a custom curve's numbers are checked", "[curves]") {
  const Weierstrass good = Toy(17, 2, 3).curve.parameters();
  const auto with = [&](Integer Weierstrass::* member, const Integer& value) {
    Weierstrass changed = good;
    changed.*member = value;
    return Curve(changed);
  };
  CHECK(with(&Weierstrass::a, -15).parameters().a == 2);
  CHECK_REFUSED("must be a prime", with(&Weierstrass::p, 15));
  CHECK_REFUSED("must be a prime", with(&Weierstrass::p, -17));
  CHECK_REFUSED("8192 bits", with(&Weierstrass::p, two_to(9000) + 1));
  CHECK_REFUSED("singular", Curve({17, 0, 0, 1, 1, 17, 1}));
  CHECK_REFUSED("not on it", with(&Weierstrass::b, 4));
  CHECK_REFUSED("not on it", with(&Weierstrass::x, good.x + 17));
  CHECK_REFUSED("too far from p", with(&Weierstrass::cofactor, 3));
  CHECK_REFUSED("odd prime", with(&Weierstrass::order, 9));
  CHECK_REFUSED("stated order", with(&Weierstrass::order, 7));
  CHECK_REFUSED("must not divide", Curve({7, 0, 2, 0, 3, 3, 3}));

  // So small a curve may understate its cofactor, and its other points are still refused.
  CHECK_STRINGS(decode_points(Engine(), with(&Weierstrass::cofactor, 1), String{4, 16, 0}),
                {cause(CurveStatus::not_in_subgroup)});
}

}  // namespace
}  // namespace modlane::test
