// The vector back ends with plain C++ in place of their instructions, so that every machine tests
// every radix. They check each value's bounds, and have few slots so that programs spill.
#pragma once

#include "kernels/backend.hpp"

namespace modlane::test {

const kernels::Backend& model_32_bits();  // As avx2 and avx512f.
const kernels::Backend& model_52_bits();  // As avx512ifma.
const kernels::Backend& model_64_bits();  // As portable.

}  // namespace modlane::test
