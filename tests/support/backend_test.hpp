// Test cases that run once on each back end.
#pragma once

#include <string_view>

#include "kernels/backend.hpp"
#include "modlane/modlane.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/methods.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/random.hpp"
#include "tests/support/suite.hpp"

namespace modlane::test {

void on_each_backend(std::string_view tags,
                     void (*body)(const kernels::Backend&, const Engine&, Random&));

}  // namespace modlane::test

// The body sees `backend`, an `engine` that runs on it with one thread, and a freshly seeded
// `random`. Tag it [slow] if it takes more than about a tenth of a second on a model, and
// [lazy] if it is about incomplete reduction, which a back end on full words does not have.
// Tag it [wide] if it is about moduli above 521 bits or a reduction that the SPU lacks.
// A few, which between them use every operation, are tagged [sanitize] to run under GPU sanitizers.
#define BACKEND_TEST_CASE(name, tags) \
  MODLANE_BACKEND_TEST_CASE(name, tags, INTERNAL_CATCH_UNIQUE_NAME(backend_test_))

#define MODLANE_BACKEND_TEST_CASE(name, tags, body)                  \
  void body(const kernels::Backend&, const Engine&, Random&);        \
  TEST_CASE(name, "[backend]" tags) { on_each_backend(tags, body); } \
  void body([[maybe_unused]] const kernels::Backend& backend,        \
            [[maybe_unused]] const Engine& engine, [[maybe_unused]] Random& random)
