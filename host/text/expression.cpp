#include "host/text/expression.hpp"

#include <string>

#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace host::text {
namespace {

// In a formula only exponents are evaluated here, so the causes must make sense for both uses.
constexpr std::string_view too_large = "integer expression too large: more than 65,536 bits";
constexpr std::string_view inexact = "inexact division in an integer expression";
constexpr std::string_view by_zero = "division by zero in an integer expression";

/// The spare bit lets 2^65536-1 be written.
constexpr std::size_t max_step_bits = max_operand_bits + 1;

std::size_t bit_length(const Integer& value) { return mpz_sizeinbase(value.get_mpz_t(), 2); }

std::string_view raise(Integer& base, const Integer& exponent) {
  if (exponent == 0) {
    base = 1;
  } else if (base == 0) {
    if (exponent < 0) return by_zero;
  } else if (bit_length(base) == 1) {
    if (mpz_even_p(exponent.get_mpz_t())) base = 1;
  } else if (exponent < 0) {
    return inexact;
  } else if (exponent > (max_step_bits - 1) / (bit_length(base) - 1)) {
    return too_large;
  } else {
    // The test above is on a lower bound; this is under twice the limit.
    mpz_pow_ui(base.get_mpz_t(), base.get_mpz_t(), exponent.get_ui());
  }
  return {};
}

std::string_view combine(Op op, Integer& a, const Integer& b) {
  if (op == Op::power) return raise(a, b);
  if (op == Op::add) {
    a += b;
  } else if (op == Op::subtract) {
    a -= b;
  } else if (op == Op::multiply) {
    if (bit_length(a) + bit_length(b) - 1 > max_step_bits) return too_large;
    a *= b;
  } else {
    if (b == 0) return by_zero;
    if (mpz_divisible_p(a.get_mpz_t(), b.get_mpz_t()) == 0) return inexact;
    mpz_divexact(a.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  }
  return {};
}

}  // namespace

std::string_view IntegerEvaluator::evaluate(std::size_t root, std::size_t item, Integer& value) {
  const std::size_t size = syntax_->nodes[root].size;
  std::size_t depth = 0;
  for (const Node& node : std::span(syntax_->nodes).subspan(root + 1 - size, size)) {
    if (node.op == Op::constant || node.op == Op::variable) {
      if (depth == stack_.size()) stack_.emplace_back();
      stack_[depth++] =
          node.op == Op::constant ? syntax_->constants[node.index] : columns_[node.index][item];
    } else if (node.op == Op::negate) {
      stack_[depth - 1] = -stack_[depth - 1];
    } else {
      --depth;
      const std::string_view cause = combine(node.op, stack_[depth - 1], stack_[depth]);
      if (!cause.empty()) return cause;
    }
    if (bit_length(stack_[depth - 1]) > max_step_bits) return too_large;
  }
  if (bit_length(stack_[0]) > max_operand_bits) return too_large;
  value = stack_[0];
  return {};
}

}  // namespace host::text

Integer parse_expression(std::string_view text) {
  using namespace host::text;
  const Syntax syntax = parse(text);
  if (!syntax.variables.empty()) {
    const std::string& name = syntax.variables.front();
    const bool hex = name.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
    throw Error(hex ? "not a decimal number: hex without 0x?"
                    : "unknown name '" + printable(name, 16) + "'");
  }
  Integer value;
  const std::string_view cause =
      IntegerEvaluator(syntax).evaluate(syntax.nodes.size() - 1, 0, value);
  if (!cause.empty()) throw Error(std::string(cause));
  return value;
}

}  // namespace modlane
