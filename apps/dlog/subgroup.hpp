#pragma once

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

// Whether the target is a multiple of the base, whose order is n. If n is only a multiple of that,
// a `false` is still right.
bool in_subgroup(const Group& group, const Point& base, const Point& target, const Integer& n);

}  // namespace modlane::dlog
