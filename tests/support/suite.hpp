// Which back ends a run tests, and what it has to leave out.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"

namespace modlane::test {

// An environment variable, or "" if it is not set.
std::string setting(const char* name);

// This build's back ends, then the models.
std::vector<const kernels::Backend*> known_backends();

// Selects the usable back ends with that name, or with any if it is empty. False if there is none.
bool select_backends(std::string_view name);
const std::vector<const kernels::Backend*>& selected_backends();

// Whether kernels run on the PTX interpreter. Exponents then have at most 64 bits wherever the
// modulus has over 512.
bool& emulated();

// Why tests could not run. Catch2 2 cannot skip a test, so main() reports these.
std::set<std::string>& skipped();

}  // namespace modlane::test
