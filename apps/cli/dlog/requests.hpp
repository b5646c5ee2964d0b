// What the command line asks of `modlane dlog`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "modlane/dlog.hpp"

namespace modlane::cli {

struct DlogRequest {
  Options engine;
  std::string file = "-";
  std::optional<std::string> checkpoint;
  unsigned mebibytes = dlog::Settings().memory >> 20;
  double miss_chance = dlog::Settings().miss_chance;
  bool hex = false;
  bool verbose = false;
};

Exit run_dlog(const DlogRequest& request);
/// Adds to `out` the points of the files that it lacks.
Exit run_merge(const std::string& out, const std::vector<std::string>& files);

}  // namespace modlane::cli
