// All that a checkpoint of `modlane ecm` holds, and that its ranks tell each other.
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
  std::deque<EcmJob> jobs{};  ///< Read, and not yet finished.
  EcmJob previous{};          ///< The last one that was.

  std::vector<Lane> lanes;  ///< In the order of their jobs. None between batches.
  ecm::Family family = ecm::Family::edwards;
  std::uint64_t b1_done = 1;
  std::array<double, 2> seconds{};  ///< That the batch has spent in each stage.
};

/// The lanes from `first` up to the next share's, which are one ecm::Run.
struct Share {
  std::size_t first = 0;
  ecm::Snapshot snapshot{};
};

struct Deal {
  EcmState state;
  std::vector<Share> shares;
  bool fresh = true;  ///< The snapshots are of no use.
};

/// What the leader asks of the other ranks.
enum class Wanted : char { deal = 'd', step = 's', finds = 'f', residues = 'r', snapshot = 'k' };

/// The lists and the snapshot are empty unless they were wanted.
struct ShareNews {
  Share share;
  std::size_t count = 0;
  unsigned stage = 1;
  double progress = 0;
  std::vector<ecm::Find> finds{};
  std::vector<Integer> residues{};
};

struct SavedEcm {
  std::uint64_t jobs_read = 0;
  std::string fingerprint;
  EcmState state;
  std::vector<Share> shares;  ///< Of the batch at hand.
};

/// The options that a checkpoint depends on.
std::string describe(const EcmSettings& settings);
std::string encode(const SavedEcm& saved);
std::string encode(const Deal& deal);
std::string encode(const std::vector<ShareNews>& news);
SavedEcm decode_ecm(const std::string& text);
Deal decode_deal(std::string_view text);
std::vector<ShareNews> decode_news(std::string_view text);

}  // namespace modlane::cli
