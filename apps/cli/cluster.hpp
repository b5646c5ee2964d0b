// The processes that an MPI launcher started. The first leads: it alone reads and writes, and the
// others answer its orders. Without a launcher, or in a build without MPI, a process leads no one.
#pragma once

#include <functional>
#include <memory>

#include "modlane/dlog.hpp"

namespace modlane::cli {

class Ranks;

class Cluster final : public dlog::Team {
 public:
  /// At most one in a process's life. `job` spells out the command and the options that matter.
  /// Ranks that differ in that, in their input or in their version each work alone.
  Cluster(std::string_view job, const std::string& input);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Sends the helpers home.
  ~Cluster() override;

  [[nodiscard]] std::size_t rank() const;
  [[nodiscard]] std::size_t helpers() const override;
  /// Unless the user gave a number of threads, ranks that share cores share them out.
  [[nodiscard]] Options own_share(Options options) const;

  /// The order is not empty.
  void post(std::string_view order) override;
  /// By rank, from 1. Throws Error, naming the rank, if a helper's answer threw.
  std::vector<std::string> collect() override;

  /// For a helper: answers each order until it is sent home.
  void serve(const std::function<std::string(std::string_view)>& answer);

 private:
  std::unique_ptr<Ranks> ranks_;
  bool posted_ = false;
};

}  // namespace modlane::cli
