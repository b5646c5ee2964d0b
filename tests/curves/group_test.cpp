// Points on named curves, and what is built on Edwards's law. libsodium and libsecp256k1 confirm
// the known answers.
#include <numeric>

#include "modlane/points.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("Schnorr and Ed25519 signatures, and a hash to ristretto255", "[curves]") {
  const Strings messages{{}, {1}};
  const Texts verdicts{"", cause(CurveStatus::wrong_signature)};
  CHECK_STRINGS(
      verify_ed25519(engine,
                     from_hex("3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29"),
                     messages,
                     from_hex("8f895b3cafe2c9506039d0e2a66382568004674fe8d237785092e40d6aaf483e"
                              "4fc60168705f31f101596138ce21aa357c0d32a064f423dc3ee4aa3abf53f803")),
      verdicts);
  if (is_slow(backend)) return;
  const String key = big_endian(Curve("secp256k1").parameters().x, 32);
  CHECK_STRINGS(
      verify_bip340(engine, key, messages,
                    from_hex("c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5"
                             "00a9841e0c9357e8e602df3cafc6cabd7bf77bc85793d52c6e2c1f7a36142f3d")),
      verdicts);
  CHECK_STRINGS(hash_to_curve(engine, "ristretto255", from_hex("746167"), messages[0]),
                {"50c86edf28138af1cd42b1f6162a49f5d2017ba4f9cd2c42c14a2e4f6476982e"});
}

BACKEND_TEST_CASE("the laws of a group hold on each kind of curve", "[curves][slow]") {
  for (const char* name : {"ristretto255", "ed25519", "secp256k1", "p256"}) {
    CAPTURE(name);
    const Curve curve(name);
    const Integer& n = curve.order();
    const Numbers a{0, 1, n - 1, 5, random.residue(n), -random.residue(n * n)};
    const Numbers b{3, 1, 1, n, random.residue(n), random.residue(n)};
    Numbers logs;
    for (std::size_t i = 0; i < a.size(); ++i) logs.emplace_back(a[i] * b[i] + a[i]);
    const Points g = Points::generator(engine, curve);
    const Points p(engine, curve, (a * g).encode(PointForm::compressed));
    REQUIRE(p.ok());
    const Points sums = b * p + p;
    CHECK_STRINGS(sums.encode(), spell((logs * g).encode()));
    if (emulated() || backend.simulated()) return;
    CHECK(sums.is_identity() == std::vector{true, false, false, false, false, false});
    CHECK((p - p).is_identity() == std::vector(a.size(), true));
    const Integer total = std::accumulate(logs.begin(), logs.end(), Integer(0));
    CHECK_STRINGS((-sums).sum().encode(), spell((-total * g).encode()));
    const Points hashed = Points::hash_to_curve(engine, name, String{1}, Strings{{}, {2}});
    CHECK_STRINGS(decode_points(engine, curve, hashed.encode()), spell(hashed.encode()));
  }
}

BACKEND_TEST_CASE("a table for each digit gives the keys of a comb or a ladder", "[curves][slow]") {
  if (emulated() || backend.simulated()) return;  // They keep the comb.
  const Engine usual({.threads = 1});
  for (const std::string name : {"x25519", "ristretto255", "p256", "secp160k1"}) {
    if (is_slow(backend) && name != "x25519" && name != "p256") continue;
    CAPTURE(name);
    const Curve curve(name);
    const CurveResults keys = random_scalars(curve, 520);
    Texts expected = spell(multiply_base(usual, curve, ByteStrings(keys).slice(0, 260)));
    for (std::string& each :
         spell(multiply_base(usual, curve, ByteStrings(keys).slice(260, 260)))) {
      expected.push_back(each);
    }
    CHECK_STRINGS(multiply_base(engine, curve, keys), expected);
    if (curve.montgomery()) {
      CHECK_STRINGS(multiply(usual, curve, keys, from_hex("09" + std::string(62, '0'))), expected);
      continue;
    }
    // The last addition meets its exceptional cases near 0.
    Numbers small;
    for (int k = -260; k < 260; ++k) small.emplace_back(k);
    const Points g = Points::generator(engine, curve);
    CHECK_STRINGS((small * g).encode(),
                  spell((small * (1 * Points::generator(usual, curve))).encode()));
  }
}

