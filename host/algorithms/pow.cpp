// Exponentiation: fixed windows for an exponent per lane or one that may be secret, and sliding
// windows for one that is public and shared.
#include "host/algorithms/pow.hpp"

#include <algorithm>
#include <string>

#include "host/algorithms/fixed_base.hpp"
#include "host/algorithms/made_once.hpp"
#include "host/program/recorder.hpp"

namespace modlane {
namespace {

using host::max_window;

constexpr std::size_t max_public_bits = 32;  // A constant exponent of this length is no key.

// Takes `length` bits of the magnitude. It fetches the powers for `together` windows at a time.
template <class Fetch>
Residue fixed_windows(const Residue& base, const Scalar& exponent, const Index& length,
                      unsigned width, const Fetch& fetch, unsigned together = 1) {
  const Array powers = host::small_powers(base, width);
  const Index rounds = (length - 1) / width;
  Index position = rounds * width;
  Residue result = fetch(powers, exponent.window(position, width));
  const auto advance = [&](unsigned count) {
    std::vector<Word> windows;
    for (unsigned i = 0; i < count; ++i) {
      position = position - width;
      windows.push_back(exponent.window(position, width));
    }
    std::vector<Residue> fetched;
    fetched.reserve(count);
    for (const Word& window : windows) fetched.push_back(fetch(powers, window));
    for (const Residue& power : fetched) {
      for (unsigned i = 0; i < width; ++i) result = sqr(result);
      result = power * result;  // A product needs its second factor only a limb at a time.
    }
  };
  const Index groups = together == 1 ? rounds : rounds / together;
  repeat(groups, [&] { advance(together); });
  if (together != 1) repeat(rounds - groups * together, [&] { advance(1); });
  return result;
}

template <class Fetch>
Residue signed_power(const Residue& base, const Scalar& exponent, unsigned width,
                     const Fetch& fetch, unsigned together = 1) {
  if (width < 1 || width > max_window) throw Error("a window must be from 1 to 8 bits wide");
  return fixed_windows(host::with_sign_of(exponent, base), exponent, exponent.longest_length(),
                       width, fetch, together);
}

// The window with the least cost(width), in multiplications.
template <class Cost>
unsigned cheapest_window(const Cost& cost) {
  unsigned best = 1;
  for (unsigned width = 2; width <= max_window; ++width) {
    if (cost(width) < cost(best)) best = width;
  }
  return best;
}

// Scanning an entry costs `entry_cost` multiplications.
unsigned fixed_width(double entry_cost, std::size_t bits, bool vartime) {
  return cheapest_window([&](unsigned width) {
    const double entries = 1U << width;
    // A gather costs about 16 entries.
    const double scanned = vartime ? std::min(entries, 16.0) : entries;
    return entries + static_cast<double>(bits) / width * (1 + scanned * entry_cost);
  });
}

// For the exponent of a built-in port. The layout is not known yet, so the window suits a typical
// one with a modulus as long as the exponent.
Residue constant_power(const Residue& base, host::Id port, std::size_t bits) {
  const double entries_per_product = std::min(4 + static_cast<double>(bits) / 16, 64.0);
  return fixed_windows(base, host::Recorder::current().make<Scalar>(port), bits,
                       fixed_width(1 / entries_per_product, bits, false),
                       std::mem_fn(&Array::lookup));
}

unsigned sliding_width(std::size_t bits) {
  return cheapest_window([&](unsigned width) {
    return (1U << (width - 1)) + static_cast<double>(bits) / (width + 1);
  });
}

// The layout of a chain: these three, the entry to start from, and then pairs of a number of
// squarings and the entry to multiply by. Entry i is base^(2i + 1).
enum ChainHead : std::uint8_t { is_negative, last_entry, final_squarings, first_entry, head_size };

// For a non-zero exponent.
std::vector<std::uint32_t> sliding_chain(mpz_srcptr exponent, unsigned width) {
  const auto bit = [&](std::size_t i) { return mpz_getlimbn(exponent, i / 64) >> i % 64 & 1; };
  std::vector<std::uint32_t> chain{mpz_sgn(exponent) < 0 ? 1U : 0U, 0};
  std::uint32_t squarings = 0;
  for (std::size_t left = mpz_sizeinbase(exponent, 2); left != 0;) {
    if (bit(left - 1) == 0) {
      ++squarings;
      --left;
      continue;
    }
    std::size_t low = left - std::min<std::size_t>(left, width);
    while (bit(low) == 0) ++low;
    std::uint32_t odd = 0;
    for (; left != low; --left, ++squarings) odd = 2 * odd + bit(left - 1);
    chain.insert(chain.end(), {std::exchange(squarings, 0), odd / 2});
    chain[last_entry] = std::max(chain[last_entry], odd / 2);
  }
  chain[final_squarings] = squarings;  // The first window has none of its own.
  return chain;
}

Residue follow_chain(Residue base, const Arguments& chain, unsigned width) {
  const Array odd_powers(std::size_t{1} << (width - 1));
  odd_powers.store(0, base);
  const Residue square = sqr(base);
  repeat(chain[last_entry], [&](const Index& round) {
    base *= square;
    odd_powers.store(round + 1, base);
  });

  Residue result = odd_powers.load(chain[first_entry]);
  repeat((chain.size() - head_size) / 2, [&](const Index& round) {
    const Index pair = round + round + head_size;
    repeat(chain[pair], [&] { result = sqr(result); });
    result *= odd_powers.load(chain[pair + 1]);
  });
  repeat(chain[final_squarings], [&] { result = sqr(result); });
  return result;
}

enum class Windows : std::uint8_t { secret, paired, gathering, sliding };

Formula record_power(Windows windows, unsigned width) {
  if (windows == Windows::gathering) {
    return Formula([=](const Residue& a, const Scalar& e) { return pow_vartime(a, e, width); });
  }
  if (windows == Windows::sliding) {
    return Formula([=](Residue a, const Arguments& chain) {
      repeat(chain[is_negative], [&] { a = inv(a); });
      return follow_chain(a, chain, width);
    });
  }
  return Formula([=](const Secret<Residue>& a, const Secret<Scalar>& e) {
    return signed_power(a, e, width, std::mem_fn(&Array::lookup),
                        windows == Windows::paired ? 2 : 1);
  });
}

Formula power_formula(Windows windows, unsigned width) {
  return host::made_once(std::pair(windows, width), [&] { return record_power(windows, width); });
}

}  // namespace

Residue pow(const Residue& base, const Scalar& exponent, unsigned window) {
  return signed_power(base, exponent, window, std::mem_fn(&Array::lookup));
}

Residue pow_vartime(const Residue& base, const Scalar& exponent, unsigned window) {
  return signed_power(base, exponent, window, std::mem_fn(&Array::gather_vartime));
}

Residue pow(const Residue& base, const Integer& exponent) {
  const std::size_t bits = bit_length(exponent);
  if (bits <= max_public_bits) return pow_vartime(base, exponent);
  if (bits > max_operand_bits) throw Error(std::string(describe(Status::operand_too_large)));
  const host::Id port = host::Recorder::current().add_port(
      {.kind = host::PortKind::scalar, .built_in = true, .constant = host::WipedInteger(exponent)});
  return constant_power(sgn(exponent) < 0 ? inv(base) : base, port, bits);
}

Residue pow(const Residue& base, Operand::SharedLimbs exponent) {
  const host::Id port =
      host::Recorder::current().add_secret(host::PortKind::scalar, exponent.limbs);
  return constant_power(base, port, 64 * exponent.limbs.size());
}

Residue pow_vartime(const Residue& base, const Integer& exponent) {
  const std::size_t bits = bit_length(exponent);
  if (bits > max_operand_bits) throw Error(std::string(describe(Status::operand_too_large)));
  if (exponent < 0) return pow_vartime(inv(base), Integer(-exponent));
  if (exponent == 0) return 1;
  if (exponent == 1) return base;
  if (bits <= 4) {  // Too short to gain from a table.
    const Residue even = sqr(pow_vartime(base, Integer(exponent / 2)));
    return exponent % 2 == 0 ? even : even * base;
  }
  const unsigned width = sliding_width(bits);
  host::Recorder& recorder = host::Recorder::current();
  const host::Id chain =
      recorder.add_port({.kind = host::PortKind::arguments,
                         .built_in = true,
                         .arguments = sliding_chain(exponent.get_mpz_t(), width)});
  return follow_chain(base, recorder.make<Arguments>(chain), width);
}

Residue host::with_sign_of(const Scalar& exponent, Residue base) {
  repeat(exponent.any_negative(), [&] { base = inv_where(exponent.negative(), base); });
  return base;
}

Array host::small_powers(const Residue& base, unsigned width) {
  const Array powers(std::size_t{1} << width);
  powers.store(0, 1);
  powers.store(1, base);
  repeat((1 << (width - 1)) - 1, [&](const Index& round) {
    const Index half = round + 1;
    const Residue even = sqr(powers.load(half));
    powers.store(half + half, even);
    powers.store(half + half + 1, even * base);
  });
  return powers;
}

host::ExponentLengths host::exponent_lengths(const Column& exponents, std::size_t count) {
  if (exponents.uniform()) count = std::min<std::size_t>(count, 1);
  std::size_t longest = 1;
  std::size_t all = 0;
  exponents.for_each({}, count, [&](const NumberView& each) {
    const std::size_t length = too_large(each) ? 0 : exponents.length(each);
    longest = std::max(longest, length);
    all += length;
  });
  return {longest, all == 0 ? 1 : (all + count - 1) / count};
}

host::FormulaSelector host::select_power(bool vartime) {
  return [vartime](const kernels::Layout& layout, std::size_t bits) {
    const bool paired = layout.pairs_lookups && !vartime;
    const double entry_cost = (paired ? 0.5 : 1) / layout.entries_per_product;
    const Windows windows = vartime ? Windows::gathering : Windows::secret;
    return power_formula(paired ? Windows::paired : windows,
                         fixed_width(entry_cost, bits, vartime));
  };
}

Results host::run_pow(Call call, bool vartime) {
  call.search = Thoroughness::products_only;
  const Column& exponent = call.operands[1];
  if (vartime && exponent.shared && !exponent.is_arguments && !too_large(exponent[0])) {
    mpz_t view;
    mpz_srcptr value = as_integer(view, exponent[0]);
    if (mpz_sgn(value) != 0) {
      const unsigned width = sliding_width(mpz_sizeinbase(value, 2));
      const std::vector<std::uint32_t> chain = sliding_chain(value, width);
      call.formula = power_formula(Windows::sliding, width);
      call.operands[1] = Column(chain);
      return run(std::move(call));
    }
  }
  call.formula = power_formula(vartime ? Windows::gathering : Windows::secret, 1);
  call.select_formula = select_power(vartime);
  return run(std::move(call), [&](const Call& checked, Outcome& outcome) {
    const std::optional<Formula> tabled = fixed_base_formula(checked, vartime);
    if (!tabled) return map_items(checked, outcome);
    map_items({checked.engine, *tabled, {checked.operands[1]}, nullptr, checked.partition},
              outcome);
  });
}

}  // namespace modlane
