// Cheap operations on ints, on lists of them, or on arrays of one kind, where python/modlane's
// general handling would take longer than the arithmetic. Any other call gives None and changes
// nothing, and so does one that must raise.
#include <array>

#include "binding.hpp"
#include "modlane/words.hpp"

namespace modlane::python {
namespace {

constexpr std::size_t chunk_items = 4096;  // Of a list. Their limbs stay in the cache.

// A contiguous NumPy array of words, or of limbs in at least two rows. One row would be shared.
class ArrayView {
 public:
  explicit ArrayView(nb::handle array) {
    if (std::string_view(Py_TYPE(array.ptr())->tp_name) != "numpy.ndarray") return;
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
    }
  }
  ArrayView(const ArrayView&) = delete;
  ArrayView& operator=(const ArrayView&) = delete;
  ~ArrayView() { PyBuffer_Release(&view_); }

  // The format of a swapped or unaligned array has a prefix.
  [[nodiscard]] bool usable() const {
    if (view_.obj == nullptr || view_.len == 0) return false;
    const std::string_view format(view_.format);
    if (view_.ndim == 1) return format == "L" || format == "I";
    return view_.ndim == 2 && format == "L" && size() > 1 && 64 * width() <= max_operand_bits;
  }
  [[nodiscard]] bool writable() const { return view_.readonly == 0; }
  [[nodiscard]] bool has_limbs() const { return view_.ndim == 2; }
  [[nodiscard]] bool is_narrow() const { return view_.itemsize == 4; }
  [[nodiscard]] std::size_t size() const { return view_.shape[0]; }
  [[nodiscard]] std::size_t width() const { return has_limbs() ? view_.shape[1] : 1; }
  template <class Word>
  [[nodiscard]] std::span<Word> words() const {
    return {static_cast<Word*>(view_.buf), size() * width()};
  }

  [[nodiscard]] bool is_like(const ArrayView& other) const {
    return has_limbs() == other.has_limbs() && is_narrow() == other.is_narrow() &&
           size() == other.size();
  }
  [[nodiscard]] bool overlaps_in_part(const ArrayView& other) const {
    const auto own = reinterpret_cast<std::uintptr_t>(view_.buf);
    const auto start = reinterpret_cast<std::uintptr_t>(other.view_.buf);
    return own < start + other.view_.len && start < own + view_.len &&
           (own != start || view_.len != other.view_.len);
  }

 private:
  Py_buffer view_{};
};

// An operation of one operand ignores b.
struct Direct {
  Results (*run)(const Engine& engine, const Operand& a, const Operand& b, const Operand& m,
                 Destination out);
  // Null for an operation that combines the items into one.
  void (*on_words)(const Engine& engine, words::Operand a, words::Operand b, std::uint32_t m,
                   words::Destination out) = nullptr;
};

// An int, a list or an array.
struct Given {
  nb::handle object;
  Integer shared;
  std::optional<ArrayView> array;

  [[nodiscard]] bool is_list() const {
    return object.is_valid() && PyList_CheckExact(object.ptr());
  }
};

class DirectCall {
 public:
  DirectCall(const Direct& operation, const Engine& engine)
      : operation_(operation), engine_(engine), combines_(operation.on_words == nullptr) {}

  nb::object run(const nb::tuple& values, nb::handle m, nb::handle out) {
    if (!read_exact(m, m_) || m_ <= 0 || bit_length(m_) > max_modulus_bits) return nb::none();
    const Given* list = nullptr;
    const Given* array = nullptr;
    for (std::size_t i = 0; i < values.size(); ++i) {
      Given& each = given_.at(i);
      each.object = values[i];
      if (each.is_list()) {
        list = &each;
      } else if (!read_exact(each.object, each.shared)) {
        if (!each.array.emplace(each.object).usable()) return nb::none();
        if (array != nullptr && !array->array->is_like(*each.array)) return nb::none();
        array = &each;
      }
    }
    if (array != nullptr && list == nullptr) return on_arrays(array->object, *array->array, out);
    if (array != nullptr || !out.is_none()) return nb::none();
    if (list != nullptr) return on_lists(PyList_GET_SIZE(list->object.ptr()));
    return only_value(compute(given_[0].shared, given_[1].shared));
  }

 private:
  static bool read_exact(nb::handle object, Integer& value) {
    return PyLong_CheckExact(object.ptr()) && read_int(object.ptr(), value) &&
           bit_length(value) <= max_operand_bits;
  }

  static nb::object only_value(const Results& results) {
    if (!results.ok()) return nb::none();
    nb::object value = nb::steal(make_int(results.limbs(0)));
    if (!value.is_valid()) throw nb::python_error();
    return value;
  }

  [[nodiscard]] Results compute(const Operand& a, const Operand& b, Destination out = {}) const {
    const Unlocked guard;
    return operation_.run(engine_, a, b, m_, out);
  }

