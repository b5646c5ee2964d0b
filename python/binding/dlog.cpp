#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "modlane/dlog_files.hpp"

namespace modlane::python {
namespace {

using Pair = std::optional<std::pair<Integer, Integer>>;
using PlainTarget = std::tuple<Pair, bool, std::string>;  // The members of a dlog::Target.
using Logarithms = std::pair<std::vector<std::optional<Integer>>, std::vector<std::string>>;

dlog::Point point(const Pair& xy) {
  if (!xy) return {};
  return {{xy->first, xy->second}};
}

std::optional<dlog::Interval> interval_of(const Pair& ends) {
  if (!ends) return {};
  return {{ends->first, ends->second}};
}

std::vector<dlog::Target> to_targets(const std::vector<PlainTarget>& plain) {
  std::vector<dlog::Target> targets;
  targets.reserve(plain.size());
  for (const auto& [xy, either_sign, failure] : plain)
    targets.push_back({point(xy), either_sign, failure});
  return targets;
}

std::vector<PlainTarget> to_plain(const std::vector<dlog::Target>& targets) {
  std::vector<PlainTarget> plain;
  plain.reserve(targets.size());
  for (const auto& [xy, either_sign, failure] : targets) {
    plain.emplace_back(xy ? Pair({xy->x, xy->y}) : Pair(), either_sign, failure);
  }
  return plain;
}

Logarithms run_solver(dlog::Solver& solver, nb::handle progress) {
  const dlog::Notify report = borrowed(progress);
  solver.run({report, report});
  auto [answers, statuses] = with_statuses(solver.answers());
  std::vector<std::optional<Integer>> logarithms;
  logarithms.reserve(answers.size());
  for (const std::optional<dlog::Answer>& answer : answers)
    logarithms.push_back(answer ? answer->k : std::nullopt);
  return {std::move(logarithms), std::move(statuses)};
}

// The checkpoint is saved and unlocked on any way out, KeyboardInterrupt included.
Logarithms find_logarithms(const dlog::Instance& instance, const std::vector<PlainTarget>& plain,
                           const Engine& engine, std::optional<std::size_t> memory,
                           double miss_chance,
                           const std::optional<std::filesystem::path>& checkpoint,
                           nb::handle progress, nb::handle warn) {
  const std::vector<dlog::Target> targets = to_targets(plain);
  dlog::Settings settings{memory, miss_chance};
  std::optional<dlog::PointFile> file;
  if (const std::string job = checkpoint ? dlog::describe(instance, targets) : ""; !job.empty()) {
    settings.journal = &file.emplace(*checkpoint, job, borrowed(warn));
  }
  dlog::Solver solver(engine, instance, targets, settings);
  Logarithms found = run_solver(solver, progress);
  if (file && found.second.empty()) file->drop_unused();
  if (file) file->flush();
  return found;
}

}  // namespace

void bind_dlog(nb::module_& module) {
  nb::class_<dlog::Instance>(module, "DlogInstance")
      .def_static(
          "make",
          [](int form, const Integer& p, const Integer& a, const Integer& b, const Integer& n,
             const Pair& base, const Pair& interval) {
            return dlog::Instance{
                p, a, b, n, point(base), {}, interval_of(interval), static_cast<dlog::Form>(form)};
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def_static(
          "named",
          [](std::string_view curve, const Pair& interval) {
            return dlog::instance_on(curve, {}, interval_of(interval));
          },
          nb::arg(), nb::arg().none())
      .def(
          "targets_at",
          [](const dlog::Instance& instance, const std::vector<Integer>& xs) {
            return to_plain(dlog::targets_at(instance, xs));
          },
          unlocked());
  module.def("decode_targets", [](std::string_view curve, const std::vector<nb::bytes>& encoded) {
    std::vector<Bytes> views;
    views.reserve(encoded.size());
    for (const nb::bytes& each : encoded)
      views.emplace_back(static_cast<const std::uint8_t*>(each.data()), each.size());
    const Unlocked released;
    return to_plain(dlog::decode_targets(curve, views));
  });
  module.def("find_logarithms", &find_logarithms, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), unlocked());
  nb::class_<dlog::Solver>(module, "DlogSolver")
      .def_static(
          "make",
          [](const dlog::Instance& instance, const Engine& engine,
             std::optional<std::size_t> memory, double miss_chance, std::size_t targets) {
            return dlog::Solver(
                engine, instance, {},
                {.memory = memory, .miss_chance = miss_chance, .expected_targets = targets});
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), unlocked())
      .def(
          "solve",
          [](dlog::Solver& solver, const std::vector<PlainTarget>& targets, nb::handle progress) {
            solver.retarget(to_targets(targets));
            return run_solver(solver, progress);
          },
          nb::arg(), nb::arg().none(), unlocked());
}

}  // namespace modlane::python
