// A constant-time multiple of a point by signed windows fits the operation set.
#include "tests/sketches/affine_curve.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

constexpr int width = 5;

// Projective, on secp256k1: y^2 = x^3 + 7.
struct Point {
  Residue x, y, z;
};

// The complete law of Renes, Costello and Batina for a = 0, which doubles too. 21 is 3b.
Point add(const Point& p, const Point& q) {
  const Residue xy = p.x * q.y + q.x * p.y;
  const Residue yz = p.y * q.z + q.y * p.z;
  const Residue xz = (p.x * q.z + q.x * p.z) * 21;
  const Residue xx = p.x * q.x * 3;
  const Residue yy = p.y * q.y;
  const Residue zz = p.z * q.z * 21;
  return {xy * (yy - zz) - yz * xz, (yy + zz) * (yy - zz) + xx * xz, yz * (yy + zz) + xx * xy};
}

// Affine, with (0, 0) for the point at infinity.
auto multiple(const Secret<Scalar>& k, const Residue& x, const Residue& y) {
  constexpr int entries = (1 << (width - 1)) + 1;
  const std::array table{Array(entries), Array(entries), Array(entries)};
  Point entry{0, 1, 0};
  repeat(entries, [&](const Index& i) {
    table[0].store(i, entry.x);
    table[1].store(i, entry.y);
    table[2].store(i, entry.z);
    entry = add(entry, {x, y, 1});
  });

  Point result{0, 1, 0};
  const Index last = k.length() / width;
  repeat(last + 1, [&](const Index& round) {
    repeat(width, [&] { result = add(result, result); });
    const auto [magnitude, negative] = k.signed_window((last - round) * width, width);
    const Residue up = table[1].lookup(magnitude);
    result = add(result, {table[0].lookup(magnitude), select(negative, -up, up),
                          table[2].lookup(magnitude)});
  });
  const Residue scale = try_inv(result.z).value;
  return std::pair(result.x * scale, result.y * scale);
}

BACKEND_TEST_CASE("a secret multiple of a point", "[sketch]") {
  const AffineCurve curve{Modulus("secp256k1").value(), 0, 0};
  const AffinePoint g{
      Integer("0x79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"),
      Integer("0x483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8")};
  const Integer order = two_to(256) - Integer("0x14551231950b75fc4402da1732fc9bebf");
  const Numbers k{0, 1, 16, order, order - 1, two_to(256) - 1, random.number(256)};
  const std::vector<Limb> secrets = to_limbs(k, 4);
  const Results results =
      engine.run(Formula(&multiple), {LimbArray{secrets, 4}, g.x, g.y}, curve.p);
  for (std::size_t i = 0; i < k.size(); ++i) {
    CAPTURE(k[i]);
    const AffinePoint expected = curve.times(k[i], g);
    CHECK(expected.infinite == (k[i] % order == 0));
    CHECK(results[i] == expected.x);
    CHECK(results.output(1)[i] == expected.y);
  }
}

}  // namespace
}  // namespace modlane::test
