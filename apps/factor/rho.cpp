#include "apps/factor/rho.hpp"

#include <bit>
#include <tuple>

namespace modlane::factoring {
namespace {

static_assert(max_rho_bits <= 64, "a walk's state is single limbs");

constexpr int steps_per_look = 8;
constexpr int looks_per_slice = 48;

// Multiplies the differences from the mark together. A product of 0 means that all factors have
// fallen; the lane then keeps the product of the look before, which has those that fell earlier.
auto slice(Residue x, const Residue& mark, const Residue& c) {
  Residue product = 1;
  Mask fallen(false);
  repeat(looks_per_slice, [&] {
    Residue next = product;
    for (int i = 0; i < steps_per_look; ++i) {
      x = sqr(x) + c;
      next *= x - mark;
    }
    fallen = fallen | (next == 0);
    product = select(fallen, product, next);
  });
  return std::tuple(try_inv(product).gcd, fallen, x);
}

}  // namespace

std::vector<Limb> walk_slice(const Engine& engine, const Pieces& pieces) {
  static const Formula formula(&slice);
  const auto column = [&](const auto& field) {
    std::vector<Limb> limbs;
    limbs.reserve(pieces.size());
    for (const auto& each : pieces) limbs.push_back(field(*each));
    return limbs;
  };
  const auto x = column([](const Piece& piece) { return piece.walk.x; });
  const auto mark = column([](const Piece& piece) { return piece.walk.mark; });
  const auto c = column([](const Piece& piece) { return piece.walk.c; });
  const auto n = column([](const Piece& piece) { return piece.value().get_ui(); });
  std::vector<Limb> divisors(pieces.size());
  const Results results =
      engine.run(formula, {LimbArray{x, 1}, LimbArray{mark, 1}, LimbArray{c, 1}}, LimbArray{n, 1},
                 {divisors, 1});
  if (!results.ok()) throw Error("the engine's reduction does not fit a number to be factored");

  const Results fallen = results.output(1);
  const Results ends = results.output(2);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Walk& walk = pieces[i]->walk;
    walk.x = ends.limbs(i)[0];
    // Brent: the mark moves up each time the length of the walk has doubled.
    if (std::has_single_bit(++walk.slices)) walk.mark = walk.x;
    if (fallen.limbs(i)[0] != 0) walk = {.c = walk.c + 1};
  }
  return divisors;
}

}  // namespace modlane::factoring
