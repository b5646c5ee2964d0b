#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>

#include "binding.hpp"
#include "modlane/engine.hpp"
#include "modlane/fixed_base.hpp"
#include "modlane/text.hpp"

namespace modlane::python {
namespace {

template <class T>
using LimbRows = nb::ndarray<T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class Choices>
auto choose(const std::string& what, std::string_view text, const Choices& choices) {
  std::string names;
  for (const auto each : choices) {
    if (name(each) == text) return each;
    names.append(names.empty() ? "" : ", ").append(name(each));
  }
  throw Error("there is no " + what + " called " + printable(text) + "; choose from " + names);
}

Engine make_engine(const std::string& backend, unsigned threads, std::string_view reduction,
                   std::string_view multiplier) {
  constexpr std::array multipliers{Multiplier::automatic, Multiplier::schoolbook,
                                   Multiplier::karatsuba};
  return Engine({backend, threads, choose("reduction", reduction, all_reductions),
                 choose("multiplier", multiplier, multipliers)});
}

nb::dict options_of(const Engine& engine) {
  nb::dict options;
  options["backend"] = engine.options().backend;
  options["threads"] = engine.options().threads;
  options["reduction"] = name(engine.options().reduction);
  options["multiplier"] = name(engine.options().multiplier);
  return options;
}

// An operand that keeps what it views.
struct ListOperand : Operand {
  ListOperand(const Operand& view, std::unique_ptr<Numbers> viewed)
      : Operand(view), numbers(std::move(viewed)) {}

  std::shared_ptr<const Numbers> numbers;
};

// With `exact`, each item keeps its own length, as an exponent should.
ListOperand from_ints(const nb::tuple& items, bool exact, std::size_t first) {
  auto numbers = std::make_unique<Numbers>();
  numbers->append_all(items, first);
  const Operand view = exact ? numbers->integers() : numbers->operand();
  return {view, std::move(numbers)};
}

// The items' limbs, one after another, and how many each has. With no `bits`, as few as will do.
std::pair<nb::bytearray, std::size_t> pack_ints(const nb::tuple& items,
                                                std::optional<std::size_t> bits) {
  Numbers numbers;
  numbers.append_all(items);
  const std::span<const Integer> integers = numbers.integers();
  std::size_t longest = 1;
  for (std::size_t i = 0; i < integers.size(); ++i) {
    const std::size_t most = bits.value_or(max_operand_bits);
    longest = std::max(longest, bit_length(integers[i]));
    if (integers[i] < 0 || longest > most) {
      throw Error("item " + std::to_string(i) + " is negative or longer than " +
                  std::to_string(most) + " bits");
    }
  }
  const std::size_t width = (bits.value_or(longest) + 63) / 64;
  nb::bytearray bytes;
  bytes.resize(integers.size() * width * sizeof(Limb));
  auto* row = static_cast<Limb*>(bytes.data());
  for (const Integer& each : integers) {
    std::fill(std::ranges::copy(limbs_of(each), row).out, row + width, 0);
    row += width;
  }
  return {std::move(bytes), width};
}

nb::object unpack_ints(const LimbRows<const Limb>& rows) {
  nb::object list = new_list(rows.shape(0));
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    set_item(list, i, make_int({rows.data() + i * rows.shape(1), rows.shape(1)}));
  }
  return list;
}

// Up to `count` items from `first` on, of an operand that has a row of limbs for each.
Operand slice_rows(const Operand& operand, std::size_t first, std::size_t count) {
  const auto [limbs, width] = std::get<LimbArray>(operand.source());
  const std::span rest = limbs.subspan(std::min(first * width, limbs.size()));
  return LimbArray{rest.first(std::min(count * width, rest.size())), width};
}

Operand from_rows(std::span<const Limb> limbs, std::size_t width, bool shared) {
  return shared ? Operand(Operand::SharedLimbs{limbs}) : Operand(LimbArray{limbs, width});
}

nb::object to_ints(const Results& results) {
  nb::object list = new_list(results.size());
  set_items(list, 0, results);
  return list;
}

std::size_t widest(const Results& results) {
  std::size_t width = 1;
  for (std::size_t i = 0; i < results.size(); ++i) width = std::max(width, results.limbs(i).size());
  return width;
}

// There is a row per item, at least widest() wide.
void copy_limbs(const Results& results, const LimbRows<Limb>& rows) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Limb* row = rows.data() + i * rows.shape(1);
    std::fill(std::ranges::copy(results.limbs(i), row).out, row + rows.shape(1), 0);
  }
}

// The same, with each number's least significant byte first.
nb::bytes to_bytes(const Results& results, std::size_t width) {
  std::vector<Limb> limbs(results.size() * width);
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::ranges::copy(results.limbs(i), limbs.data() + i * width);
  }
  return nb::bytes(limbs.data(), limbs.size() * sizeof(Limb));
}

nb::list emitted(const Results& results) {
  nb::list records;
  for (const Emitted& each : results.emitted()) {
    records.append(nb::make_tuple(each.item, each.tag, each.value));
  }
  return records;
}

template <auto Method, class... Operands>
Results call(const Engine& engine, const Operands&... operands) {
  const Unlocked guard;
  return (engine.*Method)(operands..., {});
}

