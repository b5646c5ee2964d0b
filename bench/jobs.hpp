// modlane's side of the comparisons.
#pragma once

#include <optional>

#include "bench/timing.hpp"
#include "bench/workload.hpp"

namespace modlane::bench {

inline constexpr int chain_length = 1000;

// a b^chain_length on resident batches, a product at a time.
class Chain {
 public:
  Chain(Engine engine, const Integer& m, const Numbers& a, const Numbers& b)
      : engine_(std::move(engine)), a_(engine_.load(a, m)), b_(engine_.load(b, m)), result_(a_) {}

  Contender contender() {
    static const Formula formula([](Residue x, const Residue& y) {
      repeat(chain_length, [&] { x *= y; });
      return x;
    });
    return {static_cast<double>(a_.size()) * chain_length,
            [this] { result_ = engine_.apply(formula, {a_, b_}).batch(); }};
  }
  [[nodiscard]] Numbers result() const { return result_.read().values(); }

 private:
  Engine engine_;
  Batch a_, b_, result_;
};

struct Factors {
  explicit Factors(Integer modulus, std::size_t count = 384)
      : m(std::move(modulus)), a(random_below(m, count)), b(random_below(m, count)) {}

  [[nodiscard]] Numbers chained() const {
    Numbers expected(a.size());
#pragma omp parallel for
    for (std::size_t i = 0; i < a.size(); ++i) {
      mpz_powm_ui(expected[i].get_mpz_t(), b[i].get_mpz_t(), chain_length, m.get_mpz_t());
      expected[i] = expected[i] * a[i] % m;
    }
    return expected;
  }

  Integer m;
  Numbers a, b;
};

// The ratio is a resident multiply's share of the ceiling.
inline Comparison chain_against_ceiling(const Engine& engine, std::size_t bits, int rounds = 15) {
  const Factors in(random_odd(bits), bits > 1100 ? 32 : 384);
  Chain chain(engine, in.m, in.a, in.b);
  const Ceiling ceiling = engine.ceiling(Modulus(in.m)).value();
  const Comparison result = compare(chain.contender(), {ceiling.products, ceiling.run}, rounds);
  require_equal(chain.result(), in.chained());
  return result;
}

// An exponent per item, as long as the modulus.
struct Powers {
  Powers(Integer modulus, std::size_t count) : m(std::move(modulus)), a(random_below(m, count)) {
    while (e.size() < count) e.push_back(random_bits(bit_length(m)));
  }

  Contender on(const Engine& engine, std::optional<Results>& out) const {
    return {static_cast<double>(a.size()), [=, this, &out] { out = engine.pow(a, e, m); }};
  }

  Integer m;
  Numbers a, e;
};

}  // namespace modlane::bench
