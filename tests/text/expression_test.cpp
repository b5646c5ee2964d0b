#include "modlane/text.hpp"
#include "tests/text/message.hpp"

namespace modlane::test {
namespace {

void check_bad(const std::string& text, std::string_view cause) {
  CAPTURE(printable(text));
  check_refused([&] { return parse_expression(text); }, cause);
}

}  // namespace

TEST_CASE("Expressions have the usual precedence", "[text]") {
  CHECK(parse_expression(" 2^255 - 19\n") == (Integer(1) << 255) - 19);
  CHECK(parse_expression("1+2*3^2") == 19);
  CHECK(parse_expression("10-3-2") == 5);
  CHECK(parse_expression("36/6/3*5") == 10);
  CHECK(parse_expression("2^3^2") == 512);
  CHECK(parse_expression("(2^3)^2") == 64);
  CHECK(parse_expression("-2^2") == -4);
  CHECK(parse_expression("(-2)^3") == -8);
  CHECK(parse_expression("2*-3+ +1") == -5);
  CHECK(parse_expression("2^--3*5") == 40);
  CHECK(parse_expression("0x1e+010") == 40);
}

TEST_CASE("Powers of 0, 1 and -1 take any exponent", "[text]") {
  CHECK(parse_expression("0^0") == 1);
  CHECK(parse_expression("0^10^100") == 0);
  CHECK(parse_expression("1^-10^100") == 1);
  CHECK(parse_expression("(-1)^10^100") == 1);
  CHECK(parse_expression("(-1)^-3") == -1);
}

TEST_CASE("Integer division must be exact", "[text]") {
  CHECK(parse_expression("(2^11-1)/-23") == -89);
  check_bad("7/2*2", "inexact");
  check_bad("2^-1", "inexact");
  check_bad("0/0", "by zero");
  check_bad("0^-1", "by zero");
}

TEST_CASE("An expression may reach the operand limit but not pass it", "[text]") {
  CHECK(parse_expression("2^65536-1") == (Integer(1) << max_operand_bits) - 1);
  CHECK(parse_expression("3^41348") > Integer(1) << 65534);
  for (const char* text : {"2^65536", "-2^65536", "3^41349", "9^9^9^9", "2^2^64", "2^(2^64+1)",
                           "2^40000*2^40000", "2^65535+2^65535"}) {
    check_bad(text, "65,536 bits");
  }
}

TEST_CASE("Long and deep expressions are computed up to the limits", "[text]") {
  CHECK(parse_expression("1" + repeated("+1", 10000)) == 10001);
  CHECK(parse_expression("2" + repeated("^1", 10000)) == 2);
  CHECK(parse_expression(repeated("-", 9999) + "1") == -1);
  CHECK(parse_expression(repeated("(", 200) + "1" + repeated("+1)", 200)) == 201);
  check_bad("1" + repeated("+1", 10001), "10,000 operations");
  check_bad("1" + repeated("^1", 1000000), "10,000 operations");
  check_bad(repeated("-", 1000000) + "1", "10,000 operations");
  check_bad(repeated("(", 201) + "1" + repeated(")", 201), "200 deep");
}

TEST_CASE("A syntax error names its cause and place", "[text]") {
  check_bad(" ", "empty");
  check_bad("1+", "at the end");
  check_bad("(1", "missing ')'");
  check_bad("1)", "without '('");
  check_bad("()", "position 2");
  check_bad("1 234", "expected an operator");
  check_bad("2(3)", "expected an operator");
  check_bad("2**3", "write ^");
  check_bad("1,234", "digit grouping");
  check_bad("1.23E+45", "scientific notation");
  check_bad("ff", "hex without 0x");
  check_bad("p257", "unknown name 'p257'");
  check_bad("2^255\u221219", "Unicode minus");
}

}  // namespace modlane::test
