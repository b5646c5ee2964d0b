// Runs the suite. Beside Catch2's options it reads these from the environment:
//   MODLANE_TEST_BACKEND   the one back end to test; all usable ones otherwise
//   MODLANE_TEST_SEED      the seed of the random cases
//   MODLANE_VECTORS        the folder of published test vectors
#if MODLANE_CATCH_MAJOR >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <iostream>

#include "tests/support/suite.hpp"

int main(int argc, char** argv) {
  constexpr int skip_status = 77;  // SKIP_RETURN_CODE in CMakeLists.txt.
  const std::string only = modlane::test::setting("MODLANE_TEST_BACKEND");
  const bool any = modlane::test::select_backends(only);
  const bool failed = any && Catch::Session().run(argc, argv) != 0;

  for (const std::string& reason : modlane::test::skipped()) {
    std::cout << "skipped: " << reason << '\n';
  }
  if (failed) return EXIT_FAILURE;
  // A run over all back ends has passed on the others.
  return !only.empty() && !modlane::test::skipped().empty() ? skip_status : EXIT_SUCCESS;
}
