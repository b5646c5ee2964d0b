#include "binding.hpp"
#include "modlane/ecm.hpp"
#include "modlane/factor.hpp"
#include "modlane/prime.hpp"

namespace modlane::python {
namespace {

using Integers = std::vector<Integer>;

Integers from_limbs(const LimbArray& array) {
  Integers numbers(array.limbs.size() / array.width);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Limb* row = &array.limbs[i * array.width];
    mpz_import(numbers[i].get_mpz_t(), array.width, -1, sizeof(Limb), 0, 0, row);
  }
  return numbers;
}

// Takes integers or limbs, per item. A number that is too long gets no verdict.
std::vector<std::optional<bool>> test_all(const Engine& engine, const Operand& n) {
  const auto* list = std::get_if<std::span<const Integer>>(&n.source());
  Integers numbers = list != nullptr ? Integers(list->begin(), list->end())
                                     : from_limbs(std::get<LimbArray>(n.source()));
  std::vector<std::optional<bool>> verdicts(numbers.size(), false);
  const std::size_t most = engine.most_modulus_bits();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] < 0 || bit_length(numbers[i]) <= most) continue;
    verdicts[i].reset();
    numbers[i] = 0;
  }
  const std::vector<bool> primes = is_prime(engine, numbers);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (primes[i]) verdicts[i] = true;
  }
  return verdicts;
}

Integers written_out(const std::vector<Power>& powers) {
  Integers bases;
  for (const Power& power : powers) bases.insert(bases.end(), power.exponent, power.base);
  return bases;
}

// The primes and the unsplit composites of each number.
std::vector<std::pair<Integers, Integers>> factor_all(const Engine& engine, const Integers& numbers,
                                                      unsigned digits, double seconds) {
  std::vector<std::pair<Integers, Integers>> all;
  for (const Factorization& each : factor(engine, numbers, {digits, seconds})) {
    all.emplace_back(written_out(each.primes), written_out(each.composites));
  }
  return all;
}

ecm::Plan make_plan(const Engine& engine, std::uint64_t b1, std::optional<std::uint64_t> b2,
                    std::size_t bits, std::size_t curves) {
  constexpr ecm::Family family = ecm::Family::edwards;
  if (!b2) b2 = ecm::best_b2(family, b1, ecm::target_digits(family, b1));
  return {engine, family, {b1, *b2}, {bits, curves}};
}

// Each find's curve and divisor.
std::vector<std::pair<std::size_t, Integer>> run_curves(const ecm::Plan& plan, Integers n,
                                                        Integers sigma, bool back_up) {
  ecm::Curves curves{std::move(n), std::move(sigma)};
  ecm::Run run = back_up ? ecm::Run::back_up(plan, curves) : ecm::Run(plan, curves);
  while (run.step()) Interrupter::poll();
  std::vector<std::pair<std::size_t, Integer>> finds;
  for (const ecm::Find& find : run.finds()) finds.emplace_back(find.curve, find.factor);
  return finds;
}

}  // namespace

void bind_factoring(nb::module_& module) {
  module.def("most_bits", &Engine::most_modulus_bits);
  module.def("is_prime", &test_all, unlocked());
  module.attr("max_effort_digits") = max_effort_digits;
  module.def("factor", &factor_all, unlocked());
  module.attr("max_b1") = ecm::max_b1;
  module.attr("max_b2") = ecm::max_b2;
  module.def("ecm_batch_size", &ecm::batch_size, unlocked());
  nb::class_<ecm::Plan>(module, "EcmPlan")
      .def_static("make", &make_plan, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
                  unlocked())
      .def("run", &run_curves, unlocked());
}

}  // namespace modlane::python
