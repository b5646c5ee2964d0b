#include "bench/timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace modlane::bench {
namespace {

constexpr std::chrono::milliseconds shortest_turn(10);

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
  return values[(values.size() - 1) * which / 4];
}

}  // namespace

Comparison compare(const Contender& ours, const Contender& peer, int rounds) {
  ours.run();
  peer.run();
  std::vector<double> our_times;
  std::vector<double> peer_times;
  std::vector<double> ratios;
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(nanoseconds_each(ours));
    peer_times.push_back(nanoseconds_each(peer));
    ratios.push_back(peer_times.back() / our_times.back());
  }
  return {quartile(our_times, 2), quartile(peer_times, 2), quartile(ratios, 2), quartile(ratios, 1),
          quartile(ratios, 3)};
}

std::string duration(double ns) {
  return ns < 1000 ? fmt::format("{:.3g} ns", ns) : fmt::format("{:.4g} µs", ns / 1000);
}

}  // namespace modlane::bench
