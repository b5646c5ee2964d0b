// Byte strings for the tests, and results as text.
#pragma once

#include <string>
#include <vector>

#include "modlane/curves.hpp"
#include "tests/support/affine_curve.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {

using String = std::vector<std::uint8_t>;
using Strings = std::vector<String>;
using Texts = std::vector<std::string>;

inline String from_hex(std::string_view digits) {
  String bytes((digits.size() + 1) / 2);
  if (!read_hex(digits, bytes)) throw Error("not hex");
  return bytes;
}

inline std::string hex(Bytes bytes) {
  std::string text;
  append_hex(bytes, text);
  return text;
}

inline String big_endian(const Integer& number, std::size_t size) {
  const std::string digits = number.get_str(16);
  return from_hex(std::string(2 * size - digits.size(), '0') + digits);
}

inline String sec1(const Curve& curve, const Integer& x, const Integer& y,
                   PointForm form = PointForm::uncompressed) {
  const auto wide = [&](const Integer& each) { return hex(big_endian(each, curve.field_bytes())); };
  if (form == PointForm::uncompressed) return from_hex("04" + wide(x) + wide(y));
  if (form == PointForm::x) return from_hex(wide(x));
  return from_hex((y % 2 == 0 ? "02" : "03") + wide(x));
}

inline std::string cause(CurveStatus status) { return std::string(describe(status)); }

// Each item in hex, or the cause of its failure.
inline Texts spell(const CurveResults& results) {
  Texts texts;
  for (std::size_t i = 0; i < results.size(); ++i) {
    texts.push_back(results.status(i) == CurveStatus::ok ? hex(results[i])
                                                         : cause(results.status(i)));
  }
  return texts;
}

inline std::string first_difference(const CurveResults& results, const Texts& expected) {
  const Texts found = spell(results);
  if (found.size() != expected.size()) return std::to_string(found.size()) + " items";
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == expected[i]) continue;
    return "item " + std::to_string(i) + " is '" + found[i] + "', not '" + expected[i] + "'";
  }
  return {};
}

// One assertion for the batch.
#define CHECK_STRINGS(...) CHECK_NO_COMPLAINT(modlane::test::first_difference(__VA_ARGS__))

// Models, checked builds and the PTX interpreter get a sample of the longer tests.
inline bool is_slow(const kernels::Backend& backend) {
  return emulated() || backend.simulated() || backend.layout({.modulus_bits = 1}).checked;
}

}  // namespace modlane::test
