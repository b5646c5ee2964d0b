// Parsed text evaluated over the integers.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "host/text/syntax.hpp"

namespace modlane::host::text {

/// Keeps its storage from one evaluation to the next. For one thread at a time.
class IntegerEvaluator {
 public:
  /// Variable v stands for columns[v][item].
  explicit IntegerEvaluator(const Syntax& syntax,
                            std::span<const std::span<const Integer>> columns = {})
      : syntax_(&syntax), columns_(columns) {}

  /// Evaluates the subtree that ends at node `root`. Returns the cause of a failure, which leaves
  /// `value` as it was, or an empty view.
  [[nodiscard]] std::string_view evaluate(std::size_t root, std::size_t item, Integer& value);

 private:
  const Syntax* syntax_;
  std::span<const std::span<const Integer>> columns_;
  std::vector<Integer> stack_;
};

}  // namespace modlane::host::text
