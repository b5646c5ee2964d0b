#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <exception>

#include "modlane/engine.hpp"

namespace modlane::bench {
namespace {

bool usable(const std::string& backend) {
  return std::ranges::any_of(
      backends(), [&](const BackendInfo& each) { return each.name == backend && each.usable; });
}

// True if every target that was measured is met.
bool print_table(const std::vector<Row>& rows, const std::string& filter) {
  bool all_met = true;
  fmt::print("| Work | modlane | Peer | Its time | Ratio (quartiles) | Must |\n");
  fmt::print("|---|--:|---|--:|--:|--:|\n");
  for (const Row& row : rows) {
    if (row.work.find(filter) == std::string::npos) continue;
    if (!usable(row.needs)) {
      fmt::print("| {} | skipped: needs {} | {} | | | |\n", row.work, row.needs, row.peer);
      continue;
    }
    const Comparison result = row.measure();
    const bool met = result.ratio >= row.must;
    all_met = all_met && met;
    fmt::print("| {} | {} | {} | {} | {:.2f} ({:.2f}-{:.2f}) | {}{} |\n", row.work,
               duration(result.ours_ns), row.peer, duration(result.peer_ns), result.ratio,
               result.low, result.high, row.must == 0 ? "" : fmt::format("{}", row.must),
               met ? "" : " MISSED");
    std::fflush(stdout);
  }
  return all_met;
}

}  // namespace

int report(const std::vector<Row>& rows, int argc, char** argv) {
  try {
    return print_table(rows, argc > 1 ? argv[1] : "") ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}

}  // namespace modlane::bench
