#include "apps/factor/pieces.hpp"

#include <algorithm>
#include <functional>

namespace modlane::factoring {
namespace {

/// Multiplies a list of coprime powers by another power, and keeps it coprime.
void include(std::vector<Power>& parts, Power power) {
  std::vector<Power> waiting;
  waiting.push_back(std::move(power));
  Integer common;
  while (!waiting.empty()) {
    Power next = std::move(waiting.back());
    waiting.pop_back();
    if (next.base == 1) continue;
    auto other = parts.begin();
    while (other != parts.end() && (common = gcd(next.base, other->base)) == 1) ++other;
    if (other == parts.end()) {
      parts.push_back(std::move(next));
      continue;
    }
    waiting.push_back({next.base / common, next.exponent});
    waiting.push_back({other->base / common, other->exponent});
    waiting.push_back({common, next.exponent + other->exponent});
    parts.erase(other);
  }
}

}  // namespace

void Queue::push(std::shared_ptr<Piece> piece) {
  const std::uint64_t place = piece->place;
  heap_.emplace_back(place, std::move(piece));
  std::ranges::push_heap(heap_, std::greater{}, &Entry::first);
}

std::shared_ptr<Piece> Queue::pop() {
  std::ranges::pop_heap(heap_, std::greater{}, &Entry::first);
  std::shared_ptr<Piece> piece = std::move(heap_.back().second);
  heap_.pop_back();
  return piece;
}

Pieces Queue::pop(std::size_t count) {
  Pieces taken;
  while (taken.size() < count && !empty()) taken.push_back(pop());
  return taken;
}

std::vector<Power> split(const Power& whole, std::span<const Integer> divisors) {
  std::vector<Power> parts{whole};
  for (const Integer& divisor : divisors) {
    std::vector<Power> finer;
    for (Power& part : parts) {
      Integer common = gcd(part.base, divisor);
      if (common == 1 || common == part.base) {
        finer.push_back(std::move(part));
        continue;
      }
      std::vector<Power> halves{{part.base / common, part.exponent}};
      include(halves, {std::move(common), part.exponent});
      finer.insert(finer.end(), halves.begin(), halves.end());
    }
    parts = std::move(finer);
  }
  return parts;
}

bool take_root(Power& power) {
  if (mpz_perfect_power_p(power.base.get_mpz_t()) == 0) return false;
  Integer root;
  unsigned degree = 2;
  while (mpz_root(root.get_mpz_t(), power.base.get_mpz_t(), degree) == 0) ++degree;
  power = {std::move(root), power.exponent * degree};
  return true;
}

}  // namespace modlane::factoring
