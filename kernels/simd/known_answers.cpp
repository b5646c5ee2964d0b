#include "kernels/simd/known_answers.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "kernels/field/reductions.hpp"

namespace modlane::kernels {
namespace {

// At 52 bits a limb: unrolled with two streams and with one, looped, and bipartite with Karatsuba.
constexpr std::array known_answer_bits{256U, 512U, 1024U, 1664U};

bool multiplies_correctly(const Backend& backend, unsigned bits, gmp_randclass& random) {
  const Layout layout = backend.layout({.modulus_bits = bits});
  const std::size_t lanes = layout.lanes;
  const std::size_t residue = layout.limbs * lanes;
  // Outputs a b and a^2.
  const auto executable =
      backend.prepare(layout, {.instructions = {{.op = Op::read_resident, .r = 0, .a = 0},
                                                {.op = Op::read_resident, .r = 1, .a = 1},
                                                {.op = Op::mul, .r = 1, .a = 0, .b = 1},
                                                {.op = Op::sqr, .r = 0, .a = 0},
                                                {.op = Op::write_resident, .a = 1, .k = 0},
                                                {.op = Op::write_resident, .a = 0, .k = 1}},
                               .residue_slots = 2});

  // One block holds a, b, the two results, the constants and the workspace, each in whole vectors.
  const std::size_t constants = constant_offsets(layout.limbs, layout.reducer).size * lanes;
  const std::size_t bytes =
      sizeof(Limb) * (4 * residue + constants + executable->workspace_limbs(1));
  std::vector<Limb> memory((bytes + vector_alignment) / sizeof(Limb));
  void* start = memory.data();
  std::size_t room = bytes + vector_alignment;
  auto* const block = static_cast<Limb*>(std::align(vector_alignment, bytes, start, room));
  const auto part = [&](std::size_t i) { return block + i * residue; };

  const mpz_class m = random.get_z_bits(bits) | mpz_class(1) << (bits - 1) | 1;
  const unsigned nails = 64 - layout.limb_bits;
  std::vector<Limb> limbs(layout.limbs);
  std::vector<std::array<mpz_class, 2>> factors(lanes);
  ConstantMaker maker(layout);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    maker.write(m.get_mpz_t(), part(4) + lane);
    for (std::size_t k = 0; k < 2; ++k) {
      const mpz_class& x = factors[lane][k] =
          lane == 0 ? mpz_class(m - 1 - k) : random.get_z_range(m);
      std::size_t count = 0;
      mpz_export(limbs.data(), &count, -1, sizeof(Limb), 0, nails, x.get_mpz_t());
      for (std::size_t i = 0; i < count; ++i) part(k)[i * lanes + lane] = limbs[i];
    }
  }
  const std::array inputs{Input{part(0), layout.limbs}, Input{part(1), layout.limbs}};
  const std::array outputs{Output{part(2), layout.limbs}, Output{part(3), layout.limbs}};
  const Fault fault = executable->run({.packs = 1,
                                       .modulus_bits = bits,
                                       .constants = part(4),
                                       .inputs = inputs,
                                       .outputs = outputs,
                                       .workspace = part(4) + constants});

  const mp_bitcnt_t scale = layout.limb_bits * describe(layout.reducer).scale_limbs(layout.limbs);
  bool right = fault == Fault::none;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const auto& [a, b] = factors[lane];
    for (std::size_t k = 0; k < 2; ++k) {
      mpz_class got;
      for (std::size_t i = layout.limbs; i-- != 0;) {
        got <<= layout.limb_bits;
        got += outputs[k].data[i * lanes + lane];
      }
      right = right && got < 2 * m && ((got << scale) - a * (k == 0 ? b : a)) % m == 0;
    }
  }
  return right;
}

}  // namespace

bool gives_known_answers(const Backend& backend) {
  gmp_randclass random(gmp_randinit_lc_2exp_size, 64);
  return std::ranges::all_of(known_answer_bits, [&](unsigned bits) {
    return multiplies_correctly(backend, bits, random);
  });
}

}  // namespace modlane::kernels
