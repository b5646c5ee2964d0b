#include "tests/support/methods.hpp"

#include <algorithm>

#include "host/modulus/analysis.hpp"
#include "tests/support/catch.hpp"

namespace modlane::test {

void for_each_method(const kernels::Backend& backend, const Integer& m,
                     const std::function<void(const Engine&)>& body) {
  std::vector<kernels::Layout> seen;
  for (const Reduction reduction :
       {Reduction::solinas, Reduction::montgomery, Reduction::barrett}) {
    for (const Multiplier multiplier :
         {Multiplier::schoolbook, Multiplier::karatsuba, Multiplier::automatic}) {
      const Options options{.threads = 1, .reduction = reduction, .multiplier = multiplier};
      const host::Analysis analysis = host::analyse(m.get_mpz_t(), options);
      if (analysis.status != Status::ok) continue;
      const kernels::Layout layout = backend.layout(analysis.request);
      if (std::ranges::find(seen, layout) != seen.end()) continue;
      seen.push_back(layout);
      INFO(name(reduction) << ", " << name(multiplier) << ", " << analysis.request.modulus_bits
                           << " bits in " << layout.limbs << " limbs of " << layout.limb_bits);
      CHECK_NOTHROW(body(Engine(backend, options)));
    }
  }
  REQUIRE(!seen.empty());
}

std::vector<unsigned> boundary_sizes(const kernels::Backend& backend, unsigned least,
                                     unsigned most) {
  const auto layout = [&](unsigned bits) { return backend.layout({.modulus_bits = bits}); };
  std::vector<unsigned> sizes;
  for (unsigned bits = least; bits <= most; ++bits) {
    const kernels::Layout here = layout(bits);
    if (bits == 1 || bits == max_modulus_bits || bits == (here.limbs - 1) * here.limb_bits + 1 ||
        layout(bits - 1) != here || layout(bits + 1) != here) {
      sizes.push_back(bits);
    }
  }
  return sizes;
}

Integer radix(const Method& method) {
  return Integer(1) << mp_bitcnt_t{method.limbs} * method.limb_bits;
}

}  // namespace modlane::test
