#include <algorithm>
#include <cctype>
#include <vector>

#include "modlane/text.hpp"
#include "tests/text/message.hpp"

namespace modlane::test {
namespace {

/// In a buffer of exactly the promised size, so that sanitizers see an overrun.
std::string written(const Integer& value, std::size_t padding, bool hex) {
  const std::size_t size = mpz_size(value.get_mpz_t());
  std::vector<Limb> limbs(size + padding);
  std::copy_n(mpz_limbs_read(value.get_mpz_t()), size, limbs.begin());
  std::vector<char> text(max_text_size(limbs.size()));
  return {text.data(), (hex ? write_hex : write_decimal)(limbs, text.data())};
}

Integer read(const std::string& text) {
  const std::vector<char> exact(text.begin(), text.end());
  Integer value = -77;
  REQUIRE(read_integer({exact.data(), exact.size()}, value).empty());
  return value;
}

std::string refusal(std::string_view text) {
  Integer value;
  return read_integer(text, value);
}

void check_both_ways(const Integer& value) {
  const std::string decimal = value.get_str();
  const std::string hex = "0x" + value.get_str(16);
  REQUIRE(written(value, 0, false) == decimal);
  REQUIRE(written(value, 2, false) == decimal);
  REQUIRE(written(value, 0, true) == hex);
  REQUIRE(written(value, 2, true) == hex);
  REQUIRE(read(decimal) == value);
  REQUIRE(read("-" + hex) == -value);
  REQUIRE(read("+0X00" + value.get_str(-16)) == value);
}

}  // namespace

TEST_CASE("Numbers convert to and from text as in GMP", "[text]") {
  gmp_randclass random(gmp_randinit_mt);
  random.seed(1);
  for (unsigned bits = 0; bits <= max_operand_bits; bits += bits < 2304 ? 1 : 1664) {
    check_both_ways(random.get_z_bits(bits));
    check_both_ways((Integer(1) << bits) - 1);
  }
  for (Integer power = 1; power < Integer(1) << 2304; power *= 10) {
    check_both_ways(power);
    check_both_ways(power - 1);
    check_both_ways(power * random.get_z_bits(128));
  }
}

TEST_CASE("Leading zeros are not octal and do not count towards the limit", "[text]") {
  CHECK(read("010") == 10);
  CHECK(read("-000") == 0);
  CHECK(read(std::string(100000, '0') + "9") == 9);
}

TEST_CASE("A literal may have 65,536 bits and no more", "[text]") {
  const Integer limit = Integer(1) << max_operand_bits;
  check_both_ways(limit - 1);
  check_names(refusal(limit.get_str()), "65,536 bits");
  check_names(refusal("0x" + limit.get_str(16)), "65,536 bits");
  check_names(refusal(std::string(1000000, '9')), "65,536 bits");
}

TEST_CASE("Every byte that is not a digit is refused in every position", "[text]") {
  for (int byte = 0; byte < 256; ++byte) {
    for (const std::size_t size : {3, 8, 27, 5000}) {
      for (std::size_t at = 1; at < std::min<std::size_t>(size, 30); ++at) {
        std::string digits(size, '9');
        digits[at] = static_cast<char>(byte);
        CAPTURE(byte, size, at);
        REQUIRE(refusal(digits).empty() == (std::isdigit(byte) != 0));
        REQUIRE(refusal("0x" + digits).empty() == (std::isxdigit(byte) != 0));
      }
    }
  }
}

TEST_CASE("A refused literal names its cause", "[text]") {
  check_names(refusal("1.23E+45"), "digits were lost");
  check_names(refusal("1,23E+45"), "digits were lost");
  check_names(refusal("1e5"), "scientific notation, or hex");
  check_names(refusal("deadbeef"), "hex without 0x");
  check_names(refusal("1.0"), "fraction");
  for (const char* grouped : {"1,234", "1.234", "1 234", "1_234", "1'234", "1\u00a0234"}) {
    check_names(refusal(grouped), "digit grouping");
  }
  check_names(refusal("\u22125"), "Unicode minus");
  check_names(refusal("--5"), "'-'");
  check_names(refusal("-"), "no digits");
  check_names(refusal("0x"), "no digits");
}

TEST_CASE("Text for messages is one short line", "[text]") {
  CHECK(printable("a\n\x1b\xff") == "a\\x0a\\x1b\\xff");
  CHECK(printable("abcdef", 3) == "abc...");
}

}  // namespace modlane::test