  // Other threads may change a list between chunks.
  nb::object on_lists(std::size_t size) {
    if (size == 0 || (combines_ && size > chunk_items)) return nb::none();
    nb::object results = combines_ ? nb::none() : new_list(size);
    std::array<Numbers, 2> numbers;
    for (std::size_t first = 0; first < size; first += chunk_items) {
      const std::size_t end = std::min(size, first + chunk_items);
      std::array<Operand, 2> operands{given_[0].shared, given_[1].shared};
      for (std::size_t i = 0; i < 2; ++i) {
        if (!given_[i].is_list()) continue;
        PyObject* const list = given_[i].object.ptr();
        if (std::cmp_not_equal(PyList_GET_SIZE(list), size)) return nb::none();
        numbers[i].clear();
        for (std::size_t item = first; item < end; ++item) {
          if (!numbers[i].append(PyList_GET_ITEM(list, item))) return nb::none();
        }
        operands[i] = numbers[i].operand();
      }
      const Results chunk = compute(operands[0], operands[1]);
      if (combines_) return only_value(chunk);
      if (!chunk.ok()) return nb::none();
      set_items(results, first, chunk);
    }
    return results;
  }

  nb::object on_arrays(nb::handle array, const ArrayView& model, nb::handle out) {
    if (!model.has_limbs()) {
      const std::size_t word_bits = model.is_narrow() ? 32 : 64;
      if (bit_length(m_) > word_bits) return nb::none();
      for (Given& each : given_) {
        if (each.shared >= 0 && bit_length(each.shared) <= word_bits) continue;
        mpz_mod(each.shared.get_mpz_t(), each.shared.get_mpz_t(), m_.get_mpz_t());
      }
    }
    if (combines_) {
      std::array<WipedRows, 2> widened;
      return only_value(compute(limbs(given_[0], widened[0]), limbs(given_[1], widened[1])));
    }
    const std::size_t width = limbs_of(m_).size();
    nb::object results = nb::borrow(out);
    if (out.is_none()) {
      const nb::tuple shape =
          model.has_limbs() ? nb::make_tuple(model.size(), width) : nb::make_tuple(model.size());
      results = array.type()(shape, array.attr("dtype"));
    }
    const ArrayView to(results);
    const auto overlaps = [&](const Given& each) {
      return each.array && each.array->overlaps_in_part(to);
    };
    if (!to.usable() || !to.writable() || !to.is_like(model) || to.width() < width ||
        std::ranges::any_of(given_, overlaps)) {
      return nb::none();
    }
    model.is_narrow() ? on_narrow_words(to) : on_limbs(to);
    return results;
  }

  void on_limbs(const ArrayView& to) const {
    WipedRows unused;
    static_cast<void>(compute(limbs(given_[0], unused), limbs(given_[1], unused),
                              {to.words<Limb>(), to.width()}));
  }

  void on_narrow_words(const ArrayView& to) const {
    std::array<std::uint32_t, 2> shared{};
    std::array<words::Operand, 2> operands;
    for (std::size_t i = 0; i < 2; ++i) {
      const Given& each = given_[i];
      shared[i] = each.shared.get_ui();
      operands[i] = each.array ? each.array->words<std::uint32_t>() : std::span(&shared[i], 1);
    }
    const Unlocked guard;
    operation_.on_words(engine_, operands[0], operands[1], m_.get_ui(), to.words<std::uint32_t>());
  }

  static Operand limbs(const Given& given, WipedRows& widened) {
    if (!given.array) return given.shared;
    if (!given.array->is_narrow())
      return LimbArray{given.array->words<Limb>(), given.array->width()};
    const std::span words = given.array->words<std::uint32_t>();
    widened.assign(words.begin(), words.end());
    return LimbArray{widened, 1};
  }

  const Direct& operation_;
  const Engine& engine_;
  bool combines_;
  Integer m_;
  std::array<Given, 2> given_;
};

}  // namespace

void bind_direct(nb::module_& module) {
  nb::class_<Direct>(module, "Direct")
      .def(
          "__call__",
          [](const Direct& operation, const Engine& engine, const nb::tuple& values, nb::handle m,
             nb::handle out) { return DirectCall(operation, engine).run(values, m, out); },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  using E = const Engine&;
  using O = const Operand&;
  using W = words::Operand;
  using Out = words::Destination;
  static constexpr std::array<std::uint32_t, 1> zero{};
  nb::dict all;
  all["add"] =
      Direct{[](E e, O a, O b, O m, Destination out) { return e.add(a, b, m, out); }, words::add};
  all["sub"] =
      Direct{[](E e, O a, O b, O m, Destination out) { return e.sub(a, b, m, out); }, words::sub};
  all["mul"] =
      Direct{[](E e, O a, O b, O m, Destination out) { return e.mul(a, b, m, out); }, words::mul};
  all["neg"] =
      Direct{[](E e, O a, O, O m, Destination out) { return e.neg(a, m, out); },
             [](E e, W a, W, std::uint32_t m, Out out) { words::sub(e, zero, a, m, out); }};
  all["sqr"] = Direct{[](E e, O a, O, O m, Destination out) { return e.sqr(a, m, out); },
                      [](E e, W a, W, std::uint32_t m, Out out) { words::mul(e, a, a, m, out); }};
  all["reduce"] =
      Direct{[](E e, O a, O, O m, Destination out) { return e.reduce(a, m, out); },
             [](E e, W a, W, std::uint32_t m, Out out) { words::sub(e, a, zero, m, out); }};
  all["sum"] = Direct{[](E e, O a, O, O m, Destination) { return e.sum(a, m); }};
  all["prod"] = Direct{[](E e, O a, O, O m, Destination) { return e.prod(a, m); }};
  all["dot"] = Direct{[](E e, O a, O b, O m, Destination) { return e.dot(a, b, m); }};
  module.attr("direct") = all;
}

}  // namespace modlane::python
