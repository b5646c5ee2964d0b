// The Chinese remainder theorem, up a tree: two congruences become one, modulo the least common
// multiple of their moduli. So most products are short.
#include <algorithm>

#include "host/algorithms/basic.hpp"
#include "host/schedule/call.hpp"

namespace modlane {
namespace {

struct Congruence {
  Operand residues;
  Integer modulus;
};

// x + (y - x) e in one product: e is converted once, and the others not at all.
Results join_coprime(const Engine& engine, const Operand& x, const Operand& y, const Integer& e,
                     const Integer& lcm) {
  using host::Column;
  using host::unscale;
  static const Formula formula([](const Residue& a, const Residue& b, const Residue& factor) {
    const Residue first = unscale(a);
    return host::scale(first + (unscale(b) - first) * unscale(factor));
  });
  const Column left(x);
  const auto partition = std::make_shared<const host::Partition>(engine, Column(lcm), left.count);
  if (left.count == 0) return engine.reduce(x, lcm);
  const Results factor =
      host::run({engine, host::basic().scaled, {Column(e)}, nullptr, partition->resized(1)});
  Column shared = Column::reduced(factor.limbs(0), bit_length(lcm));
  shared.shared = true;
  return host::run({engine, formula, {left, Column(y), shared}, nullptr, partition});
}

// The residues must agree modulo the gcd g. Then (y - x) e is 0 modulo the first modulus, and y - x
// modulo the second.
Congruence join(const Engine& engine, const Congruence& first, const Congruence& second) {
  static const Formula checked(
      [](const Residue& x, const Residue& y, const Residue& e, const Residue& lcm_over_g) {
        return std::pair(x + (y - x) * e, (y - x) * lcm_over_g == 0);
      });
  Integer g;
  Integer inverse;
  mpz_gcdext(g.get_mpz_t(), inverse.get_mpz_t(), nullptr, first.modulus.get_mpz_t(),
             second.modulus.get_mpz_t());
  const Integer lcm = first.modulus / g * second.modulus;
  const Integer e = (first.modulus / g * inverse % lcm + lcm) % lcm;
  if (g == 1) return {join_coprime(engine, first.residues, second.residues, e, lcm), lcm};

  const Results joined = engine.run(checked, {first.residues, second.residues, e, lcm / g}, lcm);
  const Results agree = joined.output(1);
  const host::Outcome& outcome = host::Access::outcome(joined);
  for (std::size_t item = 0; item < joined.size(); ++item) {
    if (joined.status(item) != Status::ok || agree.limbs(item)[0] != 0) continue;
    (*outcome.status)[item] = Status::no_solution;
    std::ranges::fill(outcome.places.front()[item], 0);
  }
  return {Results(joined), lcm};
}

// NOLINTNEXTLINE(misc-no-recursion): each call has half as many.
Congruence join_all(const Engine& engine, std::span<const Congruence> all) {
  if (all.size() == 1) return all.front();
  const std::size_t half = all.size() / 2;
  return join(engine, join_all(engine, all.first(half)), join_all(engine, all.subspan(half)));
}

}  // namespace

Results Engine::crt(const std::vector<Operand>& residues, std::span<const Integer> moduli) const {
  if (moduli.empty()) throw Error("crt needs at least one modulus");
  if (residues.size() != moduli.size()) {
    throw Error("there are " + std::to_string(moduli.size()) + " moduli, but residues for " +
                std::to_string(residues.size()));
  }
  std::optional<std::size_t> count;
  for (const Operand& each : residues) {
    if (const host::Column column(each); !column.shared)
      count = host::same_length(count, column.count);
  }

  // A part of the tree whose residues are all shared would have one item.
  const std::vector<Limb> zeros(count.value_or(1));
  std::vector<Congruence> all;
  Integer common = 1;
  for (std::size_t i = 0; i < moduli.size(); ++i) {
    const Modulus m(moduli[i]);
    common = lcm(common, m.value());
    if (bit_length(common) > max_modulus_bits) {
      throw Error("the least common multiple of the moduli is longer than 8192 bits");
    }
    const host::Column column(residues[i]);
    const bool as_it_is = !column.shared && column.resident == nullptr;
    all.push_back({as_it_is ? residues[i] : add(residues[i], LimbArray{zeros, 1}, m), m.value()});
  }
  if (all.size() == 1) return reduce(all.front().residues, common);
  const Congruence whole = join_all(*this, all);
  return *std::get<const Results*>(whole.residues.source());
}

}  // namespace modlane
