#include "apps/dlog/order.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace modlane::dlog {
namespace {

// Five more digits take about ten times the curves, which leave no real chance of a shorter factor.
constexpr unsigned stage_digits = 5;
// Walks need a base of large order, so baby steps rule out those of up to so many bits.
constexpr unsigned small_order_bits = 32;
// A search that gives up takes so many times the steps of one that succeeds.
constexpr double miss_factor = 7;

Integer width_of(const Interval& interval) { return interval.high - interval.low + 1; }
std::size_t digits_of(const Integer& n) { return mpz_sizeinbase(n.get_mpz_t(), 10); }

Integer named_order(const Weierstrass& curve) {
  for (const std::string& name : Curve::names()) {
    if (name == "ristretto255") continue;
    const Instance instance = instance_on(name);
    if (instance.p != curve.p) continue;
    const CheckedInstance named(instance);
    const Weierstrass& other = named.group().curve();
    if (other.p == curve.p && other.a == curve.a && other.b == curve.b) return named.given().n;
  }
  return 0;
}

}  // namespace

OrderFinder::OrderFinder(Searcher& searcher, const CheckedInstance& instance)
    : searcher_(searcher), instance_(instance), order_(instance.given().n) {
  if (!instance.group().is_curve()) order_ = gcd(order_, instance.group().p() - 1);
  if (Journal* journal = searcher.settings().journal) {
    journal->read(name(), [&](std::string_view record) { resume(record); });
  }
  if (order_ == 0) guess_multiple();
  if (unsplit_ == 0) unsplit_ = order_;
}

// Anomalous curves have p points and supersingular ones p + 1. By Hasse's bound, any curve has
// within 2 sqrt(p) of p + 1. With an interval, that search may be dearer than look_for_order().
void OrderFinder::guess_multiple() {
  const Integer& p = instance_.group().p();
  for (const Integer& guess : {Integer(1), p, Integer(p + 1)}) {
    if (order_ == 0 && !instance_.group().times(guess, instance_.base())) order_ = guess;
  }
  if (order_ == 0 && bit_length(p) > max_hasse_bits)
    order_ = named_order(instance_.group().curve());
  if (order_ != 0) return;

  const Integer reach = sqrt(4 * p);
  const Interval hasse{p + 1 - reach, p + 1 + reach};
  const std::optional<Interval>& interval = instance_.given().interval;
  const bool cheap = bit_length(reach) < small_order_bits;
  if (!cheap) ranges_.push_back({{1, Integer(1) << small_order_bits}});
  const bool worth_it = cheap || !interval || reach < 12 * width_of(*interval);
  if (bit_length(p) <= max_hasse_bits && worth_it) ranges_.push_back({hasse, 1, true});
}

// Any order up to the bound has a multiple in its upper half.
bool OrderFinder::look_for_order(const Integer& multiple, const Integer& bound) {
  if (bound <= ruled_out_) return false;
  ranges_.push_back({{(bound + 1) / 2, bound + 1}, multiple});
  return true;
}

void OrderFinder::begin_search() {
  const Range range = ranges_.front();
  const Group& group = instance_.group();
  const Point base = group.times(range.multiple, instance_.base());
  const auto fetch = [&group, base, range](std::size_t /*first*/, std::size_t /*count*/) {
    return std::vector{group.times(-range.interval.low, base)};
  };
  const auto found = [this, range](std::size_t /*target*/, const Answer& answer) {
    ranges_.pop_front();
    ruled_out_ = std::max(ruled_out_, answer.k ? 0 : range.interval.high);
    if (answer.k) {
      ranges_.clear();
      unsplit_ = gcd(unsplit_, range.interval.low + *answer.k);
      order_ = unsplit_;
      for (const Integer& prime : primes_) order_ *= prime;
      digits_done_ = 0;
    }
    if (answer.steps == 0) return;
    ++steps_;
    save_record();
  };
  search_.emplace(
      searcher_, Problem{group, base, {}, 0, width_of(range.interval)},
      Search::Targets{.size = 1, .fetch = fetch, .found = found, .may_give_up = !range.is_hasse});
}

unsigned OrderFinder::needed(const Power& power) {
  unsigned left = power.exponent;
  for (; left != 0 && !instance_.group().times(order_ / power.base, instance_.base()); --left) {
    order_ /= power.base;
  }
  return left;
}

// A checkpoint's searches on a curve depend on all the primes that matter. Modulo a prime, those of
// the first stages may well give a short exponent. With an interval, ECM there gets only about the
// time that a search of what is left of it would take.
bool OrderFinder::has_factored_enough() const {
  if (parts_) return false;
  if (unsplit_ <= 1 || digits_done_ < least_digits_) return unsplit_ <= 1;
  const std::optional<Interval>& interval = instance_.given().interval;
  if (instance_.group().is_curve()) {
    return interval && digits_done_ >= digits_of(width_of(*interval)) + stage_digits;
  }
  if (!interval) return true;
  const std::size_t digits = digits_of(width_of(*interval) * unsplit_ / order_);
  return digits_done_ >= 2 * stage_digits && 3 * digits_done_ >= 2 * digits;
}

bool OrderFinder::may_hide_primes() const { return order_ == 0 || !instance_.group().is_curve(); }

