#include <memory>

#include "boundary.hpp"
#include "modlane/factor.hpp"
#include "modlane/prime.hpp"

struct modlane_factors {
  std::vector<modlane::Factorization> owned;
  std::vector<std::vector<modlane_power>> powers;  // Views of `owned`.
};

using namespace modlane;
using namespace modlane::c;

namespace {

// Puts 1 in place of each number that is too large for the back end.
std::vector<modlane_status> screen(const Engine& engine, std::vector<Integer>& numbers) {
  std::vector<modlane_status> statuses(numbers.size(), MODLANE_OK);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (bit_length(numbers[i]) <= engine.most_modulus_bits()) continue;
    statuses[i] = MODLANE_OPERAND_TOO_LARGE;
    numbers[i] = 1;
  }
  return statuses;
}

void append_views(const std::vector<Power>& powers, bool prime, std::vector<modlane_power>& views) {
  for (const Power& power : powers) {
    mpz_srcptr base = power.base.get_mpz_t();
    views.push_back({{mpz_limbs_read(base), mpz_size(base), 1}, power.exponent, prime ? 1 : 0});
  }
}

}  // namespace

modlane_status modlane_is_prime(const modlane_engine* engine, modlane_numbers n,
                                modlane_results out) {
  return guard([&] {
    destination(out);
    std::vector<Integer> numbers = integers(n, out.count);
    const std::vector<modlane_status> causes = screen(need(engine)->engine, numbers);
    const std::vector<bool> primes = is_prime(engine->engine, numbers);
    for (std::size_t item = 0; item < out.count; ++item) {
      const Limb prime = primes[item] ? 1 : 0;
      store({&prime, 1}, out, item);
    }
    return report(out.count, out.statuses, [&](std::size_t item) { return causes[item]; });
  });
}

modlane_status modlane_factor(const modlane_engine* engine, modlane_numbers n, unsigned digits,
                              modlane_status* statuses, modlane_factors** factors) {
  return guard([&] {
    *need(factors) = nullptr;
    std::vector<Integer> numbers = integers(n, n.count);
    std::vector<modlane_status> causes = screen(need(engine)->engine, numbers);
    auto made = std::make_unique<modlane_factors>();
    made->owned = factor(engine->engine, numbers, {digits});
    made->powers.resize(n.count);
    for (std::size_t item = 0; item < n.count; ++item) {
      const Factorization& each = made->owned[item];
      append_views(each.primes, true, made->powers[item]);
      append_views(each.composites, false, made->powers[item]);
      if (each.n == 0 || !each.complete()) causes[item] = MODLANE_NOT_FACTORED;
    }
    const modlane_status verdict =
        report(n.count, statuses, [&](std::size_t item) { return causes[item]; });
    *factors = made.release();
    return verdict;
  });
}

void modlane_factors_free(modlane_factors* factors) { delete factors; }

modlane_status modlane_factors_get(const modlane_factors* factors, size_t item,
                                   const modlane_power** powers, size_t* count) {
  return guard([&] {
    if (item >= need(factors)->powers.size()) throw Error("there is no such item");
    *need(powers) = factors->powers[item].data();
    *need(count) = factors->powers[item].size();
    return MODLANE_OK;
  });
}
