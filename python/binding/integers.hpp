// Python's integers to and from GMP's. Neither way is constant time.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <span>
#include <vector>

#include "modlane/operand.hpp"
#include "modlane/wiped.hpp"

namespace modlane::python {

/// The items of a list as an operand, in one block of limbs. Allocating an Integer for each would
/// take longer than their products.
class Numbers {
 public:
  Numbers();

  /// False, with nothing added, unless the item is an int or an mpz. It runs no Python code.
  bool append(PyObject* item);
  /// Throws a TypeError that names the first item with no __index__, counting from `first`.
  void append_all(const nanobind::tuple& items, std::size_t first = 0);
  void clear();

  /// Views that last until the numbers change.
  std::span<const Integer> integers();
  /// The same, or where all are words an array of those, whose declared length is 64 bits.
  Operand operand();

 private:
  Limb* add_item(std::size_t limbs, bool negative);

  const void* mpz_type_;
  WipedRows limbs_;  // At least one for each item.
  std::size_t used_ = 0;
  std::vector<__mpz_struct> views_;
  bool any_negative_ = false;
};

/// Takes whatever has __index__. False, with no Python error set, for anything else.
bool read_int(PyObject* object, Integer& value) noexcept;

/// A new reference, or null with a Python error set.
PyObject* make_int(std::span<const Limb> magnitude) noexcept;
PyObject* make_int(const Integer& value) noexcept;

}  // namespace modlane::python

template <>
struct nanobind::detail::type_caster<modlane::Integer> {
  NB_TYPE_CASTER(modlane::Integer, const_name("int"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return modlane::python::read_int(source.ptr(), value);
  }
  static handle from_cpp(const modlane::Integer& source, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return modlane::python::make_int(source);
  }
};
