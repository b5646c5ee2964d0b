// Reports the curves of a batch one by one, as if each had run alone after the last.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ecm/save_file.hpp"
#include "ecm/shares.hpp"
#include "ecm/transcript.hpp"

namespace modlane::cli {

/// A null `run` stands for the time between two batches.
class Reporter {
 public:
  Reporter(const EcmSettings& settings, EcmState& state, Batcher& batcher, Transcript& transcript)
      : settings_(settings), state_(state), batcher_(batcher), transcript_(transcript) {}

  void save_to(const std::string& path, bool append) { save_file_.emplace(path, append); }
  /// For the state's new lanes.
  void begin_batch();
  /// Writes all that is known and next in order, and drops the finished jobs. While stage 2 runs,
  /// that is the first job's factors. Returns whether there was a factor.
  bool report(const SharedRun* run);

  /// For a run that ends early: the curves that have finished stage 1.
  void save_unreported(const SharedRun* run);
  /// For the same: ends the first job's line.
  void break_off();
  /// Waits until the save lines are on the disk.
  void sync() const;

 private:
  [[nodiscard]] bool finished(const EcmJob& job) const;
  void open(EcmJob& job);
  void gather(const SharedRun& run);
  bool report_curve(EcmJob& job, std::size_t lane, bool batch_ended);
  unsigned record(EcmJob& job, unsigned stage, const Integer& factor);
  void save(const EcmJob& job, std::size_t lane);

  const EcmSettings& settings_;
  EcmState& state_;
  Batcher& batcher_;
  Transcript& transcript_;
  std::optional<SaveFile> save_file_;
  std::string save_lines_;

  // What the batch has come to, lane by lane.
  std::vector<Integer> sigma_;  // As GMP-ECM knows the curve. Only to be shown or saved.
  std::vector<Integer> x_;      // Only to be saved.
  std::array<std::vector<Integer>, 2> found_;

  bool opened_ = false;  // The first job has been looked at,
  bool shown_ = false;   // and its lines begun.
  bool factored_ = false;
};

}  // namespace modlane::cli
