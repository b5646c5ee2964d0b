#include "apps/dlog/stages.hpp"

#include <algorithm>

namespace modlane::dlog {

Stages::Stages(const CheckedInstance& instance, const OrderFinder& finder)
    : instance_(instance), finder_(finder) {}

void Stages::leave_out(const Integer& stride) {
  if (stride == stride_) return;
  Integer rest = stride_ = stride;
  primes_.clear();
  for (const Integer& prime : finder_.primes()) {
    if (rest % prime == 0) {
      rest /= prime;
    } else {
      primes_.push_back(prime);
    }
  }
  std::ranges::sort(primes_);
}

Stage Stages::next(const Integer& least, const Integer& stride) {
  leave_out(stride);
  const std::optional<Interval>& interval = instance_.given().interval;
  const Integer count = interval ? Integer((interval->high - least) / stride + 1) : 0;
  // At a count of 5/8 of the prime, searching the interval and the subgroup take as many steps.
  const auto rest_is_quicker = [&](const Integer& done, const Integer& prime) {
    return interval && 8 * ((count - 1) / done + 1) < 5 * prime &&
           !is_anomalous(instance_.group(), prime);
  };
  if (primes_.empty() && !interval) return {stride, 0};
  if (primes_.empty() && finder_.may_hide_primes()) return {stride, count, 0, true};
  if (primes_.empty() || rest_is_quicker(1, primes_[0]))
    return {stride, count, finder_.order() / stride, true};

  // Each search starts with multiplications by long numbers, so small primes are taken together.
  const std::size_t bits = bit_length(finder_.order());
  Integer radix = primes_[0];
  for (std::size_t i = 1; i < primes_.size(); radix *= primes_[i++]) {
    if (radix * primes_[i] > 16 * bits * bits || rest_is_quicker(radix, primes_[i])) break;
  }
  return {stride, radix, radix};
}

double Stages::expected_steps(Integer stride, double targets, bool share_walks) {
  double steps = 0;
  for (Stage stage; !stage.last && stride != finder_.order(); stride *= stage.count) {
    stage = next(instance_.low(), stride);
    if (stage.count == 0 || bit_length(stage.count) > most_count_bits) break;
    steps += Search::expected_steps({instance_.group(), {}, {}, stage.order, stage.count}, targets,
                                    share_walks);
  }
  return steps;
}

}  // namespace modlane::dlog
