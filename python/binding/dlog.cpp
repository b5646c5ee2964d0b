#include "modlane/dlog.hpp"

#include <nanobind/stl/tuple.h>

#include "binding.hpp"

namespace modlane::python {
namespace {

using Pair = std::optional<std::pair<Integer, Integer>>;

dlog::Point point(const Pair& xy) {
  if (!xy) return {};
  return {{xy->first, xy->second}};
}

dlog::Instance make_instance(const Integer& p, const Integer& a, const Integer& b, const Integer& n,
                             const Pair& base, const Pair& interval) {
  dlog::Instance instance{p, a, b, n, point(base), {}};
  if (interval) instance.interval = {interval->first, interval->second};
  return dlog::checked(std::move(instance));
}

dlog::Instance aimed_at(dlog::Instance instance, const Pair& target) {
  instance.target = point(target);
  return dlog::checked(std::move(instance));
}

std::optional<Integer> solve(const dlog::Instance& instance, const Engine& engine,
                             std::size_t memory, double miss_chance) {
  dlog::Solver solver(engine, instance, {memory, miss_chance});
  while (solver.step()) Interrupter::poll();
  return solver.answer().k;
}

}  // namespace

void bind_dlog(nb::module_& module) {
  module.def("curve_numbers", [](const Curve& curve) {
    const Weierstrass& c = curve.parameters();
    return std::tuple(c.p, c.a, c.b, c.order, std::pair(c.x, c.y));
  });
  nb::class_<dlog::Instance>(module, "Logarithm")
      .def_static("make", &make_instance, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg().none(), nb::arg().none(), unlocked())
      .def("aimed_at", &aimed_at, nb::arg().none(), unlocked())
      .def("solve", &solve, unlocked());
}

}  // namespace modlane::python
