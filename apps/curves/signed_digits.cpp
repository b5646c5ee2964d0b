// An odd k below 2^n is the sum of +-2^j for all j < n: the sign is + where bit j + 1 is set, and
// for j = n - 1. A round takes a few of those terms as one digit, which is odd and so never 0, and
// adds that multiple from a table. Neighbouring terms make a window, and distant ones a comb.
//
// Why an incomplete addition meets no exceptional case. With i rounds still to come, the sum so
// far, plus or minus the digit, is a multiple of the point by a sum of distinct +-2^j with
// j < n - i * doublings, and with j = 0 among them. That is odd and below 2^(n - i * doublings), so
// it is no multiple of the order while that power is at most 2^safe_bits. With the endomorphism the
// same holds for pairs of such numbers, of which at least one is odd. The last rounds, where the
// power is larger, use a complete addition. With a table for each digit the rounds start at the low
// end, and the same bound holds.
#include "apps/curves/signed_digits.hpp"

#include <algorithm>

#include "apps/curves/context.hpp"

namespace modlane::curves {

Residue odd_form(const Residue& k, const Mask& positive) { return select(positive, k, -(k + 1)); }

// In both, every digit must be below the order, or its entry might be infinity.
Recoding Recoding::windows(unsigned bits, unsigned width, unsigned safe_bits) {
  width = std::min(width, safe_bits);
  return {width, 1, width, divide_up(bits, width), safe_bits};
}

Recoding Recoding::comb(unsigned bits, unsigned teeth) {
  while ((teeth - 1) * divide_up(bits, teeth) + 2 > bits) --teeth;
  const unsigned rounds = divide_up(bits, teeth);
  return {teeth, rounds, 1, rounds, bits - 1};
}

unsigned Recoding::complete_rounds() const {
  const unsigned excess = teeth * rounds - std::min(teeth * rounds, safe_bits);
  return std::min(rounds - 1, divide_up(excess, doublings));
}

Digit read_digit(const Recoding& recoding, const Scalar& k, const Index& round, bool top) {
  const Index position = round * recoding.doublings;
  const unsigned low = recoding.teeth - 1;
  Word signs = k.window(position + 1, recoding.spacing == 1 ? low : std::min(low, 1U));
  for (unsigned j = 1; recoding.spacing != 1 && j < low; ++j) {
    signs = signs | k.window(position + (1 + j * recoding.spacing), 1) << j;
  }
  const Mask positive = top ? Mask(true) : k.bit(position + (1 + low * recoding.spacing));
  return {select(positive, signs, signs ^ (recoding.entries() - 1)), positive};
}

Digit read_signed_digit(const Recoding& recoding, const Scalar& k, const Index& round, bool top) {
  const Digit digit = read_digit(recoding, k, round, top);
  return {digit.position, !(digit.positive ^ k.bit(0))};
}

}  // namespace modlane::curves
