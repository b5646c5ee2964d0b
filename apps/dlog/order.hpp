// Finds the base's order and its primes. It first needs a multiple of the order: the instance's n,
// p - 1, or one from a search.
#pragma once

#include <chrono>
#include <deque>

#include "apps/dlog/instance.hpp"
#include "apps/dlog/search.hpp"
#include "modlane/factor.hpp"

namespace modlane::dlog {

// The effort of factoring rises in stages, as a part of the multiple that is hard to split may well
// be no part of the order.
class OrderFinder {
 public:
  // Both must outlive it.
  OrderFinder(Searcher& searcher, const CheckedInstance& instance);

  // Tells whether work is left.
  bool step();
  void save();
  [[nodiscard]] Progress progress() const;

  // It is 0 if no multiple was found. If there is an unsplit part, it may be only a multiple.
  [[nodiscard]] const Integer& order() const { return order_; }
  // The primes of the order, rising and each as often as it divides. For an interval the last may
  // be a composite.
  [[nodiscard]] std::vector<Integer> factors() const;
  // Whether that composite may hide a prime that is not far beyond the interval's width.
  [[nodiscard]] bool may_hide_primes() const;

 private:
  using Clock = std::chrono::steady_clock;

  void guess_multiple();
  void begin_search();
  void step_factoring();
  void take_part();
  [[nodiscard]] Factorizer::Partial work_in_hand() const;
  // Divides the order by the power's base as often as it can, and returns the exponent that is
  // left.
  unsigned needed(const Power& power);
  [[nodiscard]] bool has_factored_enough() const;
  [[nodiscard]] std::string name() const;
  void resume(std::string_view record);

  Searcher& searcher_;
  const CheckedInstance& instance_;
  std::deque<Interval> ranges_;  // To search for a multiple, in turn.
  std::optional<Search> search_;

  Integer order_;
  std::vector<Integer> primes_;
  Integer unsplit_;
  unsigned digits_done_ = 0;
  std::optional<Factorizer> factorizer_;
  std::optional<Factorizer::Partial> resumed_;
  std::optional<Factorization> parts_;  // Those of the unsplit part, once the factorizer is done.

  std::uint64_t steps_ = 0;  // Calls of the factorizer in all runs. The latest record has the most.
  std::uint64_t saved_steps_ = 0;
  Clock::time_point save_due_ = Clock::now() + std::chrono::seconds(1);
};

}  // namespace modlane::dlog
