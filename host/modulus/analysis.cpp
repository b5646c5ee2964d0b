#include "host/modulus/analysis.hpp"

#include <algorithm>
#include <bit>

#include "host/modulus/forms.hpp"
#include "host/modulus/names.hpp"
#include "kernels/field/matrices.hpp"
#include "kernels/field/reductions.hpp"

namespace modlane::host {
namespace {

using kernels::CostRank;
using kernels::Descriptor;
using kernels::Moduli;
using kernels::Reducer;
using kernels::Request;

// Below these, `auto` does not look: no back end gains.
constexpr unsigned fewest_folded_bits = 100;
constexpr unsigned fewest_solinas_bits = 512;

kernels::Product product_for(Multiplier multiplier) {
  if (multiplier == Multiplier::schoolbook) return kernels::Product::schoolbook;
  if (multiplier == Multiplier::karatsuba) return kernels::Product::karatsuba;
  return kernels::Product::fastest;
}

// The first with its name is the one to ask for.
const Descriptor& descriptor_of(Reduction reduction) {
  return *std::ranges::find(kernels::all_descriptors(), name(reduction), &Descriptor::option);
}

// The requests that each reduction makes for one modulus, if that has the right form.
class Requests {
 public:
  Requests(mpz_srcptr m, const Options& options)
      : m_(m),
        base_{.modulus_bits = static_cast<unsigned>(mpz_sizeinbase(m, 2)),
              .product = product_for(options.multiplier),
              .even = mpz_even_p(m) != 0,
              .complete = options.complete_reduction} {}

  [[nodiscard]] unsigned bits() const { return base_.modulus_bits; }
  [[nodiscard]] Request generic() const {
    return any(base_.even ? Reducer::barrett : Reducer::montgomery);
  }

  // Odd and even moduli share lanes where the reduction does not care.
  [[nodiscard]] Request any(Reducer reducer) const {
    Request request = base_;
    request.reducer = reducer;
    request.even = base_.even || describe(reducer).takes == Moduli::any;
    return request;
  }

  [[nodiscard]] std::optional<Request> of_form(Reducer reducer,
                                               std::optional<kernels::Form> form) const {
    if (!form) return {};
    Request request = any(reducer);
    request.form = std::move(*form);
    return request;
  }

  // None unless the reduction takes this modulus.
  [[nodiscard]] std::optional<Request> of(Reducer reducer) const {
    switch (describe(reducer).takes) {
      case Moduli::none:
        break;
      case Moduli::odd:
        if (base_.even) break;
        [[fallthrough]];
      case Moduli::any:
        return any(reducer);
      case Moduli::special_prime:
        if (const std::optional<unsigned> prime = special_prime(m_)) {
          Request request = any(reducer);
          request.prime = *prime;
          return request;
        }
        break;
      case Moduli::pseudo_mersenne:
        return of_form(reducer, pseudo_mersenne_form(m_));
      case Moduli::solinas:
        return of_form(reducer, solinas_form(m_));
      case Moduli::cyclotomic:
        return of_form(reducer, cyclotomic_form(m_));
    }
    return {};
  }

  [[nodiscard]] std::optional<Request> forced(Reduction reduction) const {
    std::optional<Request> request = of(descriptor_of(reduction).reducer);
    return !request && reduction == Reduction::solinas ? of(Reducer::solinas_generic) : request;
  }

