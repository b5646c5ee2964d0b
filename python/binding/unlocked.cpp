#include "unlocked.hpp"

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace modlane::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto signal_interval = 100ms;  // Taking the GIL from a busy thread costs 5 ms.
constexpr auto longest_tile = 10s;

std::atomic<unsigned long> main_thread{0};
std::atomic<int> calls{0};
std::atomic<bool> ending{false};

std::function<void()> make_check() {
  if (PyThread_get_thread_ident() != main_thread) {
    return [] {
      if (ending) throw std::runtime_error("Python is exiting");
    };
  }
  return [last = Clock::now()]() mutable {
    if (Clock::now() - last < signal_interval) return;
    const nanobind::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    last = Clock::now();
  };
}

}  // namespace

Unlocked::Unlocked() : interrupter_(make_check()) {
  ++calls;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  --calls;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // On exit, Python before 3.14 unwinds a daemon thread here, which would abort the process.
    while (true) std::this_thread::sleep_for(1h);
  }
}

void Unlocked::start_process(unsigned long main_identifier) {
  main_thread = main_identifier;
  calls = 0;
}

void Unlocked::end_process() {
  ending = true;
  const Clock::time_point deadline = Clock::now() + longest_tile;
  while (calls > 0 && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

}  // namespace modlane::python
