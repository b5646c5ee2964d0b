#include "host/modulus/analysis.hpp"

#include "host/modulus/names.hpp"
#include "kernels/special_primes.hpp"

namespace modlane::host {
namespace {

kernels::Product product_for(Multiplier multiplier) {
  if (multiplier == Multiplier::schoolbook) return kernels::Product::schoolbook;
  if (multiplier == Multiplier::karatsuba) return kernels::Product::karatsuba;
  return kernels::Product::fastest;
}

}  // namespace

Analysis analyse(mpz_srcptr m, const Options& options) {
  if (mpz_sgn(m) <= 0) return {Status::modulus_not_positive};
  const std::size_t bits = mpz_sizeinbase(m, 2);
  if (bits > max_modulus_bits) return {Status::modulus_too_large};

  kernels::Request request{.modulus_bits = static_cast<unsigned>(bits),
                           .reducer = kernels::Reducer::barrett,
                           .product = product_for(options.multiplier)};
  if (options.reduction == Reduction::barrett) return {Status::ok, request};

  const auto prime = options.reduction == Reduction::montgomery ? std::nullopt : special_prime(m);
  if (prime) {
    request.reducer = kernels::Reducer::special;
    request.prime = *prime;
  } else if (mpz_odd_p(m) != 0 && options.reduction != Reduction::solinas) {
    request.reducer = kernels::Reducer::montgomery;
  } else if (options.reduction != Reduction::automatic) {
    return {Status::reduction_does_not_fit};
  }
  return {Status::ok, request};
}

std::string why_unfit(Reduction reduction) {
  if (reduction == Reduction::montgomery) return "montgomery reduction needs an odd modulus";
  std::string text = "solinas reduction needs one of these moduli:";
  for (const kernels::SpecialPrime& prime : kernels::special_primes) {
    text.append(" ").append(prime.name);
  }
  return text;
}

}  // namespace modlane::host
