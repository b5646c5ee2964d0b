#include "bench/timing.hpp"

#include <alloca.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace modlane::bench {
namespace {

constexpr std::chrono::milliseconds shortest_turn(10);
constexpr std::uintptr_t page = 4096;

double nanoseconds_each(const Contender& contender) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::chrono::duration<double, std::nano> elapsed{};
  int calls = 0;
  for (; elapsed < shortest_turn; ++calls) {
    contender.run();
    elapsed = Clock::now() - start;
  }
  return elapsed.count() / calls / contender.operations;
}

double quartile(std::vector<double> values, std::size_t which) {
  std::ranges::sort(values);
  const std::size_t quarters = (values.size() - 1) * which;
  return std::lerp(values[quarters / 4], values[(quarters + 3) / 4], 0.25 * (quarters % 4));
}

// The depth of the caller makes no difference to the stack's address modulo a page.
[[gnu::noinline]] void run_with_stack_at(std::uintptr_t place, const Contender& contender) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  volatile char* gap = static_cast<char*>(alloca((here - place) % page + 16));
  *gap = 0;
  contender.run();
}

}  // namespace

Comparison summarise(const std::vector<Round>& rounds) {
  std::vector<double> ours;
  std::vector<double> peer;
  std::vector<double> ratios;
  for (const Round& round : rounds) {
    ours.push_back(round.ours);
    peer.push_back(round.peer);
    ratios.push_back(round.peer / round.ours);
  }
  return {quartile(ours, 2), quartile(peer, 2), quartile(ratios, 2), quartile(ratios, 1),
          quartile(ratios, 3)};
}

Comparison compare(const Contender& ours, const Contender& peer, int rounds) {
  ours.run();
  peer.run();
  std::vector<Round> times(rounds);
  for (Round& round : times) round = {nanoseconds_each(ours), nanoseconds_each(peer)};
  return summarise(times);
}

Contender at_best_stack(const Contender& contender) {
  // Each of the four alignments within a cache line, in each quarter of the page.
  const auto at = [&](std::size_t trial) {
    return Contender{contender.operations,
                     [=] { run_with_stack_at(trial * (page / 16 + 16), contender); }};
  };
  std::array<double, 16> least{};
  least.fill(INFINITY);
  for (int pass = 0; pass < 3; ++pass) {
    for (std::size_t i = 0; i < least.size(); ++i) {
      least.at(i) = std::min(least.at(i), nanoseconds_each(at(i)));
    }
  }
  return at(std::ranges::min_element(least) - least.begin());
}

std::string duration(double ns) {
  for (const char* unit : {"ns", "µs", "ms"}) {
    if (ns < 999.5) return fmt::format("{:.3g} {}", ns, unit);
    ns /= 1000;
  }
  return fmt::format("{:.{}f} s", ns, ns < 100 ? 1 : 0);
}

std::string spread(const Comparison& result) {
  return fmt::format("{:.2f} ({:.2f}-{:.2f})", result.ratio, result.low, result.high);
}

}  // namespace modlane::bench
