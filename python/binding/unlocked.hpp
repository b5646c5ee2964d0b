#pragma once

#include <nanobind/nanobind.h>

#include "modlane/interrupt.hpp"

namespace modlane::python {

/// While one lives the GIL is released. On the main thread, signal handlers run ten times a second,
/// and an exception from one, such as KeyboardInterrupt, ends the call.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

  /// Call it on import and after a fork.
  static void start_process(unsigned long main_identifier);
  /// Ends the calls of daemon threads, before the libraries' static objects are destroyed.
  static void end_process();

 private:
  Interrupter interrupter_;
  PyThreadState* state_;
};

using unlocked = nanobind::call_guard<Unlocked>;

}  // namespace modlane::python
