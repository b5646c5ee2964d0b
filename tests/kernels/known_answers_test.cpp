#include "kernels/simd/known_answers.hpp"

#include "tests/support/backend_test.hpp"
#include "tests/support/proxy.hpp"

namespace modlane::test {
namespace {

BACKEND_TEST_CASE("the known-answer test sees one wrong lane at any size", "[kernels][wide]") {
  if (backend.offloads()) return;
  Proxy proxy(backend);
  kernels::Layout latest;
  int runs = 0;
  int spoiled = -1;
  proxy.on_layout = [&](const kernels::Layout& layout) { latest = layout; };
  proxy.on_run = [&](const kernels::Code&, const kernels::Tile& tile) {
    // The first factor reaches both results, and the second only the product.
    if (runs++ == spoiled) const_cast<Limb*>(tile.inputs[spoiled % 2].data)[latest.lanes - 1] ^= 1;
  };
  CHECK(kernels::gives_known_answers(proxy));
  const int sizes = runs;
  CHECK(sizes > 1);
  for (spoiled = 0; spoiled < sizes; ++spoiled) {
    runs = 0;
    CHECK_FALSE(kernels::gives_known_answers(proxy));
  }
}

}  // namespace
}  // namespace modlane::test
