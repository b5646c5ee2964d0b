#include "host/schedule/set_up.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "host/program/scale.hpp"
#include "host/schedule/job.hpp"
#include "host/schedule/parallel.hpp"
#include "modlane/wiped.hpp"

namespace modlane::host {
namespace {

using kernels::ConstantMaker;
using Words = ConstantMaker::Words;

constexpr std::size_t lanes_per_task = 256;
constexpr unsigned most_first_doublings = 16;  // More cost as much as the squaring that they save.

// write(maker, i, lane) fills in the constants of the group's item i.
template <class Write>
void write_constants(Group& group, bool shared, unsigned threads, const Write& write) {
  const std::size_t lanes = group.layout.lanes;
  const std::size_t size = kernels::constant_offsets(group.layout.limbs, group.layout.reducer).size;
  const std::size_t total = shared ? lanes : group.packs() * lanes;
  group.constants_step = shared ? 0 : size;
  group.constants = WipedLimbs(total * size);
  Limb* const limbs = group.constants.data();
  if (shared) {
    ConstantMaker maker(group.layout);
    write(maker, 0, limbs);
    for (std::size_t i = 0; i < total * size; i += lanes)
      std::fill_n(limbs + i + 1, lanes - 1, limbs[i]);
    return;
  }
  share_tasks((total + lanes_per_task - 1) / lanes_per_task, threads, [&](TaskQueue& queue) {
    ConstantMaker maker(group.layout);
    while (const auto task = queue.take()) {
      const std::size_t end = std::min(total, (*task + 1) * lanes_per_task);
      for (std::size_t lane = *task * lanes_per_task; lane < end; ++lane) {
        write(maker, std::min(lane, group.count - 1),
              limbs + lane / lanes * lanes * size + lane % lanes);
      }
    }
  });
}

// The doublings before, between and after the squarings that take 1 to 2^exponent.
std::vector<std::uint32_t> chain_to(unsigned exponent) {
  std::vector<std::uint32_t> chain;
  for (; exponent > most_first_doublings; exponent /= 2) chain.push_back(exponent % 2);
  chain.push_back(exponent);
  std::ranges::reverse(chain);
  return chain;
}

Residue follow_doublings(Residue x, const Arguments& chain) {
  repeat(chain[0], [&] { x += x; });
  repeat(chain.size() - 1, [&](const Index& round) {
    x = sqr(x);
    repeat(chain[round + 1], [&] { x += x; });
  });
  return x;
}

// It runs before the constants are known, with a power of two below m in the place of 1. Doubling
// takes that to R, which is 1 in Montgomery's form. The results keep that form's factor R.
std::pair<Residue, Residue> powers_of_two(const Arguments& to_one, const Arguments& lower,
                                          const Arguments& higher) {
  const Residue one = follow_doublings(1, to_one);
  return {scale(follow_doublings(one, lower)), scale(follow_doublings(one, higher))};
}

// The same radix and limbs, with a reduction that needs only -1/m.
kernels::Layout plain_montgomery(const Group& group) {
  if (group.layout.reducer == kernels::Reducer::montgomery) return group.layout;
  return group.backend->layout(
      {.modulus_bits = group.longest, .product = kernels::Product::schoolbook});
}

std::size_t declassified_length(const NumberView& number) {
  std::size_t size = number.size;
  while (size != 0 && declassify(number.limbs[size - 1] == 0)) --size;
  if (size == 0) return 0;
  std::size_t length = 64 * size - std::countl_zero(number.limbs[size - 1] | 1);
  declassify(std::span(&length, 1));
  return length;
}

}  // namespace

void set_up(Group& group, const Column& moduli, unsigned threads) {
  write_constants(group, moduli.shared, threads,
                  [&](ConstantMaker& maker, std::size_t i, Limb* lane) {
                    mpz_t view;
                    maker.write(as_integer(view, moduli[group.item(i)]), lane);
                  });
}

void TileSetUp::defer(Group& group, const Column& moduli) {
  group.moduli = moduli;
  group.constants_step = kernels::constant_offsets(group.layout.limbs, group.layout.reducer).size;
}

TileSetUp::TileSetUp(const Group& group, const kernels::Code& code, std::size_t most_packs)
    : group_(group),
      maker_(group.layout),
      constants_(most_packs * group.layout.lanes * group.constants_step) {
  const unsigned radix = kernels::constant_offsets(group.layout.limbs, group.layout.reducer).radix;
  needs_radix_ = std::ranges::any_of(code.instructions, [&](const kernels::Instruction& each) {
    return each.op == Op::field_constant && each.k == radix;
  });
  std::fill_n(constants_.data(), constants_.size(), 0);
}

const Limb* TileSetUp::constants(Selection items, std::size_t packs) {
  const std::size_t lanes = group_.layout.lanes;
  const Column& moduli = group_.moduli.value();
  for (std::size_t pack = 0; pack < packs; ++pack) {
    Limb* const first = constants_.data() + pack * lanes * group_.constants_step;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const NumberView m = trimmed(moduli[items[pack * lanes + lane]]);
      if (needs_radix_) {
        mpz_t view;
        maker_.write(as_integer(view, m), first + lane);
      } else {
        maker_.write_for_one_step({m.limbs, m.size}, first + lane);
      }
    }
  }
  return constants_.data();
}

