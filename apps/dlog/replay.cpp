#include "apps/dlog/replay.hpp"

namespace modlane::dlog {

Replay::Replay(const IterationFunction& iteration, const Coefficients& start, std::uint64_t age)
    : iteration_(&iteration),
      coefficients_(start),
      point_(iteration.point(start)),
      hash_(iteration.hash(residue_of(point_))),
      age_(age - age % IterationFunction::long_cycle_check) {}

void Replay::step() {
  const Group& group = iteration_->problem().group;
  const bool checking = age_++ % IterationFunction::long_cycle_check != 0;
  const bool escape = group.is_curve() && checking && hash_ == least_;
  if (!checking || hash_ < least_) least_ = hash_;
  const Jump& jump = iteration_->jumps()[iteration_->jump_index(hash_, escape)];
  if (group.is_curve() && mpz_odd_p(iteration_->hash(point_->y).get_mpz_t()) != 0) {
    point_ = group.add(point_, group.negate(jump.point));
    coefficients_.a -= jump.distance;
  } else {
    point_ = group.add(point_, jump.point);
    coefficients_.a += jump.distance;
  }
  hash_ = iteration_->hash(residue_of(point_));
}

bool Replay::advance_to(const DistinguishedPoint& goal, std::uint64_t steps) {
  // A cycle costs a replay at most two cycle checks, and a lane at least three steps.
  const auto too_old = [&] {
    return age_ / IterationFunction::long_cycle_check >> goal.age_bits() != 0;
  };
  for (; point_ && key_of(*iteration_, hash_) != goal.key && !too_old(); step()) {
    if (steps-- == 0) return false;
  }
  return true;
}

}  // namespace modlane::dlog
