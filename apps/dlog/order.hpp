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

  // Each gives step() more work. The first takes the next stage of factoring. The second looks for
  // an order of `multiple` times the base that is at most `bound`, unless that has been ruled out,
  // and tells whether it does. That multiple is the product of the primes.
  void factor_further() { least_digits_ = digits_done_ + 1; }
  bool look_for_order(const Integer& multiple, const Integer& bound);

  // It is 0 if no multiple was found. If it has an unsplit part, it may be only a multiple.
  [[nodiscard]] const Integer& order() const { return order_; }
  // The primes that are known, each as often as it divides the order.
  [[nodiscard]] const std::vector<Integer>& primes() const { return primes_; }
  // Whether the rest of the order may have a prime that is not far beyond the interval's width.
  [[nodiscard]] bool may_hide_primes() const;

 private:
  using Clock = std::chrono::steady_clock;
  // A search for a t in the range for which t multiple base is the neutral element.
  struct Range {
    Interval interval;
    Integer multiple = 1;
    bool is_hasse = false;
  };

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
  void save_record();
  void resume(std::string_view record);

  Searcher& searcher_;
  const CheckedInstance& instance_;
  std::deque<Range> ranges_;
  Integer ruled_out_ = 0;  // The unsplit part of the order is known to be larger.
  std::optional<Search> search_;

  Integer order_;
  std::vector<Integer> primes_;
  Integer unsplit_;
  unsigned digits_done_ = 0;
  unsigned least_digits_ = 1;
  std::optional<Factorizer> factorizer_;
  std::optional<Factorizer::Partial> resumed_;
  std::optional<Factorization> parts_;  // Those of the unsplit part, once the factorizer is done.

  std::uint64_t steps_ = 0;  // Steps of this class in all runs. The latest record has the most.
  std::uint64_t saved_steps_ = 0;
  Clock::time_point save_due_ = Clock::now() + std::chrono::seconds(1);
};

}  // namespace modlane::dlog
