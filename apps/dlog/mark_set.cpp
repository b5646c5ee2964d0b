#include "apps/dlog/mark_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace modlane::dlog {

// While it grows for the last time, it holds half as many slots again.
MarkSet::MarkSet(std::size_t memory)
    : most_slots_(std::bit_floor(memory / 3 * 2 / sizeof(Mark))), slots_(1024) {}

Mark& MarkSet::slot_for(const Mark& mark) {
  std::size_t at = home(mark);
  while (slots_[at].origin != 0 && slots_[at].key != mark.key) at = (at + 1) & (slots_.size() - 1);
  return slots_[at];
}

std::optional<Mark> MarkSet::insert(const Mark& mark) {
  if (mark.rarity() < least_rarity_ || mark.origin == 0) return {};
  Mark& slot = slot_for(mark);
  if (slot.origin != 0) return slot;
  slot = mark;
  ++size_;
  while (size_ > slots_.size() / 4 * 3) slots_.size() < most_slots_ ? grow() : thin();
  return {};
}

void MarkSet::grow() {
  for (const Mark& mark : std::exchange(slots_, std::vector<Mark>(2 * slots_.size()))) {
    if (mark.origin != 0) slot_for(mark) = mark;
  }
}

// In place. From an empty slot on, each mark can only move to a slot that has been visited.
void MarkSet::thin() {
  ++least_rarity_;
  const std::size_t first = std::ranges::find(slots_, 0U, &Mark::origin) - slots_.begin();
  for (std::size_t i = 1; i < slots_.size(); ++i) {
    const Mark mark = std::exchange(slots_[(first + i) & (slots_.size() - 1)], {});
    if (mark.origin == 0) continue;
    if (mark.rarity() < least_rarity_) {
      --size_;
    } else {
      slot_for(mark) = mark;
    }
  }
}

}  // namespace modlane::dlog
