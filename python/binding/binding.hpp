// modlane._core: the C++ API almost as it is. python/modlane checks arguments and documents it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "integers.hpp"
#include "modlane/item_results.hpp"
#include "modlane/operand.hpp"
#include "modlane/results.hpp"
#include "modlane/status.hpp"
#include "modlane/wiped.hpp"
#include "unlocked.hpp"

namespace modlane::python {

namespace nb = nanobind;

// Numbers of one width, one after another, such as those of a modlane.Secret.
struct SecretLimbs {
  WipedRows limbs;

  [[nodiscard]] Operand::SharedLimbs shared() const { return {limbs}; }
};

// Each of its items must be set before Python sees it.
inline nb::object new_list(std::size_t size) {
  nb::object list = nb::steal(PyList_New(static_cast<Py_ssize_t>(size)));
  if (!list.is_valid()) throw nb::python_error();
  return list;
}

// Takes over the item, which is null if Python could not make it.
inline void set_item(nb::handle list, std::size_t index, PyObject* item) {
  if (item == nullptr) throw nb::python_error();
  PyList_SET_ITEM(list.ptr(), index, item);
}

// From `first` on, with None for an item that failed.
inline void set_items(nb::handle list, std::size_t first, const Results& results) {
  const bool ok = results.ok();
  for (std::size_t i = 0, size = results.size(); i < size; ++i) {
    const bool good = ok || results.status(i) == Status::ok;
    set_item(list, first + i, good ? make_int(results.limbs(i)) : Py_NewRef(Py_None));
  }
}

// Chosen items of a batch, a state or points.
struct Positions {
  std::vector<std::size_t> items;
};

// None at all if every item is ok.
template <class Items>
std::vector<std::string_view> statuses(const Items& items) {
  if constexpr (requires { items.ok(); }) {
    if (items.ok()) return {};
  }
  const std::size_t size = items.size();
  std::size_t good = 0;
  while (good < size && items.status(good) == Status::ok) ++good;
  std::vector<std::string_view> all(good == size ? 0 : size);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = describe(items.status(i));
  return all;
}

// The values, with nothing for an item that failed, and then the statuses as above.
template <class T>
std::pair<std::vector<std::optional<T>>, std::vector<std::string>> with_statuses(
    const ItemResults<T>& items) {
  std::vector<std::optional<T>> values(items.size());
  std::vector<std::string> causes(items.ok() ? 0 : items.size(), "ok");
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (items.failure(i).empty()) {
      values[i] = items[i];
    } else {
      causes[i] = items.failure(i);
    }
  }
  return {std::move(values), std::move(causes)};
}

// The call's arguments keep the function alive. A reference of its own would take the GIL to let
// go, which crashes a daemon thread while Python exits.
inline std::function<void(std::string_view)> borrowed(nb::handle function) {
  if (function.is_none()) return {};
  return [function](std::string_view text) {
    const nb::gil_scoped_acquire acquire;
    function(text);
  };
}

void bind_arithmetic(nb::module_& module);
void bind_direct(nb::module_& module);
void bind_formulas(nb::module_& module);
void bind_resident(nb::module_& module);
void bind_factoring(nb::module_& module);
void bind_number_theory(nb::module_& module);
void bind_paillier(nb::module_& module);
void bind_ecm(nb::module_& module);
void bind_curves(nb::module_& module);
void bind_dlog(nb::module_& module);

}  // namespace modlane::python
