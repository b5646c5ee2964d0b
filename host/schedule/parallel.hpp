#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <optional>

#include "modlane/interrupt.hpp"

namespace modlane::host {

// Hands out the numbers below `count`, each once.
class TaskQueue {
 public:
  explicit TaskQueue(std::size_t count) : count_(count) {}

  std::optional<std::size_t> take() {
    Interrupter::poll();
    const std::size_t task = next_.fetch_add(1, std::memory_order_relaxed);
    return task < count_ ? std::optional(task) : std::nullopt;
  }
  void abandon() { next_ = count_; }

 private:
  std::size_t count_;
  std::atomic<std::size_t> next_ = 0;
};

// Runs worker(queue) on up to `threads` threads. An exception stops them all and is thrown again.
template <class Worker>
void share_tasks(std::size_t count, unsigned threads, const Worker& worker) {
  TaskQueue queue(count);
  const auto team = static_cast<int>(std::min<std::size_t>(threads, count));
  if (team <= 1) return worker(queue);
  std::exception_ptr error;
#pragma omp parallel num_threads(team)
  try {
    worker(queue);
  } catch (...) {
    queue.abandon();
#pragma omp critical(modlane_error)
    error = std::current_exception();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace modlane::host
