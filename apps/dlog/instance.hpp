// An instance that has been checked, and its map to the group in which the solver works.
#pragma once

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

class CheckedInstance {
 public:
  // Throws as checked() does, but ignores the target.
  explicit CheckedInstance(Instance instance);

  // Its numbers are reduced, and its points are in the form that it names.
  [[nodiscard]] const Instance& given() const { return given_; }
  // A curve of any form has become a short Weierstrass one.
  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Point& base() const { return base_; }

  [[nodiscard]] Integer low() const { return given_.interval ? given_.interval->low : 0; }

  // Both throw Error, with the cause, if the target has failed or is not in the group.
  [[nodiscard]] Point reduced(const Target& target) const;
  [[nodiscard]] Point image(const Target& target) const { return map(reduced(target)); }

  // Checkpoints know a target by this line, so it is part of their format. Throws as above.
  [[nodiscard]] std::string line(const Target& target) const;

 private:
  [[nodiscard]] Point reduced(Point point, const char* name) const;
  [[nodiscard]] Point map(const Point& point) const;

  Instance given_;
  Group group_;
  Point base_;
  std::string line_start_;
};

}  // namespace modlane::dlog
