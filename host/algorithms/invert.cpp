// Montgomery's simultaneous inversion. Each lane inverts the product of a chain of items and gets
// their inverses back with three multiplications each. A chain that holds a non-unit is split into
// shorter ones, and at last into single items, so that the non-unit fails alone.
#include "host/algorithms/invert.hpp"

#include <algorithm>

#include "host/algorithms/basic.hpp"
#include "host/schedule/publish.hpp"

namespace modlane::host {
namespace {

constexpr std::size_t fewest_chains = 8;  // Shorter chains fill the lanes better below this.

// Zeros are common enough to be kept out of the product. They come out as 0.
Formula chain_formula(std::size_t length) {
  return Formula::record([length](Signature& signature) {
    std::vector<Mask> zero;
    std::vector<Residue> items;
    std::vector<Residue> products;
    for (std::size_t i = 0; i < length; ++i) {
      const Residue item = signature.secret_residue();
      zero.push_back(item == 0);
      items.push_back(select(zero[i], 1, item));
      products.push_back(i == 0 ? items[i] : products[i - 1] * items[i]);
    }
    // Outputs go from the last item to the first.
    Residue rest = inv(products.back());
    for (std::size_t i = length; i-- > 0;) {
      signature.output(select(zero[i], 0, i == 0 ? rest : rest * products[i - 1]));
      if (i != 0) rest *= items[i];
    }
  });
}

class Inverter {
 public:
  Inverter(const Call& call, Outcome& outcome)
      : call_(call),
        outcome_(outcome),
        place_(outcome.places.front()),
        count_(call.domain->count) {}

  // Takes the pending items in chains of `length`; those of failed chains stay pending.
  void run_chains(const Formula& formula, std::size_t length) {
    const std::size_t chains = count_ / length;
    if (chains == 0 || (length > 1 && chains < fewest_chains)) return;
    std::vector<Column> operands(length, call_.operands.front());
    std::vector<Place> places(length, place_);
    for (std::size_t i = 0; i < length; ++i) {
      operands[i].selection = places[length - 1 - i].selection = from(i * chains);
    }
    const Integer& modulus = *call_.domain->modulus;
    const Domain domain(call_.engine, Column(modulus), chains);
    std::vector<Status> status(chains);
    const Recipe recipe = always(formula);
    execute({domain, recipe, operands, places, status, outcome_.emitted, call_.engine.threads()});

    std::vector<std::size_t> again;
    for (std::size_t i = 0; i < length; ++i) {
      const Selection items = from(i * chains);
      for (std::size_t chain = 0; chain < chains; ++chain) {
        const std::size_t item = items[chain];
        if (length == 1) {
          (*outcome_.status)[item] = status[chain];
        } else if (status[chain] != Status::ok) {
          again.push_back(item);
        } else if (publish(all_zero(place_[item]))) {
          (*outcome_.status)[item] = Status::no_inverse;
        }
      }
    }
    for (std::size_t i = length * chains; i < count_; ++i) again.push_back(from(0)[i]);
    pending_ = std::move(again);
    count_ = pending_.size();
  }

 private:
  [[nodiscard]] Selection from(std::size_t first) const {
    return pending_.empty() ? Selection{first} : Selection{0, &pending_[first]};
  }

  const Call& call_;
  Outcome& outcome_;
  Place place_;
  std::size_t count_;
  std::vector<std::size_t> pending_;  // Empty at first, for all items.
};

}  // namespace

Results run_inv(Call call) {
  constexpr std::size_t long_chain = 64;
  constexpr std::size_t short_chain = 8;
  static const Formula long_formula = chain_formula(long_chain);
  static const Formula short_formula = chain_formula(short_chain);

  const std::shared_ptr<Outcome> outcome = prepare(call);
  const Domain& domain = *call.domain;
  Column& operand = call.operands.front();
  if (!domain.modulus || *domain.modulus == 1 || operand.resident != nullptr) {
    return finish(call, outcome);
  }

  // A failed chain is read again after its results were written.
  Buffer copy;
  if (operand.limbs != nullptr && operand.limbs == outcome->places.front().limbs) {
    copy = Buffer(operand.rows.start(operand.count));
    std::copy_n(operand.limbs, copy.size(), copy.data());
    operand.limbs = copy.data();
  }
  Inverter inverter(call, *outcome);
  inverter.run_chains(long_formula, long_chain);
  inverter.run_chains(short_formula, short_chain);
  inverter.run_chains(basic().inv, 1);
  return Access::results(outcome);
}

}  // namespace modlane::host