StandIns::StandIns(const Column& secret)
    : secret_(secret), numbers_(secret.count), status_(secret.count) {
  for (std::size_t item = 0; item < secret.count; ++item) {
    const NumberView number = secret[item];
    const std::size_t length = number.negative ? 0 : declassified_length(number);
    if (length != 0) numbers_[item] = Integer(1) << (length - 1) | 1;
    if (length != 0 && declassify(number.limbs[0] % 2 == 0)) status_[item] = Status::modulus_even;
    if (secret.status != nullptr && secret.status[item] != Status::ok) {
      status_[item] = secret.status[item];
    }
  }
}

Column StandIns::column() const {
  Column column{Operand(numbers_)};
  column.shared = secret_.shared;
  column.status = status_.data();
  return column;
}

void StandIns::set_up(Group& group, unsigned threads) const {
  const auto stand_in = [&](std::size_t i) -> const Integer& {
    return numbers_[secret_.row(group.item(i))];
  };
  const auto modulus = [&](std::size_t i) {
    return Words(secret_[group.item(i)].limbs, mpz_size(stand_in(i).get_mpz_t()));
  };

  Partition early;
  early.count = secret_.shared ? 1 : group.count;
  early.width = (group.longest + 63) / 64;
  early.groups.push_back(
      {group.backend, plain_montgomery(group), group.shortest, group.longest, early.count, {}, {}});
  const unsigned start = group.shortest - 1;
  std::vector<Limb> seed(start / 64 + 1);
  seed.back() = Limb{1} << start % 64;
  write_constants(early.groups.front(), secret_.shared, threads,
                  [&](ConstantMaker& maker, std::size_t i, Limb* lane) {
                    maker.write_from_powers(modulus(i), stand_in(i) == 1 ? Words() : seed, {},
                                            lane);
                  });

  static const Formula formula(&powers_of_two);
  const unsigned radix_bits = group.layout.limbs * group.layout.limb_bits;
  const std::array exponents = ConstantMaker(group.layout).exponents();
  const std::array chains{std::vector{radix_bits - start}, chain_to(exponents[0] - radix_bits),
                          chain_to(exponents[1] - radix_bits)};
  WipedRows lower(early.count * early.width);
  WipedRows higher(lower.size());
  const std::array places{Place{lower.data(), {early.width}}, Place{higher.data(), {early.width}}};
  execute(early, formula, std::array{Column(chains[0]), Column(chains[1]), Column(chains[2])},
          places, threads);

  write_constants(group, secret_.shared, threads,
                  [&](ConstantMaker& maker, std::size_t i, Limb* lane) {
                    maker.write_from_powers(modulus(i), places[0][i], places[1][i], lane);
                  });
}

}  // namespace modlane::host
