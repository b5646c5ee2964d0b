#include "host/text/expression.hpp"

#include <string>

#include "host/text/arithmetic.hpp"
#include "host/text/refusal.hpp"
#include "modlane/status.hpp"
#include "modlane/text.hpp"

namespace modlane {
namespace host::text {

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
  if (!syntax.variables.empty()) throw Error(why_not_name(syntax.variables.front()));
  Integer value;
  const std::string_view cause =
      IntegerEvaluator(syntax).evaluate(syntax.nodes.size() - 1, 0, value);
  if (!cause.empty()) throw Error(std::string(cause));
  return value;
}

}  // namespace modlane
