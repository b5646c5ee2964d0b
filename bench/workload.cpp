#include "bench/workload.hpp"

#include <algorithm>
#include <stdexcept>

namespace modlane::bench {
namespace {

gmp_randclass& generator() {
  static gmp_randclass seeded(gmp_randinit_mt);
  return seeded;
}

}  // namespace

Integer random_bits(std::size_t bits) {
  return generator().get_z_bits(bits - 1) + (Integer(1) << (bits - 1));
}

Integer random_odd(std::size_t bits) { return random_bits(bits) | 1; }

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

void require_equal(const std::vector<Integer>& ours, const std::vector<Integer>& peer) {
  if (peer.empty() || ours.size() < peer.size() ||
      !std::equal(peer.begin(), peer.end(), ours.begin())) {
    throw std::runtime_error("the results differ from the peer's");
  }
}

}  // namespace modlane::bench
