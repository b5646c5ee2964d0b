// Published vectors, from the folders ecdh-nist, p256-boringssl, rfc7748 and ristretto255 of
// MODLANE_VECTORS. The command's tests have those of signatures and hashes.
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "modlane/points.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

// Each key's values, case by case.
using Table = std::map<std::string, Texts>;

// By curve. Lines hold a key and a value, as "Key = value" or as in JSON; "[name]" and the key
// Curve name the curve. Empty if the vectors are absent.
std::map<std::string, Table> read_cases(const std::string& name) {
  const std::string folder = setting("MODLANE_VECTORS");
  if (folder.empty()) {
    skipped().insert("published vectors: MODLANE_VECTORS is not set");
    return {};
  }
  std::ifstream file(std::filesystem::path(folder) / name);
  if (!file) FAIL("cannot read " << name);
  std::map<std::string, Table> curves;
  for (std::string line, curve; std::getline(file, line);) {
    if (line.starts_with("[P")) line.insert(0, "Curve ");
    std::erase_if(line,
                  [](char c) { return std::string_view("=\":,[]").find(c) != std::string::npos; });
    std::string key;
    std::string value;
    if (line.starts_with('#') || !(std::istringstream(line) >> key >> value)) continue;
    if (key == "Curve") curve = value;
    curves[curve][key].push_back(value);
  }
  return curves;
}

// Slow back ends take the first cases only.
void thin_out(const kernels::Backend& backend, Table& cases) {
  if (!is_slow(backend)) return;
  for (auto& [key, values] : cases) values.resize(std::min<std::size_t>(values.size(), 3));
}

Strings strings(const Texts& texts) {
  Strings all;
  for (const std::string& text : texts) all.push_back(from_hex(text));
  return all;
}

Texts points(const Curve& curve, const Texts& x, const Texts& y,
             PointForm form = PointForm::uncompressed) {
  Texts all;
  for (std::size_t i = 0; i < x.size(); ++i) {
    all.push_back(hex(sec1(curve, Integer(x[i], 16), Integer(y[i], 16), form)));
  }
  return all;
}

BACKEND_TEST_CASE("NIST's ECDH vectors", "[curves][vectors]") {
  for (auto& [name, cases] : read_cases("ecdh-nist/KAS_ECC_CDH_PrimitiveTest.txt")) {
    CAPTURE(name);
    const Curve curve(name);
    REQUIRE(cases["ZIUT"].size() == 25);
    thin_out(backend, cases);
    const Strings keys = strings(cases["dIUT"]);
    CHECK_STRINGS(multiply_base(engine, curve, keys),
                  points(curve, cases["QIUTx"], cases["QIUTy"]));
    for (const PointForm form : {PointForm::compressed, PointForm::uncompressed}) {
      const Strings peers = strings(points(curve, cases["QCAVSx"], cases["QCAVSy"], form));
      CHECK_STRINGS(multiply(engine, curve, keys, peers), cases["ZIUT"]);
    }
  }
}

BACKEND_TEST_CASE("BoringSSL's multiples of the generator", "[curves][vectors]") {
  for (auto& [name, cases] : read_cases("p256-boringssl/ec_scalar_base_mult_tests.txt")) {
    CAPTURE(name);
    const Curve curve(name);
    REQUIRE(cases["N"].size() == 129);
    thin_out(backend, cases);
    const Strings scalars = strings(cases["N"]);
    Texts expected = points(curve, cases["X"], cases["Y"]);
    std::ranges::replace(expected, hex(sec1(curve, 0, 0)), cause(CurveStatus::scalar_out_of_range));
    const String generator = sec1(curve, curve.parameters().x, curve.parameters().y);
    CHECK_STRINGS(multiply_base(engine, curve, scalars), expected);
    CHECK_STRINGS(multiply(engine, curve, scalars, generator, PointForm::uncompressed), expected);
  }
}

BACKEND_TEST_CASE("ristretto255's elements from uniform bytes", "[curves][vectors]") {
  for (auto& [unnamed, cases] : read_cases("ristretto255/rfc9496.json")) {
    REQUIRE(cases["output"].size() == 11);
    thin_out(backend, cases);
    CHECK_STRINGS(Points::from_uniform_bytes(engine, strings(cases["input"])).encode(),
                  cases["output"]);
  }
}

BACKEND_TEST_CASE("the vectors of RFC 7748", "[curves][vectors]") {
  for (const std::string name : {"x25519", "x448"}) {
    CAPTURE(name);
    const Curve curve(name);
    for (auto& [unnamed, cases] : read_cases("rfc7748/" + name + "_kat.json")) {
      REQUIRE(cases["output"].size() == 6);
      thin_out(backend, cases);
      CHECK_STRINGS(multiply(engine, curve, strings(cases["scalar"]), strings(cases["input"])),
                    cases["output"]);
    }
    if (is_slow(backend)) continue;
    for (auto& [unnamed, cases] : read_cases("rfc7748/" + name + "_times.json")) {
      REQUIRE(cases["times"].at(1) == "1000");
      String k(curve.field_bytes());
      k.at(0) = name == "x448" ? 5 : 9;
      String u = k;
      for (int done = 1; done <= 1000; ++done) {
        const CurveResults next = multiply(engine, curve, k, u);
        u = std::exchange(k, {next[0].begin(), next[0].end()});
        if (done == 1) CHECK(hex(k) == cases["key"][0]);
      }
      CHECK(hex(k) == cases["key"][1]);
    }
  }
}

}  // namespace
}  // namespace modlane::test
