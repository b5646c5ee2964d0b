// The time of a step of rho and of a whole logarithm on a curve. With the argument "jobs", that of
// a logarithm modulo a prime and of many targets. With "steps [COUNT]", how many steps instances
// take.
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <numbers>
#include <sstream>

#include "bench/peers.hpp"
#include "bench/report.hpp"
#include "bench/shell.hpp"
#include "modlane/dlog.hpp"
#include "modlane/prime.hpp"

namespace modlane::bench {
namespace {

using curves::known_multiple;

// With p = 3 modulo 4, y^2 = x^3 + a x has p + 1 points, here 4 times a prime.
Weierstrass curve_of_order(unsigned bits) {
  Integer order = random_odd(bits);
  while (!is_prime(order) || !is_prime(4 * order - 1)) order += 2;
  const Integer p = 4 * order - 1;
  const Numbers xy = random_below(p, 2);
  const Integer a = curves::mod(curves::divide(xy[1] * xy[1], xy[0], p) - xy[0] * xy[0], p);
  Weierstrass curve{p, a, 0, xy[0], xy[1], order, 4};
  const curves::Coordinates base = known_multiple(curve, 4).value();
  curve.x = base.x;
  curve.y = base.y;
  return curve;
}

// Whole calls of Solver::step: inversions, cycles, points and replaced walks are all in the time.
Comparison step_against_openssl(const Curve& curve, const std::string& backend) {
  const Integer k = random_below(curve.parameters().order, 1)[0];
  dlog::Solver solver(one_core(backend),
                      dlog::instance_on(curve, known_multiple(curve.parameters(), k)));
  Contender ours{};
  ours.run = [&] {
    const std::uint64_t before = solver.progress().steps;
    solver.step();
    ours.operations = static_cast<double>(solver.progress().steps - before);
  };
  // Until slices have their full length, which is several turns' worth.
  for (int warm = 0; warm < 8; warm += ours.operations > 0 ? 1 : 0) ours.run();

  const Integer m = random_odd(256);
  const Numbers a = random_below(m, 64);
  Numbers products(a.size());
  return compare(ours, openssl_chain(products, a, a, m, 1000), 31);
}

Table step_rows() {
  Table rows;
  const auto add = [&](const std::string& field, double threshold,
                       const std::function<Curve()>& curve) {
    for (const std::string backend : {ifma, "avx2"}) {
      rows.push_back({fmt::format("One step, {}, {}", field, backend), "OpenSSL 256-bit product",
                      backend, backend == "avx2" ? 0 : threshold,
                      [=] { return step_against_openssl(curve(), backend); }});
    }
  };
  add("79-bit field", 6, [] { return Curve(curve_of_order(77)); });
  add("112-bit field", 0, [] { return Curve(curve_of_order(110)); });
  for (const char* name : {"brainpoolP256r1", "p256"}) {
    add(name, 1.4, [=] { return Curve(name); });
  }
  add("secp256k1", 2.2, [] { return Curve("secp256k1"); });
  add("p521", 0, [] { return Curve("p521"); });
  return rows;
}

struct Planted {
  dlog::Instance instance;
  Integer k;
  std::string pari_set_up, pari_call;
};

Planted planted_on_curve(unsigned bits) {
  const Weierstrass curve = curve_of_order(bits);
  const Integer k = random_below(curve.order, 1)[0];
  const curves::Coordinates target = known_multiple(curve, k).value();
  return {dlog::instance_on(Curve(curve), target), k,
          fmt::format("e=ellinit([{},0],{})", curve.a.get_str(), curve.p.get_str()),
          fmt::format("elllog(e,[{},{}],[{},{}],{})", target.x.get_str(), target.y.get_str(),
                      curve.x.get_str(), curve.y.get_str(), curve.order.get_str())};
}

Planted planted_modulo_prime(unsigned bits, unsigned field_bits) {
  Integer order = random_odd(bits);
  while (!is_prime(order)) order += 2;
  Integer p = random_odd(field_bits) / (2 * order) * (2 * order) + 1;
  while (!is_prime(p)) p += 2 * order;
  const Integer g = curves::power(3, (p - 1) / order, p);
  const Integer k = random_below(order, 1)[0];
  const Integer h = curves::power(g, k, p);
  dlog::Instance instance = dlog::instance_modulo(p, g, h);
  instance.n = order;
  return {instance, k, fmt::format("g=Mod({},{})", g.get_str(), p.get_str()),
          fmt::format("znlog({},g,{})", h.get_str(), order.get_str())};
}

// In each round both solve one new instance. Both times are the processor's, and PARI's is by its
// own clock, so without its start.
Comparison logarithm_against_pari(const std::string& backend, std::size_t count,
                                  const std::function<Planted()>& plant) {
  std::vector<Round> rounds(count);
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    const auto [instance, k, set_up, call] = plant();
    const std::clock_t start = std::clock();
    const dlog::Answer answer = dlog::solve(one_core(backend), instance, {.seed = i});
    rounds[i].ours = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

    std::istringstream output(
        run_gp(fmt::format("{}; t=getabstime(); print({}); print(getabstime()-t)", set_up, call)));
    Integer theirs = -1;
    output >> theirs >> rounds[i].peer;
    rounds[i].peer *= 1e6;
    require_equal({answer.k.value_or(-1), theirs}, {k, k});
  }
  return summarise(rounds);
}

// Each call builds its table anew. The yardstick is 15,000 products for each target.
Comparison targets_against_openssl(const std::string& backend) {
  constexpr std::size_t count = 1000;
  const Curve curve("secp256k1");
  const Integer limit = Integer(1) << 32;
  const Numbers ks = random_below(limit, count);
  std::vector<dlog::Target> targets;
  for (const Integer& k : ks) targets.push_back({known_multiple(curve.parameters(), k)});
  const dlog::Instance instance = dlog::instance_on(curve, {}, {{0, limit - 1}});
  const auto solve = [&] {
    Numbers found;
    for (const dlog::Answer& answer : dlog::solve_all(one_core(backend), instance, targets))
      found.push_back(answer.k.value_or(-1));
    require_equal(found, ks);
  };
  const Integer m = random_odd(256);
  const Numbers a = random_below(m, 64);
  Numbers products(a.size());
  Contender peer = openssl_chain(products, a, a, m, 1000);
  peer.operations /= 15'000;
  return compare({count, solve}, peer);
}

Table logarithm_rows() {
  Table rows;
  for (const std::string backend : {ifma, "avx2"}) {
    rows.push_back(
        {"One logarithm, 42-bit prime order, " + backend, "PARI", backend, 1,
         [=] { return logarithm_against_pari(backend, 9, [] { return planted_on_curve(42); }); },
         unless(installed("gp"), "PARI")});
  }
  return rows;
}

Table job_rows() {
  Table rows;
  for (const std::string backend : {ifma, "avx2"}) {
    rows.push_back({"40-bit prime order modulo 1024 bits, " + backend, "PARI", backend,
                    backend == "avx2" ? 1.0 : 4.0,
                    [=] {
                      return logarithm_against_pari(backend, 31,
                                                    [] { return planted_modulo_prime(40, 1024); });
                    },
                    unless(installed("gp"), "PARI")});
    rows.push_back({"Each of 1000 targets below 2^32, secp256k1, " + backend,
                    "15,000 OpenSSL products", backend, 1,
                    [=] { return targets_against_openssl(backend); }});
  }
  return rows;
}

// Each instance has a curve and a logarithm of its own. True if the mean is at most `most`.
bool count_steps(bool interval, int count, double most) {
  constexpr unsigned bits = 48;
  const Engine engine = one_core("auto");
  Numbers sizes;
  Numbers logarithms;
  std::vector<dlog::Instance> instances;
  for (int i = 0; i < count; ++i) {
    const Weierstrass curve = curve_of_order(interval ? 77 : bits);
    const Integer& size = sizes.emplace_back(interval ? Integer(Integer(1) << bits) : curve.order);
    const Integer& k = logarithms.emplace_back(random_below(size, 1)[0]);
    instances.push_back(dlog::instance_on(Curve(curve), known_multiple(curve, k)));
    if (interval) instances.back().interval = {0, size - 1};
  }
  // Nothing is timed, so each core takes instances of its own.
  std::vector<dlog::Answer> answers(count);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; ++i) answers[i] = dlog::solve(engine, instances[i], {.seed = i});

