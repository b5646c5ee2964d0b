#include "apps/dlog/distinguished_points.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace modlane::dlog {

Mask is_distinguished(const IterationFunction& iteration, const Residue& hash, unsigned dp_bits) {
  Word set = bits(hash, iteration.index_bits(), std::min(dp_bits, 32U));
  if (dp_bits > 32) set = set | bits(hash, iteration.index_bits() + 32, dp_bits - 32);
  return set == 0;
}

std::uint64_t key_of(const IterationFunction& iteration, const Integer& hash) {
  std::uint64_t mixed = 0;
  for (std::size_t i = 0; i < mpz_size(hash.get_mpz_t()); ++i) {
    mixed += mpz_getlimbn(hash.get_mpz_t(), static_cast<mp_size_t>(i));
    for (int round = 0; round < 2; ++round) mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U;
  }
  const mp_bitcnt_t zeros =
      mpz_scan1(hash.get_mpz_t(), iteration.index_bits()) - iteration.index_bits();
  return mixed / 64 * 64 + std::min<mp_bitcnt_t>(zeros, 63);
}

DistinguishedPoint DistinguishedPoint::of(const IterationFunction& iteration, const Integer& hash,
                                          std::uint64_t seed, std::uint64_t age) {
  return {key_of(iteration, hash), seed * 64 + std::bit_width(age)};
}

std::string WorkReport::bytes() const {
  std::string all(reinterpret_cast<const char*>(&steps), sizeof steps);
  return all.append(reinterpret_cast<const char*>(points.data()),
                    points.size() * sizeof(DistinguishedPoint));
}

WorkReport WorkReport::read(std::string_view bytes) {
  if (bytes.size() % sizeof(DistinguishedPoint) != sizeof steps)
    throw Error("not a record of points");
  WorkReport report{0, std::vector<DistinguishedPoint>(bytes.size() / sizeof(DistinguishedPoint))};
  std::memcpy(&report.steps, bytes.data(), sizeof steps);
  std::ranges::copy(bytes.substr(sizeof steps), reinterpret_cast<char*>(report.points.data()));
  return report;
}

// While the table grows for the last time, it holds half as many slots again.
PointTable::PointTable(std::size_t memory)
    : most_slots_(std::bit_floor(memory / 3 * 2 / sizeof(DistinguishedPoint))), slots_(1024) {}

DistinguishedPoint& PointTable::slot_for(const DistinguishedPoint& point) {
  std::size_t at = home(point);
  while (slots_[at].origin != 0 && slots_[at].key != point.key) at = (at + 1) & (slots_.size() - 1);
  return slots_[at];
}

std::optional<DistinguishedPoint> PointTable::insert(const DistinguishedPoint& point) {
  if (point.zero_bits() < least_dp_bits_ || point.origin == 0) return {};
  DistinguishedPoint& slot = slot_for(point);
  if (slot.origin != 0) return slot;
  slot = point;
  ++size_;
  while (size_ > slots_.size() / 4 * 3) slots_.size() < most_slots_ ? grow() : thin();
  return {};
}

std::optional<DistinguishedPoint> PointTable::find(const DistinguishedPoint& point) {
  const DistinguishedPoint& slot = slot_for(point);
  return slot.origin != 0 ? std::optional(slot) : std::nullopt;
}

void PointTable::grow() {
  for (const DistinguishedPoint& point :
       std::exchange(slots_, std::vector<DistinguishedPoint>(2 * slots_.size()))) {
    if (point.origin != 0) slot_for(point) = point;
  }
}

// Drops about half the points, in place. From an empty slot on, each point can only move to a slot
// that has been visited.
void PointTable::thin() {
  ++least_dp_bits_;
  const std::size_t first =
      std::ranges::find(slots_, 0U, &DistinguishedPoint::origin) - slots_.begin();
  for (std::size_t i = 1; i < slots_.size(); ++i) {
    const DistinguishedPoint point = std::exchange(slots_[(first + i) & (slots_.size() - 1)], {});
    if (point.origin == 0) continue;
    if (point.zero_bits() < least_dp_bits_) {
      --size_;
    } else {
      slot_for(point) = point;
    }
  }
}

}  // namespace modlane::dlog
