// What lasts between calls: batches, states, and the plans that place them.
#include <nanobind/ndarray.h>

#include <stdexcept>

#include "binding.hpp"
#include "modlane/state.hpp"

namespace modlane::python {
namespace {

using O = const Operand&;

using P = const Positions&;

// A negative index counts from the end.
Positions from_indices(
    const nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>& indices,
    std::int64_t size) {
  Positions positions;
  positions.items.reserve(indices.size());
  for (const std::int64_t index : std::span(indices.data(), indices.size())) {
    if (index < -size || index >= size) {
      throw std::out_of_range("there is no item " + std::to_string(index) + " among " +
                              std::to_string(size));
    }
    positions.items.push_back(index < 0 ? index + size : index);
  }
  return positions;
}

// The indices of a range that lies within the items.
Positions from_range(std::int64_t first, std::int64_t step, std::int64_t count) {
  Positions positions;
  positions.items.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) positions.items.push_back(first + i * step);
  return positions;
}

std::vector<std::pair<std::size_t, Status>> failures(const Batch& batch) {
  std::vector<std::pair<std::size_t, Status>> all;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (batch.status(i) != Status::ok) all.emplace_back(i, batch.status(i));
  }
  return all;
}

void bind_batch(nb::module_& module) {
  using B = const Batch&;
  // Pickles hold these names.
  nb::enum_<Status>(module, "Status")
      .value("ok", Status::ok)
      .value("no_inverse", Status::no_inverse)
      .value("modulus_not_positive", Status::modulus_not_positive)
      .value("modulus_too_large", Status::modulus_too_large)
      .value("operand_too_large", Status::operand_too_large)
      .value("reduction_does_not_fit", Status::reduction_does_not_fit);
  nb::class_<Batch>(module, "Batch")
      .def("size", &Batch::size)
      .def("statuses", &statuses<Batch>)
      .def("failures", &failures)
      .def("modulus", &Batch::modulus)
      .def("moduli", &Batch::moduli)
      .def(
          "read", [](B a) { return a.read(); }, unlocked())
      .def(
          "gather", [](B a, P chosen) { return a.gather(chosen.items); }, unlocked())
      .def(
          "add", [](B a, O b) { return a + b; }, unlocked())
      .def(
          "sub", [](B a, O b) { return a - b; }, unlocked())
      .def(
          "sub_from", [](B a, O b) { return b - a; }, unlocked())
      .def(
          "mul", [](B a, O b) { return a * b; }, unlocked())
      .def("inv", nb::overload_cast<B>(&inv), unlocked())
      .def(
          "pow", [](B a, O e, bool vartime) { return vartime ? pow_vartime(a, e) : pow(a, e); },
          unlocked())
      .def("cumprod", &cumprod, unlocked());
  module.def("scan", &scan, unlocked());
}

// python/modlane lets one thread at a time use a state.
void bind_state(nb::module_& module) {
  using std::size_t;
  nb::class_<State>(module, "State")
      .def_static(
          "make",
          [](const Engine& engine, O m, size_t items, size_t residues, size_t words) {
            return State(engine, m, items, residues, words);
          },
          unlocked())
      .def_static(
          "like",
          [](const Batch& like, size_t residues, size_t words) {
            return State(like, residues, words);
          },
          unlocked())
      .def(
          "operand", [](State& state) { return Operand(state); }, nb::keep_alive<0, 1>())
      .def("statuses", &statuses<State>)
      .def(
          "read",
          [](const State& state, size_t at, const Positions* chosen) {
            return chosen != nullptr ? state.read(at, chosen->items) : state.read(at);
          },
          nb::arg(), nb::arg().none(), unlocked())
      .def(
          "read_word",
          [](const State& state, size_t at, const Positions* chosen) {
            return chosen != nullptr ? state.read_word(at, chosen->items) : state.read_word(at);
          },
          nb::arg(), nb::arg().none(), unlocked())
      .def(
          "replace",
          [](State& state, size_t at, P chosen, O values) {
            state.replace(at, chosen.items, values);
          },
          unlocked())
      .def(
          "replace_word",
          [](State& state, size_t at, P chosen, const std::vector<std::uint32_t>& values) {
            state.replace_word(at, chosen.items, values);
          },
          unlocked())
      .def(
          "reset",
          [](State& state, const Positions* chosen) {
            chosen != nullptr ? state.reset(chosen->items) : state.reset();
          },
          nb::arg().none(), unlocked());
}

void bind_plan(nb::module_& module) {
  nb::enum_<Hardware>(module, "Hardware")
      .value("processor", Hardware::processor)
      .value("device", Hardware::device)
      .value("simulator", Hardware::simulator);
  nb::class_<Work>(module, "Work").def(nb::init<std::size_t, double, bool>());
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "for_modulus",
          [](const Engine& engine, const Integer& m, const Work& work) {
            return engine.plan(Modulus(m), work);
          },
          unlocked())
      .def_static(
          "for_length",
          [](const Engine& engine, std::size_t length, const Work& work) {
            return engine.plan(length, work);
          },
          unlocked())
      .def_ro("engine", &Plan::engine)
      .def_ro("hardware", &Plan::hardware)
      .def_ro("workers", &Plan::workers)
      .def_ro("grain", &Plan::grain)
      .def_ro("fewest_items", &Plan::fewest_items)
      .def_ro("best_items", &Plan::best_items)
      .def_ro("items_at_once", &Plan::items_at_once)
      .def_ro("longest_bits", &Plan::longest_bits)
      .def_ro("residue_bytes", &Plan::residue_bytes)
      .def_ro("most_array_residues", &Plan::most_array_residues)
      .def_ro("product_seconds", &Plan::product_seconds)
      .def("seconds", &Plan::seconds);
}

}  // namespace

void bind_resident(nb::module_& module) {
  nb::class_<Positions>(module, "Positions")
      .def_static("of_indices", &from_indices, nb::arg().noconvert(), nb::arg())
      .def_static("of_range", &from_range)
      .def("size", [](P chosen) { return chosen.items.size(); });
  bind_batch(module);
  bind_state(module);
  bind_plan(module);
}

}  // namespace modlane::python
