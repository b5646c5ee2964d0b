// Pollard's rho fits the operation set. Plain values steer its walk, so it is the same in every
// radix and under every reduction, and walks from different machines can meet.
#include "tests/sketches/affine_curve.hpp"
#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

constexpr unsigned step_bits = 6;
constexpr unsigned distinguishing_bits = 4;
constexpr int slice = 24;

// Walks each lane to its first distinguished point, and emits that with its distance.
auto walk(const std::vector<AffinePoint>& steps, Residue x, Residue y) {
  const Array step_x(steps.size());
  const Array step_y(steps.size());
  for (int i = 0; i < std::ssize(steps); ++i) {
    step_x.store(i, steps[i].x);
    step_y.store(i, steps[i].y);
  }
  Mask done(false);
  repeat_until_vartime(slice, [&](const Index& round) {
    const Word choice = bits(x, 0, step_bits);
    const Residue other_x = step_x.gather_vartime(choice);
    const Residue slope = (step_y.gather_vartime(choice) - y) * inv_where(!done, other_x - x);
    const Residue next_x = sqr(slope) - x - other_x;
    y = select(done, y, slope * (x - next_x) - y);
    x = select(done, x, next_x);
    const Mask distinguished = bits(x, step_bits, distinguishing_bits) == 0;
    emit_vartime(distinguished & !done, x, Word(round + 1));
    return done = distinguished;
  });
  return std::pair(x, y);
}

BACKEND_TEST_CASE("rho walks to the same distinguished points everywhere", "[sketch]") {
  const AffineCurve curve{1099511627791, 0, -3};
  const AffinePoint g{433925535299, 153111413303};
  std::vector<AffinePoint> steps(1U << step_bits);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = curve.times(1000 + i * i, g);

  std::array<Numbers, 2> starts;
  std::array<Numbers, 2> ends;
  std::vector<Emitted> distinguished;
  for (std::size_t item = 0; item < 37; ++item) {
    AffinePoint point = curve.times(1 + item, g);
    starts[0].push_back(point.x);
    starts[1].push_back(point.y);
    for (std::uint32_t distance = 1; distance <= slice; ++distance) {
      point = curve.add(point, steps[bits_of(point.x, 0, step_bits)]);
      if (bits_of(point.x, step_bits, distinguishing_bits) != 0) continue;
      distinguished.push_back({item, distance, point.x});
      break;
    }
    ends[0].push_back(point.x);
    ends[1].push_back(point.y);
  }
  // Some walks end within the slice, and some do not.
  REQUIRE(!distinguished.empty());
  REQUIRE(distinguished.size() < ends[0].size());

  const Formula formula([&](const Residue& x, const Residue& y) { return walk(steps, x, y); });
  for_each_method(backend, curve.p, [&](const Engine& method) {
    const Results results = method.run(formula, {starts[0], starts[1]}, curve.p);
    CHECK_ITEMS(results, itself, ends[0]);
    CHECK_ITEMS(results.output(1), itself, ends[1]);
    CHECK(spell(results.emitted()) == spell(distinguished));
  });
}

}  // namespace
}  // namespace modlane::test
