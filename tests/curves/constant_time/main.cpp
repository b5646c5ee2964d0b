// Runs work on secrets under one of the two checks of docs/internals/testing.md.
//
//   modlane_constant_time taint|trace BACKEND WORK...
//
// WORK is pow:MODULUS, constant:MODULUS, across:MODULUS, powers:MODULUS, moduli:LIMBS, bipartite,
// paillier, ecdh:CURVE, sign:CURVE, keys:CURVE, hash:SUITE, points:SUITE, or a leak on purpose:
// planted:branch, planted:address. `trace` prints the addresses that ran. The exit status is 0 if
// nothing leaked, 1 if something did, 2 if the check itself failed, and 77 if the back end is
// unusable.
#include <valgrind/memcheck.h>

#include <algorithm>
#include <iostream>

#include "host/schedule/outcome.hpp"
#include "modlane/secrets.hpp"
#include "tests/curves/constant_time/trace.hpp"
#include "tests/curves/constant_time/work.hpp"
#include "tests/support/encodings.hpp"

namespace modlane::test {
namespace {

std::size_t undefined_bytes = 0;

// Counts what was still marked, which shows that the marks reach all the way.
void make_defined(const void* bytes, std::size_t count) {
  String marks(count);
  static_cast<void>(VALGRIND_GET_VBITS(bytes, marks.data(), count));
  undefined_bytes += count - std::ranges::count(marks, 0);
  static_cast<void>(VALGRIND_MAKE_MEM_DEFINED(bytes, count));
}

bool taint_is_clean(const Engine& engine, const Work& work, std::size_t count) {
  const String secrets = make_secrets(count, work.width, 0);
  const auto errors = VALGRIND_COUNT_ERRORS;
  on_declassify = make_defined;
  undefined_bytes = 0;
  static_cast<void>(VALGRIND_MAKE_MEM_UNDEFINED(secrets.data(), secrets.size()));
  work.run(engine, secrets);
  if (4 * undefined_bytes < count * work.width) throw Error("the results are not marked secret");
  return errors == VALGRIND_COUNT_ERRORS;
}

bool traces_agree(const Engine& engine, const Work& work, std::size_t count) {
  const auto run = [&](const kernels::Backend& traced, unsigned kind) {
    work.run(Engine(traced, engine.options()), make_secrets(count, work.width, kind));
  };
  const std::vector<Trace> traces = trace_each(*host::Access::forced_backend(engine), 3, run);
  if (traces[0].steps < 1000) throw Error("nothing was traced");
  std::cerr << traces[0].steps << " steps, ";
  return traces[0] == traces[1] && traces[0] == traces[2];
}

int check(const std::vector<std::string>& words) {
  const bool taint = words.at(0) == "taint";
  const kernels::Backend* backend = find_usable(words.at(1));
  if (backend == nullptr) return 77;
  const Engine engine(*backend, {.threads = 1});
  bool clean = true;
  for (const std::string& word : std::span(words).subspan(2)) {
    // A batch is ragged, or with @COUNT as long as that.
    const std::size_t at = word.find('@');
    const std::size_t count = at == std::string::npos ? 3 : std::stoul(word.substr(at + 1));
    const Work work = find_work(word.substr(0, at), taint);
    std::cerr << "  " << word << ": ";
    const bool passed = (taint ? taint_is_clean : traces_agree)(engine, work, count);
    std::cerr << (passed ? "no leak\n" : "LEAKS\n");
    clean = clean && passed;
  }
  if (!taint) {
    for (const std::uintptr_t address : traced_addresses())
      std::cout << std::hex << address << ":\n";
  }
  return clean ? 0 : 1;
}

}  // namespace
}  // namespace modlane::test

int main(int argc, char** argv) {
  try {
    return modlane::test::check({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
