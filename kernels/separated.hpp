// Multiplication and squaring at any size: a whole product, then a reduction.
#pragma once

#include "kernels/karatsuba.hpp"

namespace modlane::kernels {

// A ProductKernel.
template <class L, class Reduction, bool Square>
void separated(const Field<L>& field, Vec<L>* r, const Vec<L>* a, const Vec<L>* b) {
  const int n = field.limbs;
  const Vec<L>* constants = field.constants;
  Acc<L>* t = field.scratch;
  for (std::size_t pack = 0; pack < field.packs; ++pack) {
    product<L, Square>(t, a, b, n, field.karatsuba_levels, t + 2 * n);
    Reduction::reduce(r, t, constants, n, t + 2 * n);
    r += n;
    a += n;
    b += n;
    constants += field.constants_step;
  }
}

}  // namespace modlane::kernels
