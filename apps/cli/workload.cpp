#include "workload.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace modlane::cli {
namespace {

constexpr std::size_t max_width = max_modulus_bits / 64;

/// Each thread gets many tiles, and a run takes GMP from milliseconds to a fraction of a second.
std::size_t batch_size(Work work, std::size_t width, unsigned threads) {
  if (work == Work::mul) return std::max<std::size_t>(262144, 16384 * threads) / width;
  if (work == Work::inv) return std::max<std::size_t>(1024, 32768 / width) * threads;
  const std::size_t size = work == Work::pow ? 32768 : 8192;
  return std::max<std::size_t>(width > 32 ? 32 : 64, size / (width * width)) * threads;
}

void store(const Integer& value, Limb* out, std::size_t width) {
  const std::size_t size = mpz_size(value.get_mpz_t());
  std::fill(std::copy_n(mpz_limbs_read(value.get_mpz_t()), size, out), out + width, 0);
}

std::vector<Limb> random_residues(std::size_t items, const Integer& m, gmp_randclass& random,
                                  bool units = false) {
  const std::size_t width = mpz_size(m.get_mpz_t());
  std::vector<Limb> limbs(items * width);
  for (std::size_t i = 0; i < items;) {
    const Integer value = random.get_z_range(m);
    if (!units || gcd(value, m) == 1) store(value, &limbs[width * i++], width);
  }
  return limbs;
}

Residue chain(Residue a, const Residue& b) {
  repeat(chain_length, [&] { a *= b; });
  return a;
}

}  // namespace

Workload::Workload(Work work, Modulus modulus, unsigned threads, gmp_randclass& random)
    : work_(work),
      modulus_(std::move(modulus)),
      threads_(threads),
      width_(mpz_size(modulus_.value().get_mpz_t())),
      a_(random_residues(batch_size(work, width_, threads), modulus_.value(), random,
                         work == Work::inv)),
      b_(random_residues(items(), modulus_.value(), random)),
      chain_(&chain) {}

std::size_t Workload::operations() const {
  return items() * (work_ == Work::resident_mul ? chain_length : 1);
}

std::vector<Limb> Workload::blank_results() const {
  std::vector<Limb> results(a_.size(), ~Limb{0});
  return results;
}

void Workload::run_gmp(std::vector<Limb>& out) const {
  const mpz_srcptr m = modulus_.value().get_mpz_t();
  const Limb* const m_limbs = mpz_limbs_read(m);
  const auto n = static_cast<mp_size_t>(width_);
  const unsigned rounds = work_ == Work::resident_mul ? chain_length : 1;
#pragma omp parallel num_threads(threads_)
  {
    std::array<Limb, 2 * max_width> product{};
    std::array<Limb, max_width + 1> quotient{};
    Integer result;
#pragma omp for schedule(static)
    for (std::size_t at = 0; at < a_.size(); at += width_) {
      if (work_ == Work::pow || work_ == Work::inv) {
        mpz_t a;
        mpz_t b;
        mpz_roinit_n(a, &a_[at], n);
        if (work_ == Work::inv) {
          mpz_invert(result.get_mpz_t(), a, m);
        } else {
          mpz_powm(result.get_mpz_t(), a, mpz_roinit_n(b, &b_[at], n), m);
        }
        store(result, &out[at], width_);
        continue;
      }
      for (unsigned round = 0; round < rounds; ++round) {
        mpn_mul_n(product.data(), round == 0 ? &a_[at] : &out[at], &b_[at], n);
        mpn_tdiv_qr(quotient.data(), &out[at], 0, product.data(), 2 * n, m_limbs, n);
      }
    }
  }
}

Results Workload::run(const Engine& engine, std::vector<Limb>& out) const {
  const LimbArray a{a_, width_};
  const LimbArray b{b_, width_};
  const Destination destination{out, width_};
  if (work_ == Work::mul) return engine.mul(a, b, modulus_, destination);
  if (work_ == Work::resident_mul) return engine.run(chain_, {a, b}, modulus_, destination);
  if (work_ == Work::inv) return engine.inv(a, modulus_, destination);
  return engine.pow(a, b, modulus_, destination);
}

}  // namespace modlane::cli
