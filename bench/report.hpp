// Measures rows beside their peers and prints a Markdown table.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/timing.hpp"

namespace modlane::bench {

struct Row {
  std::string work;
  std::string peer;
  std::string needs;  // A back end.
  double must;        // 0 where there is no target.
  std::function<Comparison()> measure;
};

// The whole of a benchmark's main. With an argument, only the rows whose name holds it run.
// Returns 1 if a target was missed, and 2 if results differed.
int report(const std::vector<Row>& rows, int argc, char** argv);

}  // namespace modlane::bench
