#include "apps/dlog/baby_steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace modlane::dlog {
namespace {

constexpr unsigned index_bits = std::bit_width(BabySteps::most_steps);
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;

}  // namespace

double BabySteps::giant_steps(const Group& group, double size, double count) {
  return count / (group.is_curve() ? 2 * size - 1 : size);
}

// On average a target is found after half of its giant steps.
double BabySteps::best_size(const Group& group, double targets, double count) {
  const double candidates = count / (group.is_curve() ? 2 : 1);
  return std::ceil(std::min(candidates, std::sqrt(targets * candidates / 2))) + 1;
}

BabySteps::BabySteps(const Plan& plan, const Group& group, const Point& base, std::uint64_t size)
    : plan_(plan),
      group_(group),
      base_(base),
      size_(size),
      slots_(std::bit_ceil(2 * size)),
      baby_blocks_(plan, group, base, KeyBlocks::radius_for(plan, 1, size)),
      babies_(std::in_place, baby_blocks_, std::vector<Point>(1), size) {}

template <class Use, class AtGap>
bool BabySteps::probe(std::span<const std::uint64_t> keys, const Use& use, const AtGap& at_gap) {
  const int shift = std::countl_zero(slots_.size() - 1);
  const auto home = [&](std::size_t i) { return keys[i] * golden_ratio >> shift; };
  constexpr std::size_t ahead = 16;
  for (std::size_t i = 0; i < std::min(ahead, keys.size()); ++i)
    __builtin_prefetch(&slots_[home(i)]);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + ahead < keys.size()) __builtin_prefetch(&slots_[home(i + ahead)]);
    std::size_t at = home(i);
    for (; slots_[at] != 0; at = (at + 1) & (slots_.size() - 1)) {
      const std::uint64_t entry = slots_[at] ^ keys[i] << index_bits;
      if (entry <= most_steps && !use(i, entry - 1)) return false;
    }
    at_gap(i, slots_[at]);
  }
  return true;
}

// The first key to come again shows the base's order, and the table then holds the whole subgroup.
bool BabySteps::insert(std::uint64_t first, std::span<const std::uint64_t> keys) {
  const auto is_new = [&](std::size_t i, std::uint64_t earlier) {
    const std::uint64_t j = first + i;
    for (const std::uint64_t order : {j - earlier, j + earlier}) {
      if (!order_ && !group_.times(to_integer(order), base_)) order_ = order;
    }
    if (order_) size_ = j;
    return !order_;
  };
  return probe(
      keys.first(std::min<std::uint64_t>(keys.size(), size_ - first)), is_new,
      [&](std::size_t i, std::uint64_t& slot) { slot = keys[i] << index_bits | (first + i + 1); });
}

bool BabySteps::fill() {
  if (!babies_) return false;
  const auto visit = [&](std::size_t /*progression*/, std::uint64_t first,
                         std::span<const std::uint64_t> keys) { return insert(first, keys); };
  if (!babies_->step(visit)) babies_.reset();
  return true;
}

const KeyBlocks& BabySteps::giant_blocks(unsigned radius) {
  if (const auto found = giant_blocks_.find(radius); found != giant_blocks_.end())
    return found->second;
  const Point giant_step = group_.times(-to_integer(stride()), base_);
  return giant_blocks_.try_emplace(radius, plan_, group_, giant_step, radius).first->second;
}

GiantSteps::GiantSteps(BabySteps& table, const Comb& comb, std::vector<Point> targets,
                       std::uint64_t count)
    : table_(table),
      comb_(comb),
      targets_(std::move(targets)),
      count_(std::min(count, table.order_.value_or(count))),
      length_((count_ + table.stride() - 1) / table.stride()),
      giants_(start()) {}

// Giant step i is the target less (below + i stride) base.
Progressions GiantSteps::start() {
  const Point shift = table_.group_.times(-to_integer(table_.below()), table_.base_);
  std::vector<Point> starts;
  starts.reserve(targets_.size());
  for (const Point& target : targets_) starts.push_back(table_.group_.add(target, shift));
  const unsigned radius = KeyBlocks::radius_for(table_.plan_, starts.size(), length_);
  return {table_.giant_blocks(radius), starts, length_};
}

// Giant steps cover rising ranges, so the first one with a true match has the least logarithm.
std::optional<Integer> GiantSteps::least_match(const Point& target, std::uint64_t first,
                                               std::span<const std::uint64_t> keys) {
  std::optional<Integer> least;
  const auto is_false = [&](std::size_t i, std::uint64_t j) {
    const std::uint64_t middle = table_.below() + (first + i) * table_.stride();
    for (const std::uint64_t t : {middle - std::min(j, table_.below()), middle + j}) {
      if (!least && t < count_ && comb_.times(to_integer(t)) == target) least = to_integer(t);
    }
    return !least;
  };
  table_.probe(keys, is_false, [](std::size_t /*i*/, std::uint64_t& /*slot*/) {});
  return least;
}

bool GiantSteps::step(const Found& found) {
  return giants_.step(
      [&](std::size_t target, std::uint64_t first, std::span<const std::uint64_t> keys) {
        const bool last = keys.size() >= length_ - first;
        std::optional<Integer> t =
            least_match(targets_[target], first, last ? keys.first(length_ - first) : keys);
        if (!t && !last) return true;
        found(target, std::move(t));
        return false;
      });
}

}  // namespace modlane::dlog
