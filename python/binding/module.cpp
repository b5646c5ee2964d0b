#include <system_error>

#include "binding.hpp"
#include "modlane/status.hpp"

NB_MODULE(_core, module) {
  using namespace modlane::python;
  // A daemon thread's objects outlive the interpreter, through no fault of the binding.
  nb::set_leak_warnings(false);
  module.attr("version") = MODLANE_VERSION;
  const nb::exception<modlane::Error> error(module, "Error", PyExc_ValueError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::system_error& failure) {
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(failure.code().value(), failure.what()).ptr());
    }
  });
  module.def("start_process", &Unlocked::start_process);
  Py_AtExit(&Unlocked::end_process);
  bind_arithmetic(module);
  bind_direct(module);
  bind_formulas(module);
  bind_resident(module);
  bind_factoring(module);
  bind_number_theory(module);
  bind_paillier(module);
  bind_ecm(module);
  bind_curves(module);
  bind_dlog(module);
}