TEST_CASE("long batches of signatures take a table for each digit too", "[curves][slow]") {
  const Engine engine({.threads = 1, .reduction = Reduction::pseudo_mersenne});
  const Curve curve("secp256k1");
  const CurveResults keys = random_scalars(curve, 2050);
  const CurveResults signatures = sign(engine, curve, keys, keys, {SignatureForm::recoverable});
  CHECK_STRINGS(recover(engine, curve, keys, signatures),
                spell(multiply_base(engine, curve, keys)));
}

TEST_CASE("a bad point fails alone, and stays failed", "[curves]") {
  using enum CurveStatus;
  const Engine engine({.threads = 1});
  const Curve curve("ed25519");
  const std::string zeros(62, '0');
  const std::string base = "58" + std::string(62, '6');
  Strings strings;
  // The identity, a point of order 4, no point, the identity with an odd x, and y = p + 1.
  for (const std::string& each :
       {base, "01" + zeros, "00" + zeros, "02" + zeros, "01" + zeros.substr(2) + "80",
        "ee" + std::string(60, 'f') + "7f", zeros}) {
    strings.push_back(from_hex(each));
  }
  Texts expected{base,
                 "01" + zeros,
                 cause(not_in_subgroup),
                 cause(not_on_curve),
                 cause(not_on_curve),
                 cause(coordinate_out_of_range),
                 cause(bad_point_encoding)};
  const Points points(engine, curve, strings);
  const Points g = Points::generator(engine, curve);
  CHECK_FALSE(points.ok());
  CHECK_STRINGS((g + points - g).encode(), expected);
  CHECK_STRINGS(points.sum().encode(), {cause(not_in_subgroup)});
  CHECK_STRINGS(points.gather(std::vector<std::size_t>{3, 0}).encode(), {expected[3], base});
  CHECK((points - points).is_identity() ==
        std::vector{true, true, false, false, false, false, false});
  expected[1] = cause(point_at_infinity);
  CHECK_STRINGS(decode_points(engine, curve, strings), expected);
  CHECK_STRINGS(verify_ed25519(engine, strings[2], String(), String(64)), {cause(small_order)});
  CHECK_STRINGS(Points::from_uniform_bytes(engine, String(63)).encode(),
                {cause(bad_uniform_length)});
}

TEST_CASE("no points, and misuse of points", "[curves]") {
  const Engine engine({.threads = 1});
  const Curve curve("p192");
  const Points none(engine, curve, Strings());
  const Points g = Points::generator(engine, curve);
  CHECK((3 * none + g).encode().size() == 0);
  CHECK((Numbers() * g).size() == 0);
  CHECK_STRINGS(none.sum().encode(), {"00"});
  CHECK_STRINGS(none.sum().encode(PointForm::x), {cause(CurveStatus::point_at_infinity)});
  const Points two = Numbers{1, 2} * g;
  CHECK_REFUSED("different lengths", two + none);
  CHECK_REFUSED("different lengths", two * Numbers(3));
  CHECK_REFUSED("different curves", g + Points::generator(engine, Curve("prime192v2")));
  CHECK_REFUSED("no item 2", two.gather(std::vector<std::size_t>{2}));
  CHECK_REFUSED("has failed", two * engine.inv(Numbers{0, 1}, 7));
  CHECK_REFUSED("cannot be added", Points(engine, Curve("x25519"), Strings()));
  CHECK_REFUSED("no suite", hash_to_curve(engine, "p192", String{1}, String()));
  CHECK_REFUSED("must not be empty", hash_to_curve(engine, "p256", String(), String()));
}

}  // namespace
}  // namespace modlane::test
