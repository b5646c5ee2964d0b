#include "apps/service/batcher.hpp"

#include <sys/eventfd.h>

#include <algorithm>

#include "modlane/placement.hpp"

namespace modlane::service {
namespace {

/// From here on, waiting for more items would gain less than it costs.
constexpr std::size_t full_batch = 256;
/// A longer request takes turns with the others.
constexpr std::size_t largest_batch = 4096;

void refuse_job(DecryptJob& job, unsigned status, std::string_view cause) {
  job.status = status;
  job.answer = error_answer(cause);
}

void fail_job(DecryptJob& job, const std::exception& error) {
  const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  refuse_job(job, 500, memory ? out_of_memory : "internal error");
}

void end_if_done(DecryptJob& job) {
  if (job.next < job.items->size()) return;
  end_answer(job.answer);
  job.status = 200;
}

const char* fault_of(const RequestItems::Item& item, const ecies::Decryptor& key) {
  if (item.fault != nullptr) return item.fault;
  if (!item.aad.empty() && !key.takes_aad()) return "this key's format has no AAD";
  if (item.info && !item.info->empty() && !key.takes_info()) return "this key's format has no info";
  return nullptr;
}

void parse_job(DecryptJob& job) {
  try {
    job.items.emplace(job.body);
    job.decrypted.resize(job.key->fingerprints.size());
    job.answer.reserve(job.body.size() + 32);
    begin_answer(job.answer);
    end_if_done(job);
  } catch (const RequestItems::TooMany&) {
    refuse_job(job, 413, "a request has at most 100000 items");
  } catch (const Error& error) {
    refuse_job(job, 400, error.what());
  } catch (const std::exception& error) {
    fail_job(job, error);
  }
  std::string().swap(job.body);
}

}  // namespace

RequestBatcher::RequestBatcher(Options options, std::chrono::microseconds delay)
    : threads_(Engine(options).threads()),
      // No batch is large enough to fill a GPU, and starting one would hold up requests.
      engine_(on_processor(Engine(std::move(options))).with_threads(1)),
      event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd"),
      delay_(delay) {
  try {
    for (unsigned i = 0; i < threads_; ++i) workers_.emplace_back([this] { work(); });
  } catch (const std::exception& error) {
    // No destructor runs, and the threads that did start would be waited for without end.
    stop();
    throw Error("cannot start " + std::to_string(threads_) + " threads (" + error.what() +
                "); try a lower --threads");
  }
}

void RequestBatcher::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

std::string RequestBatcher::backend() const {
  return engine_.with_reduction(Reduction::automatic).method(Modulus("p256")).backend;
}

void RequestBatcher::submit(DecryptJob& job) {
  {
    const std::lock_guard lock(mutex_);
    unparsed_.push_back(&job);
  }
  changed_.notify_one();
}

void RequestBatcher::flush() {
  const std::lock_guard lock(mutex_);
  delay_ = {};
  changed_.notify_all();
}

std::vector<DecryptJob*> RequestBatcher::take_finished() {
  const std::lock_guard lock(mutex_);
  eventfd_t count = 0;
  if (!finished_.empty()) ::eventfd_read(event_.get(), &count);
  return std::exchange(finished_, {});
}

// A round parses what has come so far and then runs one batch, so neither holds up the other.
void RequestBatcher::work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    for (std::size_t left = unparsed_.size(); left > 0 && !unparsed_.empty(); --left) {
      DecryptJob& job = *unparsed_.front();
      unparsed_.pop_front();
      lock.unlock();
      parse_job(job);
      lock.lock();
      pass_on(job);
    }
    if (batch_is_due()) {
      const std::vector<Slice> slices = gather();
      if (!ready_.empty()) changed_.notify_one();
      lock.unlock();
      decrypt(slices);
      lock.lock();
      for (const Slice& slice : slices) pass_on(*slice.job);
    } else if (unparsed_.empty() && !stopping_) {
      if (ready_.empty()) {
        changed_.wait(lock);
      } else {
        changed_.wait_until(lock, ready_.front()->accepted + delay_);
      }
    }
  }
}

bool RequestBatcher::batch_is_due() const {
  return !ready_.empty() &&
         (ready_items_ >= full_batch || Clock::now() >= ready_.front()->accepted + delay_);
}

// Gathers a batch for the key that has waited longest, and leaves the other threads their share.
std::vector<RequestBatcher::Slice> RequestBatcher::gather() {
  const NamedKeys* const key = ready_.front()->key.get();
  const std::size_t enough = std::clamp(ready_items_ / threads_, full_batch, largest_batch);
  std::vector<Slice> slices;
  std::deque<DecryptJob*> others;
  std::size_t count = 0;
  for (DecryptJob* job : ready_) {
    if (count >= enough || job->key.get() != key) {
      others.push_back(job);
      continue;
    }
    const std::size_t left = job->items->size() - job->next;
    slices.push_back({job, std::min(left, largest_batch)});
    count += slices.back().count;
    ready_items_ -= left;
  }
  ready_ = std::move(others);
  return slices;
}

void RequestBatcher::decrypt(const std::vector<Slice>& slices) try {
  const ecies::Decryptor& key = slices.front().job->key->decryptor;
  // Both passes go through here, so that they cannot disagree on whose result is whose.
  const auto for_each_item = [&](const auto& visit) {
    for (const auto& [job, count] : slices) {
      for (std::size_t i = job->next; i < job->next + count; ++i) {
        const RequestItems::Item& item = (*job->items)[i];
        visit(*job, item, fault_of(item, key));
      }
    }
  };
  std::vector<Bytes> messages;
  std::vector<Bytes> aad;
  std::vector<ecies::Info> info;
  for_each_item([&](DecryptJob& /*job*/, const RequestItems::Item& item, const char* fault) {
    if (fault != nullptr) return;
    messages.push_back(item.ciphertext);
    aad.push_back(item.aad);
    info.push_back(item.info);
  });
  const ecies::Messages plaintexts = key.decrypt(engine_, messages, aad, info);
  ++batches_;
  std::size_t next = 0;
  for_each_item([&](DecryptJob& job, const RequestItems::Item& item, const char* fault) {
    if (fault != nullptr) return add_error(item, fault, job.answer);
    const std::size_t index = next++;
    if (!plaintexts.ok(index)) return add_error(item, ecies::decryption_failed, job.answer);
    add_plaintext(item, plaintexts[index], job.answer);
    ++job.decrypted[plaintexts.key(index)];
  });
  for (const auto& [job, count] : slices) {
    job->next += count;
    end_if_done(*job);
  }
} catch (const std::exception& error) {
  for (const Slice& slice : slices) fail_job(*slice.job, error);
}

// Queues the job for another batch or for its answer. The caller holds the lock.
void RequestBatcher::pass_on(DecryptJob& job) {
  if (job.status == 0) {
    ready_items_ += job.items->size() - job.next;
    return ready_.push_back(&job);
  }
  job.items.reset();
  if (finished_.empty()) ::eventfd_write(event_.get(), 1);
  finished_.push_back(&job);
}

}  // namespace modlane::service
