// From a multiple of the base's order to the order and its primes.
#pragma once

#include "apps/dlog/group.hpp"
#include "modlane/factor.hpp"

namespace modlane::dlog {

class OrderFinder {
 public:
  // The instance must outlive it.
  OrderFinder(Engine engine, const Instance& instance);

  // Tells whether work is left.
  bool step();

  // The primes of the order, rising and each as often as it divides. For an interval the last may
  // be a composite whose primes are all far beyond the width, and may hold more than the order
  // does.
  [[nodiscard]] std::vector<Integer> factors() const;
  [[nodiscard]] const Integer& order() const { return order_; }
  [[nodiscard]] unsigned digits_done() const { return digits_done_; }

 private:
  // Divides the order by as many of these as it can do without, and returns how many are left.
  unsigned needed(const Power& power);

  Engine engine_;
  const Instance& instance_;
  Group group_;
  Integer order_;
  std::vector<Integer> primes_;
  Integer unsplit_;
  unsigned digits_done_ = 0;
  std::optional<Factorizer> factorizer_;
};

}  // namespace modlane::dlog
