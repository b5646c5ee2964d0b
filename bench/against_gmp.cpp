#include "bench/against_gmp.hpp"

#include <algorithm>
#include <stdexcept>

#include "bench/jobs.hpp"
#include "bench/peers.hpp"

namespace modlane::bench {
namespace {

Numbers first(const Numbers& numbers, std::size_t count) {
  return {numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(count)};
}

}  // namespace

Comparison mul_against_gmp(const Engine& engine, const Integer& m, Items items, int rounds) {
  const Factors in(m, std::max(items.ours, items.theirs));
  const Plain a(first(in.a, items.ours), m);
  const Plain b(first(in.b, items.ours), m);
  const Plain their_a(first(in.a, items.theirs), m);
  const Plain their_b(first(in.b, items.theirs), m);
  Plain ours = a;
  Plain theirs = their_b;
  const Comparison result =
      compare({static_cast<double>(items.ours),
               [&] { engine.mul(a.array(), b.array(), m, ours.destination()); }},
              gmp_mul(theirs, their_a, their_b, m), rounds);
  const std::size_t both = std::min(ours.limbs.size(), theirs.limbs.size());
  ours.limbs.resize(both);
  theirs.limbs.resize(both);
  if (ours.limbs != theirs.limbs) throw std::runtime_error("the products differ from GMP's");
  return result;
}

Comparison pow_against_gmp(const Engine& engine, const Integer& m, Items items, int rounds) {
  const Powers all(m, std::max(items.ours, items.theirs));
  Powers in = all;
  in.a.resize(items.ours);
  in.e.resize(items.ours);
  std::optional<Results> ours;
  Numbers theirs(items.theirs);
  const Comparison result = compare(in.on(engine, ours), gmp_pow(theirs, all.a, all.e, m), rounds);
  theirs.resize(std::min(items.ours, items.theirs));
  require_equal(ours.value().values(), theirs);
  return result;
}

Comparison inv_against_gmp(const Engine& engine, std::size_t bits, Items items) {
  const Integer prime = random_prime(bits);
  const Numbers all = random_below(prime, std::max(items.ours, items.theirs));
  const Numbers a = first(all, items.ours);
  std::optional<Results> ours;
  Numbers theirs(items.theirs);
  const Comparison result =
      compare({static_cast<double>(a.size()), [&] { ours = engine.inv(a, prime); }},
              gmp_inv(theirs, all, prime));
  theirs.resize(std::min(items.ours, items.theirs));
  require_equal(ours.value().values(), theirs);
  return result;
}

}  // namespace modlane::bench
