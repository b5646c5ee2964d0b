#include "apps/dlog/starts.hpp"

namespace modlane::dlog {

std::pair<std::uint64_t, Coordinates> Starts::next() {
  for (;;) {
    const std::uint64_t seed = seed_++ % (std::uint64_t{1} << seed_bits);
    auto& [combination, point] = last_[walk_.tame(seed) ? 1 : 0];
    Combination wanted = walk_.start(seed);
    const auto [entry, is_new] =
        differences_.try_emplace({wanted.a - combination.a, wanted.b - combination.b});
    if (is_new) entry->second = walk_.point({entry->first.first, entry->first.second});
    point = walk_.problem().group.add(point, entry->second);
    combination = std::move(wanted);
    if (point) return {seed, *point};
  }
}

}  // namespace modlane::dlog
