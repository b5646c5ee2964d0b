#include "apps/factor/round.hpp"

#include <algorithm>
#include <utility>

namespace modlane::factoring {
namespace {

/// Shorter curves would not repay the search for a multiple of the form 2^k +- 1.
constexpr std::uint64_t least_b1_for_multiples = 5000;

}  // namespace

Round::Round(const Engine& engine, const ecm::Plan& plan, std::vector<Queue::node_type> pieces,
             std::size_t curves)
    : engine_(&engine),
      plan_(plan),
      curves_(std::max(curves, pieces.size())),
      entries_(share_out(std::move(pieces), curves_)),
      lanes_(all_lanes()),
      run_(plan, describe_lanes()),
      unsplit_(entries_.size()) {}

std::vector<Round::Entry> Round::share_out(std::vector<Queue::node_type> pieces,
                                           std::size_t curves) {
  std::vector<Entry> entries;
  entries.reserve(pieces.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    entries.push_back({std::move(pieces[i]), (curves + pieces.size() - 1 - i) / pieces.size()});
  }
  return entries;
}

std::vector<Round::Lane> Round::all_lanes() const {
  std::vector<Lane> lanes;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    for (std::size_t k = 0; k < entries_[i].curves; ++k) {
      lanes.push_back({i, entries_[i].piece.mapped().sigma + k});
    }
  }
  return lanes;
}

ecm::Curves Round::describe_lanes() const {
  ecm::Curves curves;
  curves.n.reserve(lanes_.size());
  curves.sigma.reserve(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    curves.n.push_back(entries_[lanes_[i].entry].piece.mapped().value());
    curves.sigma.push_back(to_integer(lanes_[i].sigma));
    if (plan_.bounds().b1 < least_b1_for_multiples) continue;
    const bool repeated = i != 0 && lanes_[i].entry == lanes_[i - 1].entry;
    curves.multiple.push_back(repeated ? curves.multiple.back()
                                       : ecm::fastest_multiple(*engine_, curves.n.back()));
  }
  return curves;
}

bool Round::step() {
  const bool more = run_.step();
  collect();
  return unsplit_ != 0 && (more || back_up());
}

void Round::collect() {
  for (; collected_ < run_.finds().size(); ++collected_) {
    const ecm::Find& find = run_.finds()[collected_];
    Entry& entry = entries_[lanes_[find.curve].entry];
    if (find.factor == entry.piece.mapped().value()) {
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
