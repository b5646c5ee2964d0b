// The files of `modlane dlog`: instances and checkpoints. Link modlane::dlog.
#pragma once

#include "modlane/dlog.hpp"

namespace modlane::dlog {

inline constexpr std::size_t max_instances = 100'000;
inline constexpr std::size_t max_targets = 1'000'000;  ///< Of one instance.

/// One instance of a text.
struct Item {
  /// It is as written, but with no target, and a Solver checks it.
  std::optional<Instance> instance;
  std::string failure;  ///< If there is no instance, this says why.
  /// If there is no instance, there are as many empty ones as the text had, and at least one.
  std::vector<Target> targets = {};
};

/// Gives one item at a time, as a short expression can have a long value. The text is JSON objects
/// or arrays of them, one after another, or else Kangaroo's file. Throws Error, before the first
/// item, if it is neither or has more than max_instances.
void read_instances(std::string_view text, const std::function<void(const Item&)>& use);

/// Gives a line that is the same for every spelling of an instance, or nothing if checked() refuses
/// the instance. A job of several instances is described by their lines, joined in order.
std::string describe(const Instance& instance);
/// The same for these targets, as if each had an instance of its own.
std::string describe(const Instance& instance, std::span<const Target> targets);

/// A checkpoint: a journal in a text file. The command and Python read and write
/// the same files. It is locked while this object lives.
class PointFile final : public Journal {
 public:
  /// `job` comes from describe(). The file is made if there is none. Throws Error if it is not a
  /// checkpoint of this job or is in use, and std::system_error if it cannot be read or written.
  /// `warn` hears of damaged lines, which are skipped, and of later writes that fail.
  PointFile(const std::string& path, std::string_view job, Notify warn = {});
  PointFile(const PointFile&) = delete;
  PointFile& operator=(const PointFile&) = delete;
  /// Flushes, without a warning if that fails.
  ~PointFile() override;

  /// If the disk is full, the points wait in memory for the next try.
  void add(std::string_view search, std::string_view bytes) override;
  void read(std::string_view search, const std::function<void(std::string_view)>& use) override;
  /// The file shrinks once most of it has been dropped.
  bool drop(std::string_view search) override;
  /// Once every target has its answer, this drops what no solver has asked for, such as the points
  /// that a merge brought in beside an answer.
  void drop_unused();
  /// Writes the records that wait, and tells whether all are now on the disk. The file may shrink.
  bool flush();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Makes the checkpoint `out`, new or not, hold its own points and those of the files. These must
/// be of one job, and may be in use. If the merge throws or is killed, `out` is as it was.
void merge_point_files(const std::string& out, std::vector<std::string> files,
                       const Notify& warn = {});

}  // namespace modlane::dlog
