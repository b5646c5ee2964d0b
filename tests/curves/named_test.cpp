// The named curves: against OpenSSL, on hard inputs, and through each form of the API.
#include "modlane/secrets.hpp"
#include "tests/curves/openssl_peer.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

String random_string(Random& random, std::size_t size) {
  return big_endian(random.residue(two_to(8 * size)), size);
}

// The Weierstrass and Montgomery curves that are not merely OpenSSL's.
Texts usual_curves() {
  Texts names = Curve::names();
  names.erase(std::ranges::find(names, "ed25519"), names.end());
  return names;
}

void check_against_openssl(const Engine& engine, const Curve& curve, std::size_t count,
                           Random& random) {
  const OpensslKey own(curve);
  std::vector<OpensslKey> others;
  Strings scalars;
  Strings points;
  Texts public_keys;
  Texts secrets;
  std::string shown = curve.name() + " with the keys " + hex(own.scalar());
  while (others.size() < count) {
    const OpensslKey& other = others.emplace_back(curve);
    scalars.push_back(other.scalar());
    points.push_back(other.point());
    public_keys.push_back(hex(other.point()));
    secrets.push_back(hex(own.agree(other)));
    shown += " " + hex(other.scalar());
  }
  INFO(shown);
  CHECK_STRINGS(multiply_base(engine, curve, scalars), public_keys);
  CHECK_STRINGS(multiply(engine, curve, scalars, own.point()), secrets);
  const CurveResults compressed = decode_points(engine, curve, points, PointForm::compressed);
  CHECK_STRINGS(multiply(engine, curve, own.scalar(), compressed), secrets);
  if (curve.montgomery()) return;

  Strings digests;
  Strings theirs;
  for (const OpensslKey& other : others) {
    digests.push_back(random_string(random, random.pick<std::size_t>({20, 28, 32, 48, 64})));
    theirs.push_back(other.sign(digests.back()));
  }
  const CurveResults ours = sign(engine, curve, scalars, digests);
  for (std::size_t i = 0; i < count; ++i) CHECK(others[i].verify(digests[i], ours[i]));
  Texts verdicts(count);
  digests[0][1] ^= 1;
  verdicts[0] = cause(CurveStatus::wrong_signature);
  CHECK_STRINGS(verify(engine, curve, points, digests, theirs), verdicts);
}

BACKEND_TEST_CASE("keys, secrets and signatures agree with OpenSSL's", "[curves][slow]") {
  for (const std::string& name : usual_curves()) {
    check_against_openssl(engine, Curve(name), is_slow(backend) ? 2 : 35, random);
  }
}

TEST_CASE("so do those of OpenSSL's other prime curves", "[curves][slow]") {
  Random random(1);
  const Texts names = Curve::names();
  const Texts others(std::ranges::find(names, "ristretto255") + 1, names.end());
  REQUIRE(std::ranges::count(others, "brainpoolP224r1") == 1);
  for (const std::string& name : others) {
    // OpenSSL has no ECDH or ECDSA for a key of the type SM2.
    if (name != "SM2") check_against_openssl(Engine({.threads = 1}), Curve(name), 2, random);
  }
}

BACKEND_TEST_CASE("a point of each kind of curve", "[curves]") {
  for (const char* name : {"x25519", "p256", "secp256k1"}) {
    check_against_openssl(engine, Curve(name), 2, random);
  }
}

TEST_CASE("a forced reduction is the field's", "[curves]") {
  Random random(1);
  for (const Options& options :
       {Options{.reduction = Reduction::solinas}, Options{.reduction = Reduction::barrett},
        Options{.reduction = Reduction::incomplete}, Options{.complete_reduction = true}}) {
    check_against_openssl(Engine(options), Curve("p192"), 2, random);
  }
}

