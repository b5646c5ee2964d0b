// A statistical test for timing leaks, after dudect (Reparaz, Balasch and Verbauwhede). Calls with
// one fixed, extreme secret and calls with fresh random ones are timed in a random order, and
// Welch's t tells whether their times differ. A variable-time pow shows that the test can tell.
//
//   modlane_timing_leaks [SECONDS for each row [BACKEND]]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "modlane/curves.hpp"

namespace modlane::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t items = 16;
constexpr std::size_t width = 32;
constexpr double threshold = 4.5;

struct Subject {
  std::string name;
  std::function<void(Bytes secrets)> run;
  bool leaks = false;
};

using Samples = std::array<std::vector<double>, 2>;  // Fixed, then random.

Samples take_samples(const Subject& subject, Seconds duration) {
  std::mt19937_64 random(std::random_device{}());
  std::vector<std::uint8_t> secrets(items * width);
  Samples samples;
  for (const auto end = Clock::now() + duration; Clock::now() < end;) {
    // Both kinds are prepared by the same steps. The fixed secret is 1, and all are in range.
    const unsigned kind = random() & 1;
    for (std::uint8_t& byte : secrets) byte = random() & (0 - kind);
    for (std::size_t i = 0; i < items; ++i) {
      secrets[i * width] &= 0x7f;
      secrets[(i + 1) * width - 1] |= 1 - kind;
    }
    const Clock::time_point start = Clock::now();
    subject.run(secrets);
    samples.at(kind).push_back(Seconds(Clock::now() - start).count());
  }
  return samples;
}

struct Moments {
  double mean = 0;
  double variance = 0;  // Of the mean.
};

Moments moments(std::vector<double> times, double longest) {
  std::erase_if(times, [&](double time) { return time > longest; });
  const auto count = static_cast<double>(times.size());
  Moments result;
  for (const double time : times) result.mean += time / count;
  for (const double time : times) result.variance += std::pow(time - result.mean, 2);
  result.variance /= count * (count - 1);
  return result;
}

// Interruptions only lengthen a call, so the slowest are left out, at a few depths.
bool report(const Subject& subject, const std::string& backend, Seconds duration) {
  const Samples samples = take_samples(subject, duration);
  std::vector<double> all = samples[0];
  all.insert(all.end(), samples[1].begin(), samples[1].end());
  std::ranges::sort(all);
  double t = 0;
  double difference = 0;
  for (const std::size_t percent : {50, 75, 90, 99}) {
    const double longest = all[all.size() * percent / 100];
    const Moments fixed = moments(samples[0], longest);
    const Moments fresh = moments(samples[1], longest);
    const double found =
        std::abs(fixed.mean - fresh.mean) / std::sqrt(fixed.variance + fresh.variance);
    if (found > t) {
      t = found;
      difference = 100 * (fixed.mean / fresh.mean - 1);
    }
  }
  const bool as_expected = t > 0 && (t > threshold) == subject.leaks;
  fmt::print("| {} | {} | {} | {:+.3f}% | {:.1f}{} |\n", subject.name, backend, all.size(),
             difference, t, as_expected ? "" : " UNEXPECTED");
  return as_expected;
}

std::vector<Subject> subjects(const Engine& engine) {
  std::vector<Subject> all;
  for (const std::string name : {"x25519", "p256", "secp256k1"}) {
    const Curve curve(name);
    const CurveResults points = multiply_base(engine, curve, random_scalars(curve, items));
    all.push_back({"ECDH, " + name,
                   [=](Bytes secrets) { multiply(engine, curve, {secrets, width}, points); }});
  }
  // A repeated signature would repeat its public bytes too, so each call has a fresh digest.
  all.push_back({"ECDSA sign, p256", [=, digest = std::array<std::uint8_t, width>{},
                                      count = std::uint64_t{0}](Bytes secrets) mutable {
                   std::memcpy(digest.data(), &++count, sizeof count);
                   sign(engine, Curve("p256"), {secrets, width}, Bytes(digest),
                        {SignatureForm::raw});
                 }});
  for (const bool vartime : {false, true}) {
    const auto run = [=, m = Modulus("2^256-189")](Bytes secrets) {
      std::array<Limb, items * width / sizeof(Limb)> limbs{};
      std::memcpy(limbs.data(), secrets.data(), secrets.size());
      const std::span first = std::span(limbs).first(width / sizeof(Limb));
      if (vartime) return static_cast<void>(engine.pow_vartime(3, Operand::SharedLimbs{first}, m));
      engine.pow(3, LimbArray{limbs, first.size()}, m);
    };
    all.push_back({vartime ? "pow_vartime, which must leak" : "pow", run, vartime});
  }
  return all;
}

bool test_all(const std::vector<std::string>& words) {
  const Seconds duration(words.empty() ? 2 : std::max(0.1, std::stod(words[0])));
  fmt::print("| Work | Back end | Calls | Fixed against random | t |\n|---|---|--:|--:|--:|\n");
  bool passed = true;
  for (const BackendInfo& backend : backends()) {
    const bool wanted =
        words.size() > 1 ? backend.name == words[1] : backend.hardware != Hardware::simulator;
    if (!backend.usable || !wanted) continue;
    for (const Subject& subject : subjects(Engine({.backend = backend.name, .threads = 1}))) {
      passed = report(subject, backend.name, duration) && passed;
    }
  }
  return passed;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  try {
    return modlane::bench::test_all({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
