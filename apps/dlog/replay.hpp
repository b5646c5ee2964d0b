// Walks carry no coefficients on the lanes. So the two walks of a collision are taken again in GMP.
#pragma once

#include "apps/dlog/distinguished_points.hpp"

namespace modlane::dlog {

class Replay {
 public:
  // The iteration function must outlive it. An age of an earlier replay goes with its coefficients.
  Replay(const IterationFunction& iteration, const Coefficients& start, std::uint64_t age = 0);

  // It visits the points that a lane does, though it may go round a cycle more or less often.
  void step();
  // Takes at most `steps`, and tells whether the walk has reached the point or is too long ever to.
  bool advance_to(const DistinguishedPoint& goal, std::uint64_t steps);

  [[nodiscard]] const Point& point() const { return point_; }
  [[nodiscard]] const Coefficients& coefficients() const { return coefficients_; }
  [[nodiscard]] std::uint64_t age() const { return age_; }

 private:
  const IterationFunction* iteration_;
  Coefficients coefficients_;
  Point point_;
  Integer hash_;
  Integer least_;  // The least hash since this cycle check began.
  std::uint64_t age_;
};

}  // namespace modlane::dlog
