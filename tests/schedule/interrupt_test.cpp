#include "modlane/interrupt.hpp"

#include <thread>

#include "tests/support/backend_test.hpp"

namespace modlane::test {
namespace {

struct Stop {};

TEST_CASE("an interrupter ends a call from its own thread, while it lives", "[schedule]") {
  const Engine engine({.backend = "portable", .threads = GENERATE(1U, 3U)});
  const Numbers a(500, 3);
  std::vector<std::thread::id> callers;
  {
    const Interrupter outer([&] {
      callers.push_back(std::this_thread::get_id());
      throw Stop();
    });
    {
      const Interrupter inner([] {});
      CHECK(engine.pow(a, 5, 100)[499] == 43);
    }
    CHECK_THROWS_AS(engine.pow(a, 5, 100), Stop);
  }
  CHECK(callers == std::vector{std::this_thread::get_id()});
  CHECK(engine.pow(a, 5, 100)[499] == 43);
}

}  // namespace
}  // namespace modlane::test
