// Worker threads that parse requests, and gather their items into batches for one name.
// An idle worker starts at once, so batches form from the requests that come while all are busy.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "apps/service/keyring.hpp"
#include "apps/service/messages.hpp"
#include "modlane/support/descriptor.hpp"

namespace modlane::service {

using Clock = std::chrono::steady_clock;

inline constexpr const char* out_of_memory = "out of memory";

/// One request. From submit() until it comes back finished, it is the batcher's alone.
struct DecryptJob {
  std::shared_ptr<const NamedKeys> key;
  std::string body;
  Clock::time_point accepted;

  std::optional<RequestItems> items;
  std::size_t next = 0;                ///< The items before it have their results in the answer.
  std::vector<std::size_t> decrypted;  ///< How many items each key has opened.

  unsigned status = 0;  ///< The HTTP status, once the job is finished.
  WipedText answer;
};

class RequestBatcher {
 public:
  RequestBatcher(Options options, std::chrono::microseconds delay);
  RequestBatcher(const RequestBatcher&) = delete;
  RequestBatcher& operator=(const RequestBatcher&) = delete;
  ~RequestBatcher() { stop(); }

  void submit(DecryptJob& job);
  /// From now on nothing waits for a fuller batch.
  void flush();
  /// This descriptor is readable while take_finished() has something.
  [[nodiscard]] int descriptor() const { return event_.get(); }
  std::vector<DecryptJob*> take_finished();
  [[nodiscard]] std::uint64_t batches() const { return batches_; }
  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] std::string backend() const;

 private:
  /// The next `count` items of a job.
  struct Slice {
    DecryptJob* job;
    std::size_t count;
  };

  void stop();
  void work();
  [[nodiscard]] bool batch_is_due() const;
  std::vector<Slice> gather();
  void decrypt(const std::vector<Slice>& slices);
  void pass_on(DecryptJob& job);

  unsigned threads_;
  Engine engine_;
  Descriptor event_;
  std::atomic<std::uint64_t> batches_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::chrono::microseconds delay_;
  std::deque<DecryptJob*> unparsed_;
  std::deque<DecryptJob*> ready_;
  std::size_t ready_items_ = 0;
  std::vector<DecryptJob*> finished_;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace modlane::service
