#include "binding.hpp"
#include "modlane/formula.hpp"

namespace modlane::python {
namespace {

using R = const Residue&;
using M = const Mask&;
using I = const Index&;

// `body` takes the parameters, of which those marked in `scalars` are not reduced.
Formula record(const std::vector<bool>& scalars, const nb::callable& body) {
  return Formula::record([&](Signature& signature) {
    nb::list parameters;
    for (const bool scalar : scalars) {
      parameters.append(scalar ? nb::cast(signature.scalar()) : nb::cast(signature.residue()));
    }
    for (const nb::handle output : body(parameters)) {
      if (nb::isinstance<Mask>(output)) {
        signature.output(nb::cast<M>(output));
      } else {
        signature.output(nb::cast<R>(output));
      }
    }
  });
}

// Python rebinds names where C++ assigns, so the loop's variables live here.
std::vector<Residue> loop(I count, std::vector<Residue> state, const nb::callable& body) {
  repeat(count, [&](Index round) {
    const auto next =
        nb::cast<std::vector<Residue>>(body(std::move(round), std::vector<Residue>(state)));
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = next.at(i);
  });
  return state;
}

}  // namespace

void bind_formulas(nb::module_& module) {
  nb::class_<Index>(module, "Index")
      .def(nb::init<std::int64_t>())
      .def("add", [](I a, I b) { return a + b; })
      .def("sub", [](I a, I b) { return a - b; })
      .def("mul", [](I a, I b) { return a * b; });
  nb::class_<Mask>(module, "Mask")
      .def(nb::init<bool>())
      .def("both", [](M a, M b) { return a & b; })
      .def("either", [](M a, M b) { return a | b; })
      .def("differ", [](M a, M b) { return a ^ b; });
  nb::class_<Scalar>(module, "Scalar")
      .def("length", &Scalar::length)
      .def("negative", &Scalar::negative)
      .def("bit", &Scalar::bit);
  nb::class_<Residue>(module, "Residue")
      .def(nb::init<const Integer&>())
      .def("add", [](R a, R b) { return a + b; })
      .def("sub", [](R a, R b) { return a - b; })
      .def("mul", [](R a, R b) { return a * b; })
      .def("neg", [](R a) { return -a; })
      .def("div", [](R a, R b) { return a / b; })
      .def("pow_scalar", [](R a, const Scalar& e) { return pow(a, e); })
      .def("pow_constant", [](R a, const Integer& e) { return pow(a, e); })
      .def("equal", [](R a, R b) { return a == b; })
      .def("less", [](R a, R b) { return a < b; });
  nb::class_<Formula>(module, "Formula")
      .def_static("record", &record)
      .def("listing", &Formula::listing);
  module.def("select", [](M mask, R a, R b) { return select(mask, a, b); });
  module.def("repeat", &loop);
}

}  // namespace modlane::python
