#include "kernels/field/reductions.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace modlane::kernels {
namespace {

// The crossings are measured, and are much the same on every CPU back end.
CostRank faster_if(bool pays) { return pays ? CostRank::faster : CostRank::slower; }

constexpr std::array descriptors{
    Descriptor{.reducer = Reducer::montgomery,
               .option = "montgomery",
               .takes = Moduli::odd,
               .write_constants = &ConstantMaker::write_montgomery,
               .held_as = Representation::montgomery},

    Descriptor{.reducer = Reducer::bipartite,
               .option = "montgomery",
               .takes = Moduli::none,
               .write_constants = &ConstantMaker::write_montgomery,
               .held_as = Representation::montgomery,
               .scale_divisor = 2},

    Descriptor{.reducer = Reducer::barrett,
               .option = "barrett",
               .takes = Moduli::any,
               .write_constants = &ConstantMaker::write_barrett,
               // For a lone product, which in Montgomery's form takes two.
               .merit =
                   [](const Request&, const Layout& layout) {
                     return faster_if(
                         layout.limbs > (layout.factor_bits == 32 ? 13 : 20) ||
                         (layout.limbs >= 5 && unrolls_barrett(layout.limbs, layout.factor_bits)));
                   }},

    Descriptor{.reducer = Reducer::classical,
               .option = "classical",
               .takes = Moduli::any,
               .write_constants = &ConstantMaker::write_classical},

    Descriptor{.reducer = Reducer::solinas_montgomery,
               .option = "solinas",
               .takes = Moduli::special_prime,
               .write_constants = &ConstantMaker::write_montgomery,
               .held_as = Representation::montgomery,
               // A round adds at most 5 terms, but they need a sign bit.
               .spare_products = [](const Layout&, unsigned products) { return products / 2 - 6; },
               .merit = [](const Request&, const Layout&) { return CostRank::faster; },
               .cost = 0.65},

    Descriptor{.reducer = Reducer::solinas_folding,
               .option = "solinas",
               .takes = Moduli::none,
               .write_constants = &ConstantMaker::write_plain,
               .merit = [](const Request&, const Layout&) { return CostRank::fastest; },
               .cost = 0.65},

    Descriptor{.reducer = Reducer::pseudo_mersenne,
               .option = "pseudo-mersenne",
               .takes = Moduli::pseudo_mersenne,
               .write_constants = &ConstantMaker::write_fold,
               // Each digit of a fold adds two products with one factor of full width.
               .spare_products =
                   [](const Layout& layout, unsigned products) {
                     const unsigned digits = std::max(layout.fold_digits, 1U);
                     return products - (2 * digits << (layout.factor_bits - layout.limb_bits)) - 2;
                   },
               .merit =
                   [](const Request& request, const Layout& layout) {
                     if (layout.fold_digits == 0) {
                       return faster_if(layout.limbs >= (request.even ? 9 : 20));
                     }
                     // Sparse rounds multiply nothing for a Mersenne prime, and then are the
                     // better.
                     return request.form.c_bits > 1 ? CostRank::fastest : CostRank::faster;
                   },
               .cost = 0.65},

    Descriptor{.reducer = Reducer::solinas_generic,
               .option = "solinas-generic",
               .takes = Moduli::solinas,
               .write_constants = &ConstantMaker::write_fold,
               .merit =
                   [](const Request& request, const Layout& layout) {
                     const std::size_t n = layout.limbs;
                     return faster_if(n * n >=
                                      (request.even ? 8 : 28) * n + request.form.word_steps);
                   }},

    // Where its products are faster, its squares lose as much.
    Descriptor{.reducer = Reducer::cyclotomic,
               .option = "cyclotomic",
               .takes = Moduli::cyclotomic,
               .write_constants = &ConstantMaker::write_cyclotomic,
               .held_as = Representation::coefficients,
               .custom_addition = true,
               .limbs =
                   [](const Request& request, unsigned limb_bits) {
                     return request.form.coefficients * cyclotomy(request.form, limb_bits).width;
                   }},

    Descriptor{
        .reducer = Reducer::incomplete,
        .option = "incomplete",
        .takes = Moduli::odd,
        .write_constants = &ConstantMaker::write_incomplete,
        .held_as = Representation::montgomery,
        .custom_addition = true,
        .limbs = [](const Request& request,
                    unsigned limb_bits) { return (request.modulus_bits - 1) / limb_bits + 1; },
        // For products alone, if it saves a limb. Split lanes then lose their squaring kernel.
        .merit =
            [](const Request& request, const Layout& layout) {
              const unsigned n = layout.limbs;
              return faster_if(n < limbs_for(request.modulus_bits, layout.limb_bits) &&
                               n <= (layout.split() ? 5 : 18));
            }},
};

}  // namespace

std::span<const Descriptor> all_descriptors() { return descriptors; }

const Descriptor& describe(Reducer reducer) {
  for (const Descriptor& each : descriptors) {
    if (each.reducer == reducer) return each;
  }
  throw std::logic_error("a reducer has no descriptor");
}

}  // namespace modlane::kernels
