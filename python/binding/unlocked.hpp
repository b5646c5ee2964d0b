#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "modlane/interrupt.hpp"

namespace modlane::python {

/// While one lives the GIL is released. On the main thread, signal handlers run ten times a second,
/// and an exception from one, such as KeyboardInterrupt, ends the call.
class Unlocked {
 public:
  Unlocked();

  /// Call it on import and after a fork.
  static void set_main_thread(unsigned long identifier);

 private:
  nanobind::gil_scoped_release release_;
  std::optional<Interrupter> interrupter_;
};

using unlocked = nanobind::call_guard<Unlocked>;

}  // namespace modlane::python
