#include "apps/dlog/trail.hpp"

namespace modlane::dlog {

Trail::Trail(const Walk& walk, const Combination& start)
    : walk_(&walk),
      combination_(start),
      point_(walk.point(start)),
      hash_(point_ ? walk.hash(point_->x) : 0) {}

void Trail::step() {
  const bool watching = age_++ % Walk::long_watch != 0;
  const bool escape = watching && hash_ == least_;
  if (!watching || hash_ < least_) least_ = hash_;
  const Jump& jump = walk_->jumps()[walk_->choice(hash_, escape)];
  const Group& group = walk_->problem().group;
  if (mpz_odd_p(walk_->hash(point_->y).get_mpz_t()) != 0) {
    point_ = group.add(point_, group.negate(jump.point));
    combination_.a -= jump.distance;
  } else {
    point_ = group.add(point_, jump.point);
    combination_.a += jump.distance;
  }
  hash_ = walk_->hash(point_->x);
}

bool Trail::approach(const Mark& mark, std::uint64_t steps) {
  // A cycle costs a trail at most two watches, and a lane at least three steps.
  const auto too_old = [&] { return age_ / Walk::long_watch >> mark.age_bits() != 0; };
  for (; point_ && key_of(*walk_, hash_) != mark.key && !too_old(); step()) {
    if (steps-- == 0) return false;
  }
  return true;
}

}  // namespace modlane::dlog