  double sum = 0;
  double squares = 0;
  for (int i = 0; i < count; ++i) {
    require_equal({answers[i].k.value_or(-1)}, {logarithms[i]});
    const double ratio =
        answers[i].steps / std::sqrt(sizes[i].get_d() * (interval ? 1 : std::numbers::pi / 4));
    sum += ratio;
    squares += ratio * ratio;
  }
  const double mean = sum / count;
  fmt::print(
      "| {} | {} | {:.3f} ± {:.3f} | {}{} |\n",
      interval ? "Interval of width w = 2^48, over √w" : "48-bit prime order n, over √(πn/4)",
      count, mean, std::sqrt((squares / count - mean * mean) / count), most,
      mean <= most ? "" : " MISSED");
  return mean <= most;
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) try {
  using namespace modlane::bench;
  const std::string_view mode = argc < 2 ? "" : argv[1];
  if (mode == "jobs") return report({job_rows()}, argc - 1, argv + 1);
  if (mode != "steps") return report({step_rows(), logarithm_rows()}, argc, argv);
  const int count = argc > 2 ? std::stoi(argv[2]) : 500;
  fmt::print(
      "| Steps of all lanes | Instances | Mean ± standard error | At most |\n|---|--:|--:|--:|\n");
  const bool whole = count_steps(false, count, 1.15);
  return count_steps(true, count, 1.8) && whole ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