TEST_CASE("scalars at both ends, and at the endomorphism's", "[curves][slow]") {
  const Engine engine({.threads = 1});
  Random random(1);
  for (const std::string& name : usual_curves()) {
    CAPTURE(name);
    const Curve curve(name);
    if (curve.montgomery()) continue;
    const auto& [p, a, b, x, y, n, cofactor] = curve.parameters();
    const AffineCurve law{p, 0, a};
    Strings scalars;
    Texts expected;
    // A run of scalars and their negatives.
    const auto add = [&](const Integer& first, int count) {
      AffinePoint point = law.times(first, {x, y});
      for (int i = 0; i < count; ++i, point = law.add(point, {x, y})) {
        scalars.push_back(big_endian(first + i, curve.scalar_bytes()));
        scalars.push_back(big_endian(n - first - i, curve.scalar_bytes()));
        expected.push_back(hex(sec1(curve, point.x, point.y)));
        expected.push_back(hex(sec1(curve, point.x, p - point.y)));
      }
    };
    add(1, 70);
    add(n / 2 - 2, 2);
    for (int i = 0; i < 5; ++i) add(1 + random.residue(n - 1), 1);
    if (name == "secp256k1") {
      const Integer lambda = power(3, (n - 1) / 3, n).value;
      REQUIRE(lambda != 1);
      for (int i = 1; i < 64; ++i) add(mod(lambda * i, n) - 33, 67);
    }
    CHECK_STRINGS(multiply_base(engine, curve, scalars), expected);
    CHECK_STRINGS(multiply(engine, curve, scalars, sec1(curve, x, y), PointForm::uncompressed),
                  expected);
  }
}

TEST_CASE("a bad point or scalar fails alone", "[curves]") {
  using enum CurveStatus;
  const Engine engine({.threads = 1});
  const Curve curve("secp256k1");
  const auto& [p, a, b, x, y, n, cofactor] = curve.parameters();
  const String good = sec1(curve, x, y);
  const std::string own_x = hex(sec1(curve, x, y, PointForm::x));
  String hybrid = good;
  hybrid.at(0) = 6;
  const Integer y_at_1("0x4218f20ae6c646b363db68605822fb14264ca8d2587fdd6fbc750d587e76a7ee");
  const Strings points{sec1(curve, 5, 0),
                       sec1(curve, 5, 0, PointForm::compressed),
                       sec1(curve, p + 1, y_at_1),
                       good,
                       sec1(curve, 1, p),
                       sec1(curve, 0, 0),
                       String{0},
                       String{},
                       hybrid,
                       from_hex(own_x)};
  CHECK_STRINGS(multiply(engine, curve, String{1}, points),
                {cause(not_on_curve), cause(not_on_curve), cause(coordinate_out_of_range), own_x,
                 cause(coordinate_out_of_range), cause(not_on_curve), cause(point_at_infinity),
                 cause(bad_point_encoding), cause(bad_point_encoding), cause(bad_point_encoding)});

  const Strings scalars{
      {}, {0}, big_endian(n, 32), big_endian(two_to(256) + 1, 33), big_endian(n - 1, 40)};
  Texts expected(4, cause(scalar_out_of_range));
  expected.push_back(own_x);
  CHECK_STRINGS(multiply(engine, curve, scalars, good), expected);
  CHECK_STRINGS(multiply(engine, curve, scalars, hybrid), Texts(5, cause(bad_point_encoding)));
  CHECK_STRINGS(multiply(engine, curve, String{0}, Strings{good, good}),
                {expected[0], expected[0]});
}

TEST_CASE("X25519 and X448 refuse low order, and reduce u", "[curves]") {
  const Engine engine({.threads = 1});
  for (const std::string name : {"x25519", "x448"}) {
    const Curve curve(name);
    const Integer p = Modulus(name).value();
    const Integer base = name == "x448" ? 5 : 9;
    Numbers u{0, 1, p - 1, p, p + 1};
    if (name == "x25519") {
      u.emplace_back(
          "0xb8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0");  // Order 8.
    }
    Texts expected(u.size(), cause(CurveStatus::low_order));
    u.insert(u.end(), {base, base + p, name == "x448" ? base : base + two_to(255)});
    Strings points;
    for (const Integer& each : u) {
      std::ranges::reverse(points.emplace_back(big_endian(each, curve.field_bytes())));
    }
    const OpensslKey key(curve);
    expected.resize(u.size(), hex(key.point()));
    points.emplace_back(curve.field_bytes() + 1);
    expected.push_back(cause(CurveStatus::bad_point_encoding));
    CHECK_STRINGS(multiply(engine, curve, key.scalar(), points), expected);
    CHECK_STRINGS(multiply_base(engine, curve, String{1}), {cause(CurveStatus::bad_scalar_length)});
    CHECK_REFUSED("no ECDSA", sign(engine, curve, key.scalar(), String(32)));
  }
}

