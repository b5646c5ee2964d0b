// Times each workload on GMP and on each back end, and compares the results.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "reach.hpp"
#include "workload.hpp"

namespace modlane::cli {
namespace {

using namespace std::chrono_literals;

struct Kind {
  Work work;
  const char* operation;
  const char* data;
  const char* peer;
};

constexpr std::array<Kind, 3> kinds{{
    {Work::mul, "mul", "arrays", "mpn_mul_n + mpn_tdiv_qr"},
    {Work::resident_mul, "mul", "resident", "mpn_mul_n + mpn_tdiv_qr"},
    {Work::pow, "pow", "arrays", "mpz_powm"},
}};

/// The rate of the best of at least two runs, as the first also warms caches and threads.
double per_second(const Workload& workload, const std::function<void()>& run) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point stop = Clock::now() + 200ms;
  auto best = Clock::duration::max();
  for (int runs = 0; runs < 2 || Clock::now() < stop; ++runs) {
    const Clock::time_point start = Clock::now();
    run();
    best = std::min(best, Clock::now() - start);
  }
  return static_cast<double>(workload.operations()) / std::chrono::duration<double>(best).count();
}

std::string with_prefix(double rate) {
  if (rate >= 1e6) return fmt::format("{:.2f} M", rate / 1e6);
  return fmt::format("{:.2f} k", rate / 1e3);
}

std::vector<Engine> engines_for(Options options) {
  if (is_simulated(options.backend)) {
    throw Error("back end " + options.backend + " is simulated, so its time means nothing");
  }
  if (options.backend != "auto") return {Engine(options)};
  std::vector<Engine> engines;
  for (const BackendInfo& each : backends()) {
    options.backend = each.name;
    if (each.usable && !is_simulated(each.name)) engines.emplace_back(options);
  }
  return engines;
}

std::vector<Modulus> moduli(gmp_randclass& random) {
  std::vector<Modulus> all{Modulus("p256")};
  for (const unsigned bits : {256, 1024, 2048}) {
    all.emplace_back(Integer(random.get_z_bits(bits) | Integer(1) << (bits - 1) | 1));
  }
  return all;
}

std::string heading(unsigned threads) {
  return fmt::format(
      "Operations a second on {} thread{}, for GMP {} too. Every result is checked against GMP's.\n"
      "  arrays    from and to plain arrays of limbs, packing included\n"
      "  resident  {} chained multiplications per item between load and store\n"
      "GMP multiplies with {}. Its {} is variable time;\n"
      "modlane's pow is constant time. Exponents are as wide as the modulus.\n\n"
      "work          modulus    back end        modlane         GMP    ratio\n",
      threads, threads == 1 ? "" : "s", gmp_version, chain_length, kinds.front().peer,
      kinds.back().peer);
}

}  // namespace

Exit run_bench(const Request& request) {
  const std::vector<Engine> engines = engines_for(request.engine);
  const unsigned threads = engines.front().threads();
  gmp_randclass random(gmp_randinit_mt);
  random.seed(1);
  const std::vector<Modulus> all_moduli = moduli(random);

  if (!request.json) write_out(heading(threads));
  nlohmann::ordered_json report{{"threads", threads}, {"gmp", gmp_version}};
  Exit exit = Exit::done;
  for (const Kind& kind : kinds) {
    for (const Modulus& m : all_moduli) {
      const std::string label(m.form() == "odd" ? fmt::format("{} bits", m.bits()) : m.form());
      const Workload workload(kind.work, m, threads, random);
      std::vector<Limb> expected = workload.blank_results();
      const double gmp = per_second(workload, [&] { workload.run_gmp(expected); });
      for (const Engine& engine : engines) {
        std::vector<Limb> results = workload.blank_results();
        const double rate = per_second(workload, [&] { workload.run(engine, results); });
        const bool correct = results == expected;
        if (!correct) exit = Exit::items_failed;
        const std::string& backend = engine.options().backend;
        report["results"].push_back({{"operation", kind.operation},
                                     {"data", kind.data},
                                     {"form", m.form()},
                                     {"bits", m.bits()},
                                     {"backend", backend},
                                     {"items", workload.items()},
                                     {"per_second", rate},
                                     {"gmp_call", kind.peer},
                                     {"gmp_per_second", gmp},
                                     {"ratio", rate / gmp},
                                     {"correct", correct}});
        if (request.json) continue;
        write_out(fmt::format("{} {:<10}{:<11}{:<11}{:>12}{:>12}{:>8.2f}x{}\n", kind.operation,
                              kind.data, label, backend, with_prefix(rate), with_prefix(gmp),
                              rate / gmp, correct ? "" : "  WRONG RESULTS"));
      }
    }
  }
  if (request.json) write_out(report.dump(2) + "\n");
  if (exit != Exit::done) write_err("modlane: some results differ from GMP's\n");
  return exit;
}

}  // namespace modlane::cli
