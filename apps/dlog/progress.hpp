// Puts a solver's progress into words.
#pragma once

#include <chrono>

#include "modlane/dlog.hpp"

namespace modlane::dlog {

// Decides which messages are due as a solver runs.
class Reporter {
 public:
  explicit Reporter(Messages messages) : messages_(std::move(messages)) {}

  void update(const Progress& now);

 private:
  Messages messages_;
  // Finding the order, factoring it and the walks for the targets get one estimate each.
  std::optional<std::pair<Progress::Phase, bool>> estimated_;
  std::chrono::steady_clock::time_point next_status_;
};

}  // namespace modlane::dlog
