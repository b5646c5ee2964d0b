#include "apps/dlog/saved_walks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace modlane::dlog {
namespace {

constexpr std::size_t counter_words = 3;

}  // namespace

SavedWalks::SavedWalks(const Group& group)
    : width_(limbs_of(group.p()).size()),
      words_each_(counter_words + width_ * (group.is_curve() ? 2 : 1)) {}

SavedWalks::Walk SavedWalks::operator[](std::size_t i) const {
  const std::span<const Limb> words = std::span(words_).subspan(i * words_each_, words_each_);
  return {words[0], std::min(words[1], most_age), std::min(words[2], most_age),
          words.subspan(counter_words, width_), words.subspan(counter_words + width_)};
}

void SavedWalks::add(const Walk& walk) {
  const std::size_t end = words_.size() + words_each_;
  words_.insert(words_.end(), {walk.seed, walk.age, walk.trail});
  words_.insert(words_.end(), walk.x.begin(), walk.x.end());
  if (words_.size() != end) words_.insert(words_.end(), walk.y.begin(), walk.y.end());
}

void SavedWalks::add(std::string_view bytes) {
  if (bytes.size() % (words_each_ * sizeof(Limb)) != 0) throw Error("not a record of walks");
  const std::size_t before = words_.size();
  words_.resize(before + bytes.size() / sizeof(Limb));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words_.data() + before));
}

std::string SavedWalks::bytes(std::size_t first, std::size_t count) const {
  if (first >= size()) return {};
  return {reinterpret_cast<const char*>(&words_[first * words_each_]),
          std::min(count, size() - first) * words_each_ * sizeof(Limb)};
}

void SavedWalks::keep_latest() {
  const SavedWalks all = *this;
  std::vector<std::size_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(all[i].seed, ~all[i].age); });
  words_.clear();
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || all[order[i]].seed != all[order[i - 1]].seed) add(all[order[i]]);
  }
}

}  // namespace modlane::dlog
