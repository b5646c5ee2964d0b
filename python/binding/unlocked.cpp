#include "unlocked.hpp"

#include <atomic>
#include <chrono>

namespace modlane::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the GIL from a busy thread costs 5 ms.
constexpr std::chrono::milliseconds signal_interval{100};

std::atomic<unsigned long> main_thread{0};

}  // namespace

Unlocked::Unlocked() {
  if (PyThread_get_thread_ident() != main_thread) return;
  interrupter_.emplace([last = Clock::now()]() mutable {
    if (Clock::now() - last < signal_interval) return;
    const nanobind::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    last = Clock::now();
  });
}

void Unlocked::set_main_thread(unsigned long identifier) { main_thread = identifier; }

}  // namespace modlane::python
