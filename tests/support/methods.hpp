// The methods and sizes at which a back end's code changes, found by asking it.
#pragma once

#include <functional>
#include <vector>

#include "modlane/engine.hpp"
#include "tests/support/random.hpp"

namespace modlane::test {

// Calls `body` with an engine for each distinct reduction and multiplier that fits m.
void for_each_method(const kernels::Backend& backend, const Integer& m,
                     const std::function<void(const Engine&)>& body);

// For tests that go through every large size: Montgomery's and Barrett's methods, and each other
// one time in six.
void for_most_methods(const kernels::Backend& backend, Random& random, const Integer& m,
                      const std::function<void(const Engine&)>& body);

bool fits(const kernels::Backend& backend, const Integer& m, Reduction reduction);

// That length of a modulus, or the longest that the back end takes.
unsigned at_most(const kernels::Backend& backend, unsigned bits = max_modulus_bits);

// For each limb count, the lengths of the shortest and the longest modulus that take it, and the
// length that has one bit in the top limb: those from `least` to `most` bits.
std::vector<unsigned> boundary_sizes(const kernels::Backend& backend, unsigned least,
                                     unsigned most);

// R, the value of a unit just past the top limb.
Integer radix(const Method& method);

}  // namespace modlane::test