void OrderFinder::step_factoring() {
  const unsigned digits = digits_done_ + stage_digits;
  if (!factorizer_) {
    // With a seed, a run that carries on splits the order as the last one did.
    factorizer_.emplace(searcher_.engine(),
                        Effort{.digits = digits <= max_effort_digits ? digits : 0, .seed = 0});
    resumed_ ? factorizer_->add(*std::exchange(resumed_, {})) : factorizer_->add(unsplit_);
  }
  factorizer_->step();
  ++steps_;
  parts_ = factorizer_->take();
  if (parts_) factorizer_.reset();
}

// Each prime takes a multiplication by the whole order, and there may be hundreds.
void OrderFinder::take_part() {
  ++steps_;
  if (!parts_->primes.empty()) {
    const Power power = std::move(parts_->primes.back());
    parts_->primes.pop_back();
    primes_.insert(primes_.end(), needed(power), power.base);
    for (unsigned i = 0; i < power.exponent; ++i) unsplit_ /= power.base;
    return;
  }
  unsplit_ = 1;
  for (const Power& power : parts_->composites) {
    for (unsigned left = needed(power); left != 0; --left) unsplit_ *= power.base;
  }
  parts_.reset();
  digits_done_ += stage_digits;
}

Factorizer::Partial OrderFinder::work_in_hand() const {
  if (factorizer_) return factorizer_->snapshot()[0];
  if (!parts_) return {};
  Factorizer::Partial work{{unsplit_, parts_->primes}};
  for (const Power& power : parts_->composites) {
    work.open.push_back(Factorizer::Cofactor::after_effort(power, digits_done_ + stage_digits));
  }
  return work;
}

bool OrderFinder::step() {
  if (search_) {
    if (!search_->step()) search_.reset();
  } else if (!ranges_.empty()) {
    begin_search();
  } else if (!has_factored_enough()) {
    parts_ ? take_part() : step_factoring();
    // Work of under a second is not worth a record.
    if (Clock::now() >= save_due_ || (has_factored_enough() && saved_steps_ != 0)) save_record();
  }
  return search_ || !ranges_.empty() || !has_factored_enough();
}

std::string OrderFinder::name() const { return "order " + instance_.line({}); }

void OrderFinder::save() {
  if (search_) search_->save();
  save_record();
}

// A record is a line of numbers: the steps, the digits done, the bound that is ruled out, the order
// and its unsplit part. Then come lists, each after its length: the primes; and, of the unsplit
// part, the prime powers and the cofactors that the factorizer holds.
void OrderFinder::save_record() {
  Journal* journal = searcher_.settings().journal;
  if (journal == nullptr || std::exchange(saved_steps_, steps_) == steps_) return;
  std::ostringstream record;
  record << steps_ << ' ' << digits_done_ << ' ' << ruled_out_ << ' ' << order_ << ' ' << unsplit_
         << ' ' << primes_.size();
  for (const Integer& prime : primes_) record << ' ' << prime;
  const Factorizer::Partial work = work_in_hand();
  record << ' ' << work.known.primes.size();
  for (const Power& power : work.known.primes) record << ' ' << power.base << ' ' << power.exponent;
  record << ' ' << work.open.size();
  for (const auto& [power, level, curves, sigma] : work.open) {
    record << ' ' << power.base << ' ' << power.exponent << ' ' << level << ' ' << curves << ' '
           << sigma;
  }
  journal->add(name(), record.str());
  save_due_ = Clock::now() + std::chrono::seconds(30);
}

void OrderFinder::resume(std::string_view record) {
  std::istringstream numbers{std::string(record)};
  std::uint64_t steps = 0;
  if (!(numbers >> steps) || steps <= steps_) return;
  saved_steps_ = steps_ = steps;
  numbers >> digits_done_ >> ruled_out_ >> order_ >> unsplit_;
  const auto read_list = [&](auto& list, const auto& read) {
    std::size_t length = 0;
    list.clear();
    for (numbers >> length; list.size() < length && numbers;) read(list.emplace_back());
  };
  Factorizer::Partial work{{unsplit_}};
  read_list(primes_, [&](Integer& prime) { numbers >> prime; });
  read_list(work.known.primes, [&](Power& power) { numbers >> power.base >> power.exponent; });
  read_list(work.open, [&](Factorizer::Cofactor& part) {
    numbers >> part.power.base >> part.power.exponent >> part.level >> part.curves >> part.sigma;
  });
  Integer product = unsplit_;
  for (const Integer& prime : primes_) product *= prime;
  if (!numbers || order_ < 0 || product != order_ ||
      instance_.group().times(order_, instance_.base())) {
    throw Error("not a record of this base's order");
  }
  resumed_.reset();
  if (!work.open.empty() || !work.known.primes.empty()) resumed_ = std::move(work);
}

Progress OrderFinder::progress() const {
  if (!search_) return {.factor_digits = digits_done_};
  Progress now = search_->progress();
  now.finding_order = true;
  if (!ranges_.empty() && !ranges_.front().is_hasse) {
    now.expected_steps *= miss_factor;
    now.steps_left = std::max(0.0, now.expected_steps - now.steps);
  }
  return now;
}

}  // namespace modlane::dlog
