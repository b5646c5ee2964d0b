#include "bench/workload.hpp"

#include <algorithm>
#include <stdexcept>

namespace modlane::bench {
namespace {

gmp_randclass& generator() {
  static gmp_randclass seeded(gmp_randinit_mt);
  return seeded;
}

// Each is make(bits).
Plain array_of(Integer (*make)(std::size_t), std::size_t bits, std::size_t count) {
  Numbers numbers(count);
  for (Integer& each : numbers) each = make(bits);
  return {numbers, Integer(1) << (bits - 1)};
}

Integer random_shorter(std::size_t bits) { return generator().get_z_bits(bits - 1); }

}  // namespace

Integer random_bits(std::size_t bits) {
  return generator().get_z_bits(bits - 1) + (Integer(1) << (bits - 1));
}

Integer random_odd(std::size_t bits) { return random_bits(bits) | 1; }

Integer random_prime(std::size_t bits) {
  Integer n;
  do {
    n = random_odd(bits);
  } while (mpz_probab_prime_p(n.get_mpz_t(), 1) == 0);
  return n;
}

std::vector<Integer> random_below(const Integer& m, std::size_t count) {
  std::vector<Integer> numbers(count);
  for (Integer& each : numbers) each = generator().get_z_range(m);
  return numbers;
}

Plain::Plain(const std::vector<Integer>& numbers, const Integer& m)
    : width(mpz_size(m.get_mpz_t())), limbs(numbers.size() * width) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    mpz_export(&limbs[i * width], nullptr, -1, sizeof(Limb), 0, 0, numbers[i].get_mpz_t());
  }
}

OwnModuli::OwnModuli(std::size_t bits, std::size_t count)
    : m(array_of(random_odd, bits, count)),
      a(array_of(random_shorter, bits, count)),
      b(array_of(random_bits, bits, count)) {}

void require_equal(const std::vector<Integer>& ours, const std::vector<Integer>& peer) {
  if (peer.empty() || ours.size() < peer.size() ||
      !std::equal(peer.begin(), peer.end(), ours.begin())) {
    throw std::runtime_error("the results differ from the peer's");
  }
}

}  // namespace modlane::bench
