#include "tests/support/random.hpp"

#include <algorithm>

#include "tests/support/methods.hpp"
#include "tests/support/oracle.hpp"

namespace modlane::test {

Random::Random(std::uint64_t seed) {
  gmp_randinit_mt(state_);
  gmp_randseed_ui(state_, seed);
}

Random::~Random() { gmp_randclear(state_); }

std::size_t Random::below(std::size_t limit) { return gmp_urandomm_ui(state_, limit); }

Integer Random::number(std::size_t bits) {
  Integer x;
  if (bits == 0) return x;
  (below(2) == 0 ? mpz_rrandomb : mpz_urandomb)(x.get_mpz_t(), state_, bits);
  mpz_setbit(x.get_mpz_t(), bits - 1);
  return x;
}

Numbers Random::integers(std::size_t count, std::size_t bits) {
  Numbers all(count);
  for (Integer& x : all) {
    x = number(below(bits + 1));
    if (below(2) == 0) x = -x;
  }
  return all;
}

Integer Random::residue(const Integer& m) {
  if (below(8) == 0) return mod(Integer(below(5)) - 2, m);
  // Without its top bit, which is always set.
  return mod(number(bit_length(m) + 1) - two_to(bit_length(m)), m);
}

Numbers Random::residues(std::size_t count, const Integer& m) {
  return residues(Numbers(count, m));
}

Numbers Random::residues(const Numbers& moduli) {
  Numbers all;
  for (const Integer& m : moduli) all.push_back(residue(m));
  return all;
}

Numbers Random::moduli(std::size_t count, std::size_t bits) {
  Numbers all(count);
  for (Integer& m : all) m = number(1 + below(bits));
  return all;
}

Numbers Random::hard_moduli(unsigned bits) {
  if (bits == 1) return {1};
  return {two_to(bits) - 1, two_to(bits - 1) + 1, odd(bits),
          two_to(bits) - 2, two_to(bits - 1),     odd(bits) - 1};
}

Integer Random::modulus_for(Reduction reduction, unsigned bits) {
  const auto either_sign = [&](const Integer& x) { return below(2) == 0 ? x : Integer(-x); };
  switch (reduction) {
    case Reduction::pseudo_mersenne:
      return two_to(bits) + either_sign(number(below(std::min(pick<unsigned>({12, 65}), bits))));
    case Reduction::solinas:
    case Reduction::solinas_generic: {
      const unsigned degree = 2 + below(std::min(bits / 4, 16U));
      const unsigned word = std::max(bits / degree, 40U / degree + 1);
      Integer m = two_to(std::size_t{word} * degree) + either_sign(1);
      for (int i = 0; i < 2; ++i) m += either_sign(two_to(word * below(degree / 2 + 1)));
      return m;
    }
    case Reduction::cyclotomic: {
      const unsigned degree = 2 + 2 * below(std::min(bits / 8, 10U));
      const unsigned t_bits = bits / degree;
      const auto zeros = pick<unsigned>({1, t_bits / 2, t_bits * 2 / 3, t_bits - 1});
      const Integer t = number(t_bits - zeros) << zeros;
      Integer m = 1;
      for (unsigned i = 0; i < degree; ++i) m = m * t + 1;
      return m;
    }
    case Reduction::montgomery:
    case Reduction::incomplete:
      return odd(bits);
    default:
      return number(bits);
  }
}

Numbers Random::hard_residues(const Integer& m, const Method& method) {
  const Integer ones = two_to(bit_length(m) - 1) - 1;
  Numbers all{m - 1, ones, 0, mod(1, m), m / 2};
  if (mpz_odd_p(m.get_mpz_t()) != 0 && method.reduction != Reduction::barrett) {
    // Long moduli on split lanes are reduced from both ends, and scaled by half as many limbs.
    const bool bipartite = method.limb_bits == 52 && method.limbs >= 32 &&
                           method.reduction == Reduction::montgomery &&
                           method.multiplier == Multiplier::karatsuba;
    const Integer scale = bipartite ? two_to((method.limbs + 1) / 2 * 52) : radix(method);
    const Integer leave = inverse(scale, m).value;
    for (const Integer& held : Numbers{m - 1, ones, 1}) all.emplace_back(held * leave % m);
  }
  for (int i = 0; i < 3; ++i) all.push_back(residue(m));
  return all;
}

}  // namespace modlane::test
