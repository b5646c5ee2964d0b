#include "integers.hpp"

namespace modlane::python {

namespace nb = nanobind;

bool read_int(PyObject* object, Integer& value) noexcept {
  const nb::object number = nb::steal(PyNumber_Index(object));
  if (!number.is_valid()) {
    PyErr_Clear();
    return false;
  }
  // Two's complement, with room for the sign.
  const auto size = static_cast<mp_size_t>(_PyLong_NumBits(number.ptr()) / 64 + 1);
  Limb* limbs = mpz_limbs_write(value.get_mpz_t(), size);
#if PY_VERSION_HEX >= 0x030D0000
  PyLong_AsNativeBytes(number.ptr(), limbs, 8 * size, Py_ASNATIVEBYTES_LITTLE_ENDIAN);
#else
  _PyLong_AsByteArray(reinterpret_cast<PyLongObject*>(number.ptr()),
                      reinterpret_cast<unsigned char*>(limbs), 8 * size, 1, 1);
#endif
  const bool negative = limbs[size - 1] >> 63 != 0;
  if (negative) mpn_neg(limbs, limbs, size);
  mpz_limbs_finish(value.get_mpz_t(), negative ? -size : size);
  return true;
}

PyObject* make_int(std::span<const Limb> magnitude) noexcept {
  return _PyLong_FromByteArray(reinterpret_cast<const unsigned char*>(magnitude.data()),
                               magnitude.size_bytes(), 1, 0);
}

PyObject* make_int(const Integer& value) noexcept {
  mpz_srcptr number = value.get_mpz_t();
  nb::object magnitude = nb::steal(make_int(std::span(mpz_limbs_read(number), mpz_size(number))));
  return value < 0 && magnitude.is_valid() ? PyNumber_Negative(magnitude.ptr())
                                           : magnitude.release().ptr();
}

}  // namespace modlane::python
