// Pohlig and Hellman's method: a logarithm is found modulo one prime of the order after another,
// until the candidates that are left in an interval are fewer than the next prime.
#pragma once

#include "apps/dlog/order.hpp"

namespace modlane::dlog {

// The next search for a logarithm least + t stride: for t modulo `count`, or for all of t if it is
// the last. A count of 0 says that the order must be factored further first.
struct Stage {
  Integer stride, count;
  Integer order = 0;  // That of the search's Problem.
  bool last = false;

  bool operator==(const Stage&) const = default;
};

class Stages {
 public:
  // Both must outlive it, and the finder must not change.
  Stages(const CheckedInstance& instance, const OrderFinder& finder);

  // The stride divides the order, and is less.
  [[nodiscard]] Stage next(const Integer& least, const Integer& stride);
  // The mean steps of the stages from this stride on, as far as they are known and within reach.
  [[nodiscard]] double expected_steps(Integer stride, double targets, bool share_walks);

  // The square root of a longer count would soon overflow a double.
  static constexpr std::size_t most_count_bits = 1000;

 private:
  void leave_out(const Integer& stride);

  const CheckedInstance& instance_;
  const OrderFinder& finder_;
  Integer stride_ = 0;
  std::vector<Integer> primes_;  // Those that are known of the order over that stride, rising.
};

}  // namespace modlane::dlog
