#include "apps/factor/ledger.hpp"

#include <algorithm>
#include <utility>

#include "modlane/prime.hpp"

namespace modlane::factoring {
namespace {

constexpr std::uint32_t least_trial_bound = 4096;

/// Moves the small primes of a cofactor to `primes`, and with them a rest that is too small to be
/// composite.
void divide_out(Power& rest, std::vector<Power>& primes) {
  Integer& n = rest.base;
  std::uint32_t bound =
      std::clamp<std::size_t>(32 * bit_length(n), least_trial_bound, max_trial_bound);
  for (std::uint32_t p = 1; n != 1;) {
    if (n < std::uint64_t{bound} * bound) bound = Integer(sqrt(n)).get_ui() + 1;
    p = least_factor(n, p + 1, bound);
    if (p == 0) break;
    Integer prime = p;
    const auto count = mpz_remove(n.get_mpz_t(), n.get_mpz_t(), prime.get_mpz_t());
    primes.push_back({std::move(prime), static_cast<unsigned>(count) * rest.exponent});
  }
  if (n != 1 && n < std::uint64_t{bound} * bound) primes.push_back(std::exchange(rest, {1}));
}

/// Whether the powers make up n, and none is trivial.
bool multiply_back(const Factorization& known, std::span<const Factorizer::Cofactor> open = {}) {
  const std::size_t bits = bit_length(known.n);
  Integer product = 1;
  Integer power;
  const auto include = [&](const Power& each) {
    if (each.base < 2 || each.exponent == 0) return false;
    if ((bit_length(each.base) - 1) * each.exponent >= bits) return false;
    mpz_pow_ui(power.get_mpz_t(), each.base.get_mpz_t(), each.exponent);
    return (product *= power) <= known.n;
  };
  return std::ranges::all_of(known.primes, include) &&
         std::ranges::all_of(known.composites, include) &&
         std::ranges::all_of(open, include, &Factorizer::Cofactor::power) &&
         product == (known.n == 0 ? Integer(1) : known.n);
}

}  // namespace

void Ledger::add(Factorizer::Partial partial) {
  if (const std::string_view cause = why_not_factorable(partial.known.n); !cause.empty()) {
    throw Error(std::string(cause));
  }
  if (!multiply_back(partial.known, partial.open)) {
    throw Error("the parts of a saved number do not multiply to it");
  }
  accounts_.push_back({std::move(partial.known), 0, partial.seconds});
  for (Factorizer::Cofactor& cofactor : partial.open) {
    divide_out(cofactor.power, accounts_.back().known.primes);
    if (cofactor.power.base != 1) open(first_place_ + accounts_.size() - 1, std::move(cofactor));
  }
}

std::optional<Factorization> Ledger::take() {
  if (accounts_.empty() || accounts_.front().open != 0) return std::nullopt;
  Factorization result = std::move(accounts_.front().known);
  accounts_.pop_front();
  ++first_place_;
  std::ranges::sort(result.primes, std::less{}, &Power::base);
  std::ranges::sort(result.composites, std::less{}, &Power::base);
  if (!multiply_back(result)) throw Error("internal error: factors do not multiply back");
  return result;
}

void Ledger::open(std::uint64_t place, Factorizer::Cofactor cofactor) {
  Account& account = (*this)[place];
  if (cofactor.power.base < least_trial_bound * least_trial_bound) {
    account.known.primes.push_back(std::move(cofactor.power));
  } else {
    ++account.open;
    untested_.push(std::make_shared<Piece>(Piece{std::move(cofactor), place}));
  }
}

Factorization& Ledger::close(Piece& piece) {
  piece.closed = true;
  Account& account = (*this)[piece.place];
  --account.open;
  return account.known;
}

void Ledger::accept_prime(Piece& piece) { close(piece).primes.push_back(std::move(piece.power)); }

void Ledger::give_up(Piece& piece) { close(piece).composites.push_back(piece.power); }

void Ledger::split(Piece& piece, std::span<const Integer> divisors) {
  close(piece);
  for (Power& part : factoring::split(piece.power, divisors)) {
    open(piece.place, {std::move(part), piece.level, piece.curves, piece.sigma});
  }
}

}  // namespace modlane::factoring
