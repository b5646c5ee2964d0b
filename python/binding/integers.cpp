#include "integers.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace modlane::python {

namespace nb = nanobind;

namespace {

// A view of an int's digits. Python's own conversions to and from bytes take several times as long.
class Digits {
 public:
  explicit Digits(PyObject* number) noexcept;

  [[nodiscard]] bool negative() const { return negative_; }
  [[nodiscard]] std::span<digit> digits() const { return digits_; }
  // How many the magnitude fills; none for 0.
  [[nodiscard]] std::size_t limbs() const {
    if (digits_.empty()) return 0;
    return ((digits_.size() - 1) * PyLong_SHIFT + std::bit_width(digits_.back()) + 63) / 64;
  }
  // Writes the magnitude to that many.
  void copy_to(Limb* limbs) const noexcept;

 private:
  std::span<digit> digits_;
  bool negative_;
};

// The start of gmpy2.h's MPZ_Object.
struct MpzObject {
  PyObject base;
  mpz_t value;
};

// Null unless the program has imported gmpy2. A static type lives as long as the process.
const void* mpz_type() {
  PyObject* const module = PyDict_GetItemString(PyImport_GetModuleDict(), "gmpy2");
  if (module == nullptr) return nullptr;
  const nb::object found = nb::getattr(module, "mpz", nb::none());
  auto* const type = reinterpret_cast<PyTypeObject*>(found.ptr());
  // A stand-in for gmpy2, written in Python, has another layout.
  const bool native = PyType_Check(found.ptr()) != 0 &&
                      PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) == 0 &&
                      std::string_view(type->tp_name).ends_with("mpz");
  return native ? type : nullptr;
}

#if PY_VERSION_HEX >= 0x030C0000
// The tag holds the number of digits above three flags, of which the lowest two are 1 - sign.
Digits::Digits(PyObject* number) noexcept
    : digits_(reinterpret_cast<PyLongObject*>(number)->long_value.ob_digit,
              reinterpret_cast<PyLongObject*>(number)->long_value.lv_tag >> _PyLong_NON_SIZE_BITS),
      negative_((reinterpret_cast<PyLongObject*>(number)->long_value.lv_tag & _PyLong_SIGN_MASK) ==
                2) {}
#else
Digits::Digits(PyObject* number) noexcept
    : digits_(reinterpret_cast<PyLongObject*>(number)->ob_digit, std::abs(Py_SIZE(number))),
      negative_(Py_SIZE(number) < 0) {}
#endif

void Digits::copy_to(Limb* limbs) const noexcept {
  Limb limb = 0;
  unsigned filled = 0;
  for (const Limb each : digits_) {
    limb |= each << filled;
    filled += PyLong_SHIFT;
    if (filled < 64) continue;
    filled -= 64;
    *limbs++ = limb;
    limb = each >> (PyLong_SHIFT - filled);
  }
  if (limb != 0) *limbs = limb;
}

}  // namespace

Numbers::Numbers() : mpz_type_(mpz_type()) {}

Limb* Numbers::add_item(std::size_t limbs, bool negative) {
  if (limbs > INT_MAX) throw std::bad_alloc();  // GMP's sizes are ints.
  const std::size_t first = std::exchange(used_, used_ + std::max<std::size_t>(limbs, 1));
  if (used_ > limbs_.size()) limbs_.resize(2 * used_);
  views_.push_back({0, static_cast<int>(negative ? 0 - limbs : limbs), nullptr});
  any_negative_ |= negative;
  limbs_[first] = 0;
  return &limbs_[first];
}

bool Numbers::append(PyObject* item) {
  if (PyLong_Check(item) != 0) {
    const Digits digits(item);
    digits.copy_to(add_item(digits.limbs(), digits.negative()));
    return true;
  }
  if (Py_TYPE(item) != mpz_type_) return false;
  const mpz_srcptr value = reinterpret_cast<const MpzObject*>(item)->value;
  std::copy_n(value->_mp_d, mpz_size(value), add_item(mpz_size(value), mpz_sgn(value) < 0));
  return true;
}

void Numbers::append_all(const nb::tuple& items, std::size_t first) {
  views_.reserve(views_.size() + items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    PyObject* const item = PyTuple_GET_ITEM(items.ptr(), i);
    if (append(item)) continue;
    const nb::object number = nb::steal(PyNumber_Index(item));
    if (!number.is_valid()) {
      PyErr_Clear();
      nb::raise_type_error("item %zu: expected an integer, not %s", first + i,
                           Py_TYPE(item)->tp_name);
    }
    append(number.ptr());
  }
}

void Numbers::clear() {
  used_ = 0;
  views_.clear();
  any_negative_ = false;
}

// An Integer is GMP's struct and no more. These are never changed or destroyed.
std::span<const Integer> Numbers::integers() {
  static_assert(sizeof(Integer) == sizeof(__mpz_struct) && std::is_standard_layout_v<Integer>);
  Limb* next = limbs_.data();
  for (__mpz_struct& view : views_) {
    view._mp_d = std::exchange(next, next + std::max(std::abs(view._mp_size), 1));
  }
  return {reinterpret_cast<const Integer*>(views_.data()), views_.size()};
}

Operand Numbers::operand() {
  if (any_negative_ || used_ != views_.size()) return integers();
  return LimbArray{std::span(limbs_).first(used_), 1};
}

bool read_int(PyObject* object, Integer& value) noexcept {
  const nb::object number = nb::steal(PyNumber_Index(object));
  if (!number.is_valid()) {
    PyErr_Clear();
    return false;
  }
  const Digits digits(number.ptr());
  const auto size = static_cast<mp_size_t>(digits.limbs());
  digits.copy_to(mpz_limbs_write(value.get_mpz_t(), std::max<mp_size_t>(size, 1)));
  mpz_limbs_finish(value.get_mpz_t(), digits.negative() ? -size : size);
  return true;
}

PyObject* make_int(std::span<const Limb> magnitude) noexcept {
  magnitude = significant(magnitude);
  if (magnitude.size() <= 1) return PyLong_FromUnsignedLong(magnitude.empty() ? 0 : magnitude[0]);
  const std::size_t bits = 64 * magnitude.size() - std::countl_zero(magnitude.back());
  auto* const number = reinterpret_cast<PyObject*>(
      _PyLong_New(static_cast<Py_ssize_t>((bits + PyLong_SHIFT - 1) / PyLong_SHIFT)));
  if (number == nullptr) return nullptr;
  auto next = magnitude.begin();
  Limb rest = 0;
  unsigned held = 0;
  for (digit& each : Digits(number).digits()) {
    Limb value = std::exchange(rest, rest >> PyLong_SHIFT);
    if (held < PyLong_SHIFT) {
      const Limb limb = next != magnitude.end() ? *next++ : 0;
      value |= limb << held;
      rest = limb >> (PyLong_SHIFT - held);
      held += 64;
    }
    held -= PyLong_SHIFT;
    each = static_cast<digit>(value & PyLong_MASK);
  }
  return number;
}

PyObject* make_int(const Integer& value) noexcept {
  nb::object magnitude = nb::steal(make_int(limbs_of(value)));
  return value < 0 && magnitude.is_valid() ? PyNumber_Negative(magnitude.ptr())
                                           : magnitude.release().ptr();
}

}  // namespace modlane::python
