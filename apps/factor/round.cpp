#include "apps/factor/round.hpp"

#include <algorithm>
#include <utility>

namespace modlane::factoring {
namespace {

/// Shorter curves would not repay the search for a multiple of the form 2^k +- 1.
constexpr std::uint64_t least_b1_for_multiples = 5000;

}  // namespace

Round::Round(const Engine& engine, ecm::Plan plan, Pieces pieces, std::size_t curves)
    : engine_(&engine),
      plan_(std::move(plan)),
      curves_(std::max(curves, pieces.size())),
      unsplit_(pieces.size()) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::size_t share = (curves_ + pieces.size() - 1 - i) / pieces.size();
    const std::uint64_t sigma = std::exchange(pieces[i]->sigma, pieces[i]->sigma + share);
    for (std::size_t k = 0; k < share; ++k) lanes_.push_back({i, sigma + k});
    entries_.push_back({std::move(pieces[i]), share});
  }
}

ecm::Curves Round::describe_lanes() const {
  ecm::Curves curves;
  curves.n.reserve(lanes_.size());
  curves.sigma.reserve(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    curves.n.push_back(entries_[lanes_[i].entry].piece->value());
    curves.sigma.push_back(to_integer(lanes_[i].sigma));
    if (plan_.bounds().b1 < least_b1_for_multiples) continue;
    const bool repeated = i != 0 && lanes_[i].entry == lanes_[i - 1].entry;
    curves.multiple.push_back(repeated ? curves.multiple.back()
                                       : ecm::fastest_multiple(*engine_, curves.n.back()));
  }
  return curves;
}

bool Round::step() {
  if (!run_) run_.emplace(plan_, describe_lanes());
  const bool more = run_->step();
  collect();
  return unsplit_ != 0 && (more || back_up());
}

void Round::collect() {
  for (; collected_ < run_->finds().size(); ++collected_) {
    const ecm::Find& find = run_->finds()[collected_];
    Entry& entry = entries_[lanes_[find.curve].entry];
    if (find.factor == entry.piece->value()) {
      overshot_.push_back(lanes_[find.curve]);
    } else if (std::ranges::find(entry.divisors, find.factor) == entry.divisors.end()) {
      unsplit_ -= entry.divisors.empty() ? 1 : 0;
      entry.divisors.push_back(find.factor);
    }
  }
}

bool Round::back_up() {
  std::erase_if(overshot_,
                [&](const Lane& lane) { return !entries_[lane.entry].divisors.empty(); });
  if (backing_up_ || overshot_.empty()) return false;
  backing_up_ = true;
  lanes_ = std::move(overshot_);
  run_ = ecm::Run::back_up(plan_, describe_lanes());
  collected_ = 0;
  return true;
}

}  // namespace modlane::factoring
