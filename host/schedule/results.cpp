#include "modlane/results.hpp"

#include <algorithm>
#include <string>

#include "host/schedule/outcome.hpp"

namespace modlane {
namespace {

void require_below(std::size_t index, std::size_t count, const std::string& what) {
  if (index >= count) {
    throw Error("there is no " + what + " " + std::to_string(index) + " among " +
                std::to_string(count));
  }
}

}  // namespace

std::string_view describe(Status status) {
  switch (status) {
    case Status::ok:
      return "ok";
    case Status::no_inverse:
      return "no inverse";
    case Status::modulus_not_positive:
      return "the modulus is not positive";
    case Status::modulus_too_large:
      return "the modulus is longer than 8192 bits";
    case Status::operand_too_large:
      return "an operand is longer than 65536 bits";
    case Status::reduction_does_not_fit:
      return "the back end or the forced reduction cannot take the modulus";
    case Status::modulus_even:
      return "the modulus is even";
    case Status::modulus_not_prime:
      return "the modulus is not prime";
    case Status::not_a_square:
      return "not a square";
    case Status::no_solution:
      return "the congruences have no solution";
  }
  return "unknown status";
}

const host::Place& host::Access::plain_place(const Results& results) {
  const Outcome& outcome = *results.outcome_;
  if (outcome.places.empty()) throw Error("the formula has no outputs");
  const Place& place = outcome.places[results.output_];
  if (place.resident != nullptr) throw Error("this output is resident: take it with batch()");
  return place;
}

std::shared_ptr<host::Outcome> host::blank_outcome(
    std::size_t count, const std::function<std::size_t(std::size_t)>& size_of) {
  auto outcome = std::make_shared<Outcome>();
  outcome->status = std::make_shared<std::vector<Status>>(count);
  std::vector<std::size_t>& offsets = outcome->offsets;
  offsets.resize(count + 1);
  for (std::size_t i = 0; i < count; ++i) offsets[i + 1] = offsets[i] + size_of(i);
  Limb* const limbs = outcome->buffers.emplace_back(offsets.back()).data();
  std::fill_n(limbs, offsets.back(), 0);
  outcome->places.push_back({limbs, {0, offsets.data()}});
  outcome->residents.emplace_back();
  return outcome;
}

Results host::select_items(const Results& results, std::span<const std::size_t> items) {
  const auto outcome =
      blank_outcome(items.size(), [&](std::size_t i) { return results.limbs(items[i]).size(); });
  for (std::size_t i = 0; i < items.size(); ++i) {
    (*outcome->status)[i] = results.status(items[i]);
    std::ranges::copy(results.limbs(items[i]), outcome->places.front()[i].begin());
  }
  return Access::results(outcome);
}

Results::Results(std::shared_ptr<const host::Outcome> outcome, std::size_t output)
    : outcome_(std::move(outcome)), output_(output) {}

std::size_t Results::size() const { return outcome_->status->size(); }

bool Results::ok() const { return all_zero(std::span(*outcome_->status)); }

Status Results::status(std::size_t item) const {
  if (item >= size()) require_below(item, size(), "item");
  return (*outcome_->status)[item];
}

std::span<const Limb> Results::limbs(std::size_t item) const& {
  if (item >= size()) require_below(item, size(), "item");
  return host::Access::plain_place(*this)[item];
}

Integer Results::operator[](std::size_t item) const {
  if (status(item) != Status::ok) {
    throw Error("item " + std::to_string(item) + ": " + std::string(describe(status(item))));
  }
  const std::span<const Limb> number = limbs(item);
  mpz_t view;
  return Integer(host::as_integer(view, {number.data(), number.size()}));
}

std::vector<Integer> Results::values() const {
  std::vector<Integer> all;
  all.reserve(size());
  for (std::size_t item = 0; item < size(); ++item) all.push_back((*this)[item]);
  return all;
}

Results Results::output(std::size_t index) const {
  require_below(index, outcome_->places.size(), "output");
  return {outcome_, index};
}

Batch Results::batch(std::size_t index) const {
  require_below(index, outcome_->places.size(), "output");
  if (!outcome_->residents[index]) throw Error("only Engine::apply leaves residues resident");
  return host::Access::batch(outcome_->residents[index]);
}

const std::vector<Emitted>& Results::emitted() const& { return outcome_->emitted; }
std::vector<Emitted> Results::emitted() const&& { return outcome_->emitted; }

}  // namespace modlane