void bind_engine(nb::module_& module) {
  using O = Operand;
  nb::class_<Engine>(module, "Engine")
      .def_static("make", &make_engine, unlocked())
      .def("add", &call<&Engine::add, O, O, O>)
      .def("sub", &call<&Engine::sub, O, O, O>)
      .def("mul", &call<&Engine::mul, O, O, O>)
      .def("neg", &call<&Engine::neg, O, O>)
      .def("sqr", &call<&Engine::sqr, O, O>)
      .def("reduce", &call<&Engine::reduce, O, O>)
      .def("inv", &call<&Engine::inv, O, O>)
      .def("pow", &call<&Engine::pow, O, O, O>)
      .def("pow_vartime", &call<&Engine::pow_vartime, O, O, O>)
      .def("options", &options_of)
      .def("sum", &Engine::sum, unlocked())
      .def("prod", &Engine::prod, unlocked())
      .def("dot", &Engine::dot, unlocked())
      .def("multi_pow", &Engine::multi_pow, unlocked())
      .def("multi_pow_vartime", &Engine::multi_pow_vartime, unlocked())
      .def("cumprod", &call<&Engine::cumprod, O, O>)
      .def(
          "fold",
          [](const Engine& engine, const Formula& formula, const std::vector<Operand>& parts,
             const Operand& m, const std::vector<Integer>& initial) {
            return engine.fold(formula, parts, m, initial);
          },
          unlocked())
      .def("scan", &Engine::scan, unlocked())
      .def(
          "load",
          [](const Engine& engine, const O& a, const O& m, const std::vector<Status>& failures) {
            return engine.load(a, m, failures);
          },
          unlocked())
      .def("apply", &Engine::apply, unlocked())
      .def(
          "run",
          [](const Engine& engine, const Formula& formula, const std::vector<O>& operands,
             const O* m) {
            return m != nullptr ? engine.run(formula, operands, *m) : engine.run(formula, operands);
          },
          nb::arg(), nb::arg(), nb::arg().none(), unlocked());
  module.def(
      "backends",
      [] {
        std::vector<std::pair<std::string, std::string>> reasons;
        for (const BackendInfo& each : backends()) reasons.emplace_back(each.name, each.reason);
        return reasons;
      },
      unlocked());
}

void bind_fixed_base(nb::module_& module) {
  nb::class_<FixedBase>(module, "FixedBase")
      .def_static(
          "make",
          [](const Engine& engine, const Operand& base, const Integer& m, std::size_t bits) {
            return FixedBase(engine, base, Modulus(m), bits);
          },
          unlocked())
      .def(
          "pow",
          [](const FixedBase& base, const Operand& e, bool vartime) {
            return vartime ? base.pow_vartime(e) : base.pow(e);
          },
          unlocked());
}

void bind_secret(nb::module_& module) {
  nb::class_<SecretLimbs>(module, "SecretLimbs")
      .def_static(
          "of",
          [](const nb::ndarray<const Limb, nb::ndim<1>, nb::c_contig, nb::device::cpu>& limbs) {
            return SecretLimbs{{limbs.data(), limbs.data() + limbs.size()}};
          },
          nb::arg("limbs").noconvert())
      .def("size", [](const SecretLimbs& secret) { return secret.limbs.size(); })
      .def(
          "operand",
          [](const SecretLimbs& secret, std::size_t width, bool shared) {
            return from_rows(secret.limbs, width, shared);
          },
          nb::keep_alive<0, 1>());
}

}  // namespace

void bind_arithmetic(nb::module_& module) {
  module.attr("max_threads") = max_threads;
  module.attr("max_modulus_bits") = max_modulus_bits;
  module.attr("max_operand_bits") = max_operand_bits;
  module.def("modulus", [](std::string_view text) { return Modulus(text).value(); });
  nb::class_<Operand>(module, "Operand")
      .def_static("of_int", [](Integer value) { return Operand(std::move(value)); })
      .def_static("of_ints", &from_ints, nb::arg(), nb::arg("exact") = false, nb::arg("first") = 0)
      .def_static("of_batch", [](Batch batch) { return Operand(std::move(batch)); })
      .def_static("of_results", [](Results results) { return Operand(std::move(results)); })
      .def_static("of_arguments",
                  [](std::vector<std::uint32_t> numbers) { return Operand(std::move(numbers)); })
      .def("as_secret_modulus", &Operand::secret_modulus, nb::keep_alive<0, 1>())
      .def("slice_rows", &slice_rows, nb::keep_alive<0, 1>())
      .def_static(
          "of_limbs",
          [](const LimbRows<const Limb>& rows, bool shared) {
            return from_rows({rows.data(), rows.size()}, rows.shape(1), shared);
          },
          nb::arg("rows").noconvert(), nb::arg("shared"), nb::keep_alive<0, 1>());
  const nb::class_<ListOperand, Operand> list_operand(module, "ListOperand");
  module.def("pack_ints", &pack_ints, nb::arg(), nb::arg().none());
  module.def("unpack_ints", &unpack_ints, nb::arg().noconvert());
  bind_secret(module);
  nb::class_<Results>(module, "Results")
      .def("size", &Results::size)
      .def("width", &widest)
      .def("statuses", &statuses<Results>)
      .def("ints", &to_ints)
      .def("copy_limbs", &copy_limbs, nb::arg("rows").noconvert(), unlocked())
      .def("to_bytes", &to_bytes)
      .def("emitted", &emitted)
      .def("output", &Results::output)
      .def("batch", &Results::batch);
  bind_engine(module);
  bind_fixed_base(module);
}

}  // namespace modlane::python