 private:
  mpz_srcptr m_;
  Request base_;
};

// Only the reductions that have a merit are tried.
Request fastest(mpz_srcptr m, const Options& options, const kernels::Backend& backend,
                Thoroughness search) {
  const Requests requests(m, options);
  Request best = requests.generic();
  CostRank best_rank = CostRank::slower;
  const auto consider = [&](const std::optional<Request>& request) {
    const CostRank rank = request ? backend.cost_rank(*request) : CostRank::unfit;
    if (rank <= best_rank) return;
    best = *request;
    best_rank = rank;
  };
  consider(requests.of(Reducer::solinas_montgomery));
  if (search >= Thoroughness::quick && requests.bits() >= fewest_folded_bits) {
    consider(requests.of(Reducer::pseudo_mersenne));
  }
  if (search >= Thoroughness::thorough && best_rank == CostRank::slower &&
      requests.bits() >= fewest_solinas_bits) {
    consider(requests.of_form(Reducer::solinas_generic, solinas_form(m, few_terms)));
  }
  if (search == Thoroughness::products_only && !options.complete_reduction) {
    consider(requests.of(Reducer::incomplete));
  }
  if (search < Thoroughness::one_step || backend.offloads() || backend.simulated()) return best;
  if (search == Thoroughness::one_step_on_rows && best.reducer == Reducer::montgomery) {
    // Rows that outgrow the limbs would enter in two pieces, which costs more than a longer layout.
    Request longer = best;
    longer.modulus_bits = static_cast<unsigned>(64 * mpz_size(m)) - kernels::spare_bits;
    const kernels::Layout own = backend.layout(best);
    const bool too_short = own.limbs * own.limb_bits < longer.modulus_bits + kernels::spare_bits;
    if (too_short && backend.layout(longer).reducer == Reducer::montgomery) return longer;
  }
  consider(requests.of(Reducer::barrett));
  return best;
}

bool too_long(mpz_srcptr m, const kernels::Backend& backend) {
  return mpz_sizeinbase(m, 2) > backend.capabilities().most_modulus_bits;
}

// For a modulus that has the reduction's form.
std::string what_device_lacks(Reduction forced) {
  const std::string reduction = std::string(name(forced)) + " reduction";
  switch (forced) {
    case Reduction::pseudo_mersenne:
      return " has " + reduction + " only up to 1024 bits, and for c below 2^(n-96)";
    case Reduction::solinas:
      return " has " + reduction + " only for p192, p224, p256, p384, p448, p521 and p25519";
    default:
      return " has no " + reduction + ", which runs only on the CPU";
  }
}

}  // namespace

Status check_modulus(mpz_srcptr m) {
  if (mpz_sgn(m) <= 0) return Status::modulus_not_positive;
  return 64 * mpz_size(m) > max_modulus_bits ? Status::modulus_too_large : Status::ok;
}

Analysis analyse(mpz_srcptr m, const Options& options, const kernels::Backend& backend,
                 Thoroughness search) {
  if (too_long(m, backend)) return {Status::reduction_does_not_fit};
  if (options.reduction == Reduction::automatic) {
    return {Status::ok, fastest(m, options, backend, search)};
  }
  const std::optional<Request> request = Requests(m, options).forced(options.reduction);
  if (!request || backend.cost_rank(*request) == CostRank::unfit)
    return {Status::reduction_does_not_fit};
  return {Status::ok, *request};
}

// Special primes and pseudo-Mersenne numbers lie near a power of two.
bool is_ordinary(mpz_srcptr m, const Options& options) {
  if (options.reduction != Reduction::automatic) {
    return options.reduction == Reduction::montgomery || options.reduction == Reduction::barrett ||
           options.reduction == Reduction::classical;
  }
  const auto size = static_cast<mp_size_t>(mpz_size(m));
  const Limb top = mpz_getlimbn(m, size - 1);
  const __uint128_t leading = __uint128_t{top} << 64 | mpz_getlimbn(m, size - 2);
  const auto next_bits = static_cast<std::uint16_t>(leading << std::countl_zero(top) >> 111);
  return size == 1 || (next_bits != 0 && next_bits != 0xffff);
}

std::string why_unfit(mpz_srcptr m, const Options& options, const kernels::Backend& backend) {
  const std::string reduction = std::string(name(options.reduction)) + " reduction";
  const std::string text = "back end " + std::string(backend.name());
  if (too_long(m, backend)) {
    return text + " takes moduli of at most " +
           std::to_string(backend.capabilities().most_modulus_bits) + " bits";
  }
  if (Requests(m, options).forced(options.reduction)) {
    if (backend.simulated()) {
      return text + " has only montgomery, barrett, and solinas for the primes that have a kernel";
    }
    return backend.offloads() ? text + what_device_lacks(options.reduction)
                              : text + " has too few limbs for this modulus in " + reduction;
  }
  switch (descriptor_of(options.reduction).takes) {
    case Moduli::pseudo_mersenne:
      return reduction + " needs a modulus 2^n - c or 2^n + c, with c below 2^64";
    case Moduli::cyclotomic:
      return reduction +
             " needs a modulus 1 + t + ... + t^n, with n even and t even and at least 8";
    case Moduli::special_prime:
    case Moduli::solinas:
      return reduction + " needs a modulus that is a sum of a few powers of two, such as p256, " +
             "with a weight of at most " + std::to_string(kernels::max_solinas_weight);
    case Moduli::none:
    case Moduli::any:
    case Moduli::odd:
      break;
  }
  return reduction + " needs an odd modulus";
}

Reduction reduction_of(Reducer reducer) {
  return *std::ranges::find(all_reductions, describe(reducer).option,
                            [](Reduction each) { return name(each); });
}

}  // namespace modlane::host
