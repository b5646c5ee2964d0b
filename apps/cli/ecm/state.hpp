// All that a checkpoint of `modlane ecm` holds.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "ecm/job.hpp"

namespace modlane::cli {

/// A curve of the batch at hand.
struct Lane {
  std::uint64_t job = 0;
  Integer n;
  Integer sigma;
  Integer x;
  bool reported = false;
};

struct EcmState {
  unsigned status = 0;
  std::deque<EcmJob> jobs;  ///< Read, and not yet finished.
  EcmJob previous;          ///< The last one that was.

  std::vector<Lane> lanes;  ///< In the order of their jobs. None between batches.
  ecm::Family family = ecm::Family::edwards;
  std::uint64_t b1_done = 1;
  std::array<double, 2> seconds{};  ///< That the batch has spent in each stage.
};

struct SavedEcm {
  std::uint64_t jobs_read = 0;
  std::string fingerprint;
  EcmState state;
  ecm::Snapshot snapshot;
};

/// The options that a checkpoint depends on.
std::string describe(const EcmSettings& settings);
std::string encode(const SavedEcm& saved);
SavedEcm decode_ecm(const std::string& text);

}  // namespace modlane::cli
