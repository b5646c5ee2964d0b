#pragma once

#include <functional>

namespace modlane {

/// While one lives, the calls that its thread makes run `check` on that thread between tiles. If it
/// throws, the call ends with that exception once each thread has finished its tile, and a
/// Destination may be partly written. Tiles can be microseconds apart, so `check` must be cheap.
class Interrupter {
 public:
  explicit Interrupter(std::function<void()> check);
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter();

  /// Runs the check of this thread's newest interrupter, if it has one.
  static void poll();

 private:
  std::function<void()> check_;
  const Interrupter* outer_;
};

}  // namespace modlane
