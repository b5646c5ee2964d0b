// GMP-ECM's syntax. It shares no rule of precedence with syntax.cpp: every operator groups to the
// left, and a minus sign binds tightest.
#include <algorithm>
#include <array>
#include <span>

#include "host/text/arithmetic.hpp"
#include "host/text/digits.hpp"
#include "host/text/ecm_functions.hpp"
#include "host/text/refusal.hpp"
#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace host::text {
namespace {

using Operands = std::span<const Integer>;

struct Function {
  std::string_view name;
  std::size_t operands;
  Integer (*value)(Operands);
};

constexpr std::array<Function, 6> functions{{
    {"Phi", 2, [](Operands a) { return cyclotomic(a[0], a[1]); }},
    {"PhiL", 2, [](Operands a) { return aurifeuillian(a[0], a[1], -1); }},
    {"PhiM", 2, [](Operands a) { return aurifeuillian(a[0], a[1], 1); }},
    {"U", 3, [](Operands a) { return lucas_u(a[0], a[1], a[2]); }},
    {"primU", 3, [](Operands a) { return primitive_u(a[0], a[1], a[2]); }},
    {"gcd", 2, [](Operands a) { return Integer(gcd(a[0], a[1])); }},
}};

/// Evaluates as it goes. Only brackets recurse, to a bounded depth.
class EcmParser {
 public:
  explicit EcmParser(std::string_view text) : rest_(text) {}

  Integer parse() && {
    if (rest_.empty()) throw Error("the expression is empty");
    Integer value = sum();
    if (!rest_.empty()) expected("an operator");
    if (bit_length(value) > max_operand_bits) throw Error(std::string(too_large));
    return value;
  }

 private:
  [[noreturn]] void expected(const std::string& what) const {
    throw Error("expected " + what +
                (rest_.empty() ? " at the end" : ", found " + name_character(rest_)));
  }

  /// Takes the next character if it is one of these, and gives 0 if not.
  char take(std::string_view choices) {
    if (rest_.empty() || choices.find(rest_.front()) == std::string_view::npos) return 0;
    if (++marks_ > max_text_operations) throw Error("more than 10,000 operations");
    const char taken = rest_.front();
    rest_.remove_prefix(1);
    return taken;
  }

  [[nodiscard]] bool next_is(bool (*kind)(char)) const {
    return !rest_.empty() && kind(rest_.front());
  }

  std::string_view word() {
    const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, [](char c) {
                                  return !is_letter(c) && !is_digit(c);
                                }));
    rest_.remove_prefix(text.size());
    return text;
  }

  Integer sum() {
    Integer value = product();
    while (const char op = take("+-")) {
      value = checked(op == '+' ? Op::add : Op::subtract, value, product());
    }
    return value;
  }

  Integer product() {
    Integer value = power();
    while (const char op = take("*./%")) {
      const Integer other = power();
      if (op == '%' && other == 0) throw Error(std::string(by_zero));
      value = op == '%' ? Integer(value % other)
                        : checked(op == '/' ? Op::divide : Op::multiply, value, other);
    }
    return value;
  }

  Integer power() {
    Integer value = operand();
    for (bool first = true;; first = false) {
      const char op = take("^!#");
      if (op == 0) return value;
      if (op == '^') {
        const Integer exponent = operand();
        if (exponent < 0) throw Error("negative exponent");
        value = checked(Op::power, value, exponent);
        continue;
      }
      // GMP-ECM would drop the operator before it: 2^3! and 3!! are both 6 there.
      if (!first && !next_is(is_digit)) {
        throw Error(std::string("put brackets round the operand of ") + op);
      }
      const Integer other = next_is(is_digit) ? literal() : 1;
      value = op == '!' ? factorial(value, other) : primorial(value, other);
    }
  }

  Integer operand() {
    const bool negative = take("-") != 0;
    if (next_is(is_letter)) {
      Integer value = call();
      // GMP-ECM would drop the sign.
      if (negative) throw Error("put brackets round a function after a minus sign");
      return value;
    }
    const Integer value = take("([{") != 0 ? inside_brackets(1).front() : literal();
    return negative ? -value : value;
  }

  Integer literal() {
    if (!next_is(is_digit)) expected("a number");
    Integer value;
    if (const std::string cause = read_integer(word(), value); !cause.empty()) throw Error(cause);
    return value;
  }

  Integer call() {
    const std::string_view name = word();
    const auto* const function = std::ranges::find_if(functions, [&](const Function& each) {
      return std::ranges::equal(each.name, name, {}, lower, lower);
    });
    if (function == functions.end()) throw Error(why_not_name(name));
    if (take("(") == 0) expected("'('");
    const std::vector<Integer> operands = inside_brackets(function->operands);
    try {
      return function->value(operands);
    } catch (const Error& error) {
      throw Error(std::string(function->name) + ": " + error.what());
    }
  }

  /// Any bracket closes any other, and so does the end of the text.
  std::vector<Integer> inside_brackets(std::size_t count) {
    if (++depth_ > max_text_depth) throw Error("nested more than 200 deep");
    std::vector<Integer> values{sum()};
    while (values.size() < count) {
      if (take(",") == 0) expected("','");
      values.push_back(sum());
    }
    if (take(")]}") == 0 && !rest_.empty()) expected("an operator or ')'");
    --depth_;
    return values;
  }

  std::string_view rest_;
  std::size_t marks_ = 0;
  std::size_t depth_ = 0;
};

bool is_ignored(char c) { return c == ' ' || c == '"' || (c >= '\t' && c <= '\r'); }

}  // namespace
}  // namespace host::text

std::vector<std::string> split_ecm_line(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  std::vector<std::string> expressions(1);
  for (const char c : line.substr(0, line.find("//"))) {
    std::string& last = expressions.back();
    if (c == '#' && last.empty()) break;
    if (c == ';') {
      if (!last.empty()) expressions.emplace_back();
    } else if (!host::text::is_ignored(c)) {
      last += c;
    }
  }
  if (expressions.back().empty()) expressions.pop_back();
  return expressions;
}

Integer parse_ecm_expression(std::string_view text) {
  std::string bare(text);
  std::erase_if(bare, host::text::is_ignored);
  return host::text::EcmParser(bare).parse();
}

}  // namespace modlane
