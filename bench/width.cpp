// The speed targets of a lone product: on words, with a modulus per item, and on a short batch.
#include <fmt/core.h>

#include "bench/against_gmp.hpp"
#include "bench/report.hpp"
#include "bench/workload.hpp"

#if defined(MODLANE_HAS_FLINT)
#include <flint/nmod_vec.h>
#endif

namespace modlane::bench {
namespace {

constexpr std::size_t items = 4096;

Comparison mul_with_own_moduli(std::size_t bits) {
  const OwnModuli in(bits, items);
  const Engine engine = one_core("auto");
  Plain ours = in.a;
  Plain theirs = in.b;
  const std::size_t width = in.m.width;
  std::vector<Limb> product(2 * width);
  std::vector<Limb> quotient(width + 1);
  const auto gmp = [&] {
    const auto n = static_cast<mp_size_t>(width);
    for (std::size_t i = 0; i < theirs.limbs.size(); i += width) {
      mpn_mul_n(product.data(), &in.a.limbs[i], &in.b.limbs[i], n);
      mpn_tdiv_qr(quotient.data(), &theirs.limbs[i], 0, product.data(), 2 * n, &in.m.limbs[i], n);
    }
  };
  const Comparison result = compare(
      {items, [&] { engine.mul(in.a.array(), in.b.array(), in.m.array(), ours.destination()); }},
      {items, gmp});
  if (ours.limbs != theirs.limbs) throw Error("the products differ from GMP's");
  return result;
}

Row words_against_flint(std::size_t bits, double threshold) {
  Row row{fmt::format("`mul` on arrays of words, {} bits", bits), "FLINT", "auto", threshold, {}};
#if defined(MODLANE_HAS_FLINT)
  row.measure = [=] {
    const Engine engine = one_core("auto");
    const Integer m = random_prime(bits);
    const Plain a(random_below(m, items), m);
    const Plain b(random_below(m, items), m);
    Plain ours = a;
    Plain theirs = b;
    const auto flint = [&] {
      nmod_t modulus;
      nmod_init(&modulus, m.get_ui());
      for (std::size_t i = 0; i < items; ++i) {
        theirs.limbs[i] = nmod_mul(a.limbs[i], b.limbs[i], modulus);
      }
    };
    const Comparison result = compare(
        {items, [&] { engine.mul(a.array(), b.array(), m, ours.destination()); }}, {items, flint});
    if (ours.limbs != theirs.limbs) throw Error("the products differ from FLINT's");
    return result;
  };
#else
  row.lacks = "FLINT";
#endif
  return row;
}

Table rows() {
  const bool has_ifma = one_core("auto").method(Modulus("p256")).backend == ifma;
  return {
      words_against_flint(50, has_ifma ? 1.5 : 1),
      words_against_flint(60, has_ifma ? 1.5 : 1),
      {"`mul`, a modulus per item, 256 bits", "GMP", "auto", 1,
       [] { return mul_with_own_moduli(256); }},
      {"`mul`, a modulus per item, 2048 bits", "GMP", "auto", 0.9,
       [] { return mul_with_own_moduli(2048); }},
      {"`mul`, 256 bits, a batch of 16", "GMP", "auto", 1,
       [] { return mul_against_gmp(one_core("auto"), random_odd(256), {16, items}); }},
  };
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  return modlane::bench::report({modlane::bench::rows()}, argc, argv);
}
