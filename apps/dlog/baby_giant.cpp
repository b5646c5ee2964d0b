#include "apps/dlog/baby_giant.hpp"

#include <unordered_map>

namespace modlane::dlog {

// An x stands for two points, so `reach` baby steps serve a giant step of 2 reach + 1.
std::optional<Integer> baby_giant(const Problem& problem) {
  const Group& group = problem.group;
  const long reach = Integer(sqrt(problem.count / 2)).get_si();
  // By x's lowest word, which is all that tells infinity from others: each match is verified.
  const auto key = [](const Point& point) { return point ? point->x.get_ui() : ~0UL; };
  std::unordered_multimap<unsigned long, long> babies(reach + 1);
  Point point;
  for (long i = 0; i <= reach; ++i, point = group.add(point, problem.base)) {
    babies.emplace(key(point), i);
  }

  const Point stride = group.times(-(2 * reach + 1), problem.base);
  point = problem.target;
  for (long middle = 0; middle - reach < problem.count; middle += 2 * reach + 1) {
    for (auto [baby, end] = babies.equal_range(key(point)); baby != end; ++baby) {
      for (const long t : {middle - baby->second, middle + baby->second}) {
        if (t >= 0 && t < problem.count && problem.solved_by(t)) return t;
      }
    }
    point = group.add(point, stride);
  }
  return {};
}

}  // namespace modlane::dlog
