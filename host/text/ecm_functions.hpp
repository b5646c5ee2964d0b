// The operators and functions of GMP-ECM's expressions. Each throws Error for operands that it does
// not take, and gives up as soon as a step passes the operand limit.
#pragma once

#include "host/text/syntax.hpp"

namespace modlane::host::text {

Integer checked(Op op, Integer a, const Integer& b);

/// n (n - step) (n - 2 step) ...
Integer factorial(const Integer& n, const Integer& step);
/// The product of the primes in [first, n].
Integer primorial(const Integer& n, const Integer& first);

/// U(0) = 0, U(1) = 1, U(n) = p U(n - 1) - q U(n - 2).
Integer lucas_u(const Integer& p, const Integer& q, const Integer& n);
/// The product of U(d) to the power mu(n / d) over the divisors of n.
Integer primitive_u(const Integer& p, const Integer& q, const Integer& n);
Integer cyclotomic(const Integer& n, const Integer& x);
/// The part of cyclotomic(n, x) in Aurifeuille's factor L (sign -1) or M (sign 1).
Integer aurifeuillian(const Integer& n, const Integer& x, int sign);

}  // namespace modlane::host::text