TEST_CASE("nonces are those of RFC 6979", "[curves]") {
  struct Case {
    const char* curve;
    std::size_t digest_size;
    Texts endings;  // Of s, as the Python package ecdsa 0.19.2 computes it.
  };
  const std::vector<Case> cases{
      {"p192", 64, {"b82360e3d133", "a23fd490792c", "6fd1b5eb47ab", "e205ed2c5547"}},
      {"p224", 20, {"0ee3f4c2342c", "b784a88a7c2c", "3a937c130704", "a18af45bdb2c"}},
      {"p256", 32, {"ea092e1896e8", "6d5934e16caa", "c6eabd38c01d", "736683093d7c"}},
      {"p384", 28, {"01e15e92655a", "c1e62cdf7374", "25f46c796bd0", "a11e632add22"}},
      {"p521", 48, {"c3dec084a037", "e2fa918a1b2d", "a16a23453f23", "0e9d280e44b0"}},
      {"secp256k1", 32, {"acd28abb424d", "1bb2600f522b", "7ee1f3dbcf29", "bf7cae7690b9"}},
      {"brainpoolP256r1", 32, {"fee8cc3fb8f9", "70ab917be63c", "65455fe27222", "38e09f564171"}}};
  const Engine engine({.threads = 1});
  const String key = from_hex("1234567");
  for (const auto& [name, size, endings] : cases) {
    const Curve curve(name);
    const Strings digests{String(size, 0), String(size, 0x55), String(size, 0xaa),
                          String(size, 0xff)};
    const CurveResults raw = sign(engine, curve, key, digests, {SignatureForm::raw});
    const CurveResults low = sign(engine, curve, key, digests, {SignatureForm::raw, true});
    for (std::size_t i = 0; i < digests.size(); ++i) {
      CHECK(hex(raw[i].last(6)) == endings[i]);
      const Integer s(hex(raw[i].last(curve.scalar_bytes())), 16);
      CHECK(Integer(hex(low[i].last(curve.scalar_bytes())), 16) ==
            std::min<Integer>(s, curve.parameters().order - s));
    }
    CHECK_STRINGS(
        sign(engine, curve, key, Strings{String(size + 1), digests[1]}, {SignatureForm::raw}),
        {cause(CurveStatus::bad_digest_length), hex(raw[1])});
  }
}

TEST_CASE("only the one encoding of a signature is valid", "[curves]") {
  const Engine engine({.threads = 1});
  for (const char* name : {"p192", "p521"}) {
    const Curve curve(name);
    const OpensslKey key(curve);
    const String digest(32, 7);
    const String good = key.sign(digest);
    INFO(hex(key.scalar()) << " " << hex(good));
    Strings signatures{good, good};
    signatures[1].push_back(0);
    for (std::size_t size = 0; size < good.size(); ++size) {
      signatures.emplace_back(good.begin(), good.begin() + size);
    }
    for (unsigned bit = 0; bit < 8 * 6; ++bit)
      signatures.emplace_back(good)[bit / 8] ^= 1 << bit % 8;
    const Texts verdicts = spell(verify(engine, curve, key.point(), digest, signatures));
    CHECK(verdicts[0].empty());
    CHECK(std::ranges::count(verdicts, "") == 1);
  }
  // r = s = 1, and then with a spare zero, a long length, no length, a sign and no digits.
  Strings signatures;
  for (const char* each : {"3006020101020101", "300702020001020101", "308106020101020101",
                           "30800201010201010000", "3006020181020101", "30050200020101"}) {
    signatures.push_back(from_hex(each));
  }
  Texts expected(signatures.size(), cause(CurveStatus::bad_signature_encoding));
  expected[0] = cause(CurveStatus::wrong_signature);
  const Curve curve("p192");
  CHECK_STRINGS(verify(engine, curve, OpensslKey(curve).point(), String{1}, signatures), expected);
}

