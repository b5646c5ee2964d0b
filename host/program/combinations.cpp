#include "host/program/combinations.hpp"

#include <algorithm>
#include <map>

namespace modlane::host {
namespace {

constexpr int most_sums = 8;  // Keeps a long chain of sums from taking quadratic time.

using Terms = std::map<Id, std::int64_t>;

// Writes the latest sum among the terms out. False if there is none, or a coefficient grew too
// much.
bool expand(const Steps& steps, Terms& terms) {
  const auto latest = std::ranges::find_if(terms.rbegin(), terms.rend(), [&](const auto& term) {
    return !terms_of(steps[term.first]).empty();
  });
  if (latest == terms.rend()) return false;
  const Term sum = *latest;
  terms.erase(sum.first);
  for (const auto& [id, times] : terms_of(steps[sum.first])) terms[id] += sum.second * times;
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return std::ranges::all_of(
      terms, [](const auto& term) { return std::abs(term.second) <= kernels::max_coefficient; });
}

}  // namespace

std::vector<Term> terms_of(const Step& step) {
  const auto [a, b, c] = step.operands;
  if (step.op == Op::combine) return {{a, step.j}, {b, step.k}};
  if (step.op == Op::add || step.op == Op::sub) return {{a, 1}, {b, step.op == Op::add ? 1 : -1}};
  return {};
}

std::optional<Step> as_combination(const Steps& steps, Id sum) {
  std::optional<Step> found;
  Terms terms{{sum, 1}};
  for (int i = 0; i < most_sums && expand(steps, terms); ++i) {
    if (terms.empty() || terms.size() > 2) continue;
    // The first coefficient must be positive, and the kernel is fastest if it is 1.
    Term a = *terms.begin();
    Term b = *terms.rbegin();
    if (terms.size() == 1 && a.second > 0) b.second = std::exchange(a.second, 1) - 1;
    if (a.second < 0 || b.second == 1) std::swap(a, b);
    if (a.second < 0) continue;
    found = make_step(Op::combine, Kind::residue, a.first, b.first, no_step, b.second, a.second);
    found->magnitude = 2;
    // Such a multiple came from a constant. Going on would lose the faster kernel.
    if (a.second == 1 && b.second > 1 << most_sums) break;
  }
  return found;
}

}  // namespace modlane::host