TEST_CASE("a signature's form and its high s are told apart from a wrong one", "[curves]") {
  using enum CurveStatus;
  const Engine engine({.threads = 1});
  const Curve curve("p192");
  const String key = from_hex("1234567");
  const String digest(32, 3);
  const CurveResults point = multiply_base(engine, curve, key);
  const auto made = [&](SignatureForm form) {
    return from_hex(spell(sign(engine, curve, key, digest, {form, true}))[0]);
  };
  Strings all{made(SignatureForm::der), made(SignatureForm::raw), made(SignatureForm::recoverable)};
  const Integer s(hex(Bytes(all[1]).last(24)), 16);
  all.push_back(from_hex(hex(Bytes(all[1]).first(24)) + hex(big_endian(curve.order() - s, 24))));
  all.push_back(from_hex(hex(all[1]) + "04"));
  all.push_back(from_hex(hex(all[1]) + hex(String(1, 27 + all[2].back()))));
  const auto verdicts = [&](VerifyOptions options) {
    return verify(engine, curve, point[0], digest, all, options);
  };
  Texts expected(all.size(), cause(signature_is_raw));
  expected[0] = "";
  CHECK_STRINGS(verdicts({}), expected);
  expected = {cause(signature_is_der), "", "", "", cause(bad_recovery_id), ""};
  CHECK_STRINGS(verdicts({SignatureForm::raw}), expected);
  expected[3] = cause(high_s);
  CHECK_STRINGS(verdicts({SignatureForm::raw, true}), expected);
  const std::string no_id = cause(bad_recovery_id);
  CHECK_STRINGS(recover(engine, curve, digest, all),
                {cause(signature_is_der), no_id, hex(point[0]), no_id, no_id, hex(point[0])});
  CHECK_REFUSED("too short", recover(engine, Curve("secp112r2"), digest, all));
}

TEST_CASE("threads and pieces keep the order, and a failure its place", "[curves][slow]") {
  const Engine engine({.threads = 3});
  for (const char* name : {"x25519", "p192"}) {
    const Curve curve(name);
    const OpensslKey own(curve);
    const CurveResults scalars = random_scalars(curve, 13001);
    const CurveResults made = multiply_base(engine, curve, scalars);
    Texts expected = spell(multiply(Engine({.threads = 1}), curve, scalars, own.point()));
    String packed;
    for (std::size_t i = 0; i < made.size(); ++i) {
      packed.insert(packed.end(), made[i].begin(), made[i].end());
      if (i % 999 != 0) continue;
      std::fill(packed.end() - curve.field_bytes(), packed.end(), 0);
      expected[i] = cause(curve.montgomery() ? CurveStatus::low_order : CurveStatus::not_on_curve);
    }
    CHECK_STRINGS(multiply(engine, curve, own.scalar(), {packed, made[0].size()}), expected);
  }
}

TEST_CASE("misuse of curves is refused", "[curves]") {
  const Engine engine;
  const Curve curve("NIST-P-256");
  CHECK(curve.name() == "p256");
  CHECK(Curve("BRAINPOOLp384R1").name() == "brainpoolP384r1");
  CHECK_REFUSED("choose from p192", Curve("sect163k1"));
  CHECK_REFUSED("not a short Weierstrass", Curve("x448").parameters());
  CHECK_REFUSED("different lengths", multiply(engine, curve, Strings(2), Strings(3)));
  CHECK_REFUSED("multiple of their width", ByteStrings(String(5), 2));
  CHECK(multiply(engine, curve, String{1}, Strings()).size() == 0);
  const CurveResults failed = multiply_base(engine, curve, String{0});
  CHECK_REFUSED("item 0: the scalar is out of range", failed[0]);
  CHECK_REFUSED("no item 1", failed.status(1));
  CHECK_REFUSED("out of range", PrivateKey(curve, String{0}));
}

TEST_CASE("auto keeps keys on back ends that are checked for constant time", "[curves]") {
  for (const std::size_t items : {1, 1 << 30}) {
    const std::string name =
        Engine().plan(256, {.items = items, .secret = true}).engine.options().backend;
    CHECK_THAT(" portable neon avx2 avx512f avxifma avx512ifma ",
               MODLANE_CONTAINS(" " + name + " "));
  }
  for (const kernels::Backend* backend : selected_backends()) {
    const Engine engine = Engine(*backend, {}).plan(256, {.items = 1, .secret = true}).engine;
    CHECK(engine.options().backend == backend->name());
    CHECK(engine.with_reduction(Reduction::automatic).options().backend == backend->name());
  }
}

TEST_CASE("hex takes its digits and no other character", "[curves]") {
  for (int c = 0; c < 256; ++c) {
    const std::string digit(1, static_cast<char>(c));
    String byte(1);
    REQUIRE(read_hex("1" + digit, byte) == (std::isxdigit(c) != 0));
    if (std::isxdigit(c) != 0) CHECK(byte[0] == 16 + std::stoi(digit, nullptr, 16));
    byte[0] = c;
    CHECK(std::stoi(hex(byte), nullptr, 16) == c);
  }
}

}  // namespace
}  // namespace modlane::test
