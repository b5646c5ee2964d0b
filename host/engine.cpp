#include "modlane/engine.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "host/algorithms/basic.hpp"
#include "host/algorithms/fold.hpp"
#include "host/algorithms/invert.hpp"
#include "host/algorithms/multi_pow.hpp"
#include "host/algorithms/pow.hpp"
#include "host/algorithms/words.hpp"
#include "host/program/listing.hpp"
#include "host/schedule/cpu_quota.hpp"
#include "host/schedule/parallel.hpp"
#include "host/schedule/placement.hpp"

namespace modlane {
namespace {

using host::basic;
using host::Column;
using kernels::WordOp;

const kernels::Backend* find_backend(const std::string& name) {
  if (name == "auto" || name == "cpu") return nullptr;
  std::string known = "auto, cpu";
  for (const kernels::Backend* backend : kernels::all_backends()) {
    if (backend->name() == name) return backend;
    known.append(", ").append(backend->name());
  }
  throw Error("this build has no back end called " + name + "; it has " + known);
}

void check(const kernels::Backend* backend, const Options& options) {
  if (backend != nullptr && !backend->why_unusable().empty()) {
    throw Error("back end " + std::string(backend->name()) +
                " is unusable: " + std::string(backend->why_unusable()));
  }
  if (options.threads > max_threads) {
    throw Error("at most " + std::to_string(max_threads) + " threads can be used");
  }
  if (options.reduction == Reduction::incomplete && options.complete_reduction) {
    throw Error("reduction cannot be both incomplete and complete");
  }
  if (options.reduction == Reduction::cyclotomic && options.multiplier == Multiplier::karatsuba) {
    throw Error("cyclotomic reduction has Nogami's product, and cannot take Karatsuba's");
  }
}

// 0 or 1, with no allocation.
Operand word(std::size_t value) {
  static constexpr std::array<Limb, 2> values{0, 1};
  return Operand::SharedLimbs{std::span(values).subspan(value, 1)};
}

Results one_step(const Engine& engine, const Formula& formula, std::vector<Column> operands,
                 const Operand& m, Destination out) {
  host::Call call{engine, formula, std::move(operands), &m, {}, out};
  const auto has_rows = [](const Column& each) { return !each.shared && each.limbs != nullptr; };
  call.search = std::ranges::any_of(call.operands, has_rows) ? host::Thoroughness::one_step_on_rows
                                                             : host::Thoroughness::one_step;
  return host::run(std::move(call));
}

std::size_t most_bits_of(const kernels::Backend& backend) {
  return std::min<std::size_t>(backend.capabilities().most_modulus_bits, max_modulus_bits);
}

BackendInfo info_of(const kernels::Backend& backend) {
  const std::string reason(backend.why_unusable());
  return {std::string(backend.name()), reason.empty(), reason, host::hardware_of(backend),
          most_bits_of(backend)};
}

}  // namespace

std::string_view name(Reduction reduction) {
  constexpr std::array names{"auto",       "montgomery",      "barrett",
                             "solinas",    "classical",       "pseudo-mersenne",
                             "cyclotomic", "solinas-generic", "incomplete"};
  return names.at(static_cast<std::size_t>(reduction));
}

std::string_view name(Multiplier multiplier) {
  constexpr std::array names{"auto", "schoolbook", "karatsuba"};
  return names.at(static_cast<std::size_t>(multiplier));
}

std::vector<BackendInfo> backends() {
  std::vector<BackendInfo> all;
  for (const kernels::Backend* backend : kernels::all_backends()) all.push_back(info_of(*backend));
  return all;
}

Engine::Engine(Options options)
    : options_(std::move(options)), forced_(find_backend(options_.backend)) {
  check(forced_, options_);
}

Engine::Engine(const kernels::Backend& backend, Options options)
    : options_(std::move(options)), forced_(&backend) {
  options_.backend = backend.name();
  check(forced_, options_);
}

std::optional<BackendInfo> Engine::forced_backend() const {
  return forced_ == nullptr ? std::nullopt : std::optional(info_of(*forced_));
}

std::size_t Engine::most_modulus_bits() const {
  return forced_ == nullptr ? max_modulus_bits : most_bits_of(*forced_);
}

bool Engine::on_device() const {
  // A forced reduction need not fit a modulus of no special form.
  return with_reduction(Reduction::automatic).plan(64).hardware == Hardware::device;
}

unsigned Engine::threads() const {
  // After a fork libgomp would wait for threads that the child lacks, so they are dismissed first.
  [[maybe_unused]] static const int at_fork =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  if (options_.threads != 0) return options_.threads;
  // OpenMP counts the cores, but knows no quota. With more threads than that, all are throttled.
  static const unsigned most =
      std::getenv("OMP_NUM_THREADS") != nullptr  // NOLINT(concurrency-mt-unsafe): nothing sets any.
          ? max_threads
          : std::min(host::cpu_quota().value_or(max_threads), max_threads);
  return std::min(static_cast<unsigned>(omp_get_max_threads()), most);
}

Engine Engine::with_threads(unsigned threads) const {
  Engine other = *this;
  other.options_.threads = threads;
  check(forced_, other.options_);
  return other;
}

Engine Engine::with_reduction(Reduction reduction) const {
  Engine other = *this;
  other.options_.reduction = reduction;
  check(forced_, other.options_);
  return other;
}

void Engine::share_out(std::size_t count, const std::function<void(std::size_t)>& work) const {
  host::share_tasks(count, threads(), [&](host::TaskQueue& queue) {
    while (const std::optional<std::size_t> task = queue.take()) work(*task);
  });
}

Method Engine::method(const Modulus& m) const {
  const host::Group group = host::large_group(*this, m);
  const kernels::Layout& layout = group.layout;
  return {std::string(group.backend->name()),
          host::reduction_of(layout.reducer),
          layout.karatsuba_levels == 0 ? Multiplier::schoolbook : Multiplier::karatsuba,
          layout.limb_bits,
          layout.limbs,
          layout.lanes};
}

std::optional<Ceiling> Engine::ceiling(const Modulus& m) const {
  using kernels::Probe;
  const kernels::Backend& backend = *host::large_group(*this, m).backend;
  const Probe probe = backend.capabilities().probe;
  if (probe.run == nullptr) return {};
  // 2n^2 products of limbs, and a low half for each of n quotients.
  const double n = backend.layout({.modulus_bits = static_cast<unsigned>(m.bits())}).limbs;
  const double issued = double{Probe::rounds} * Probe::width * probe.lanes;
  return Ceiling{issued / (2 * n * n * probe.halves + n), probe.run};
}

Results Engine::add(const Operand& a, const Operand& b, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::add, a, b, m, out)) return *words;
  return one_step(*this, basic().add, {Column(a), Column(b)}, m, out);
}

Results Engine::sub(const Operand& a, const Operand& b, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::sub, a, b, m, out)) return *words;
  return one_step(*this, basic().sub, {Column(a), Column(b)}, m, out);
}

Results Engine::mul(const Operand& a, const Operand& b, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::mul, a, b, m, out)) return *words;
  return one_step(*this, basic().mul, {Column(a), Column(b)}, m, out);
}

Results Engine::neg(const Operand& a, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::sub, word(0), a, m, out)) return *words;
  return one_step(*this, basic().neg, {Column(a)}, m, out);
}

Results Engine::sqr(const Operand& a, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::mul, a, a, m, out)) return *words;
  return one_step(*this, basic().sqr, {Column(a)}, m, out);
}

Results Engine::reduce(const Operand& a, const Operand& m, Destination out) const {
  if (auto words = host::map_words(*this, WordOp::sub, a, word(0), m, out)) return *words;
  return one_step(*this, basic().identity, {Column(a)}, m, out);
}

Results Engine::inv(const Operand& a, const Operand& m, Destination out) const {
  return host::run_inv({*this, basic().inv, {Column(a)}, &m, {}, out});
}

Results Engine::pow(const Operand& a, const Operand& e, const Operand& m, Destination out) const {
  return host::run_pow({*this, basic().mul, {Column(a), Column(e)}, &m, {}, out}, false);
}

Results Engine::pow_vartime(const Operand& a, const Operand& e, const Operand& m,
                            Destination out) const {
  return host::run_pow({*this, basic().mul, {Column(a), Column(e)}, &m, {}, out}, true);
}

Results Engine::sum(const Operand& a, const Operand& m) const {
  if (auto words = host::dot_words(*this, a, word(1), m)) return *words;
  return host::sum({*this, basic().add, {Column(a)}, &m});
}

Results Engine::prod(const Operand& a, const Operand& m) const {
  if (auto words = host::prod_words(*this, a, m)) return *words;
  return host::prod({*this, basic().mul, {Column(a)}, &m});
}

Results Engine::dot(const Operand& a, const Operand& b, const Operand& m) const {
  if (auto words = host::dot_words(*this, a, b, m)) return *words;
  return host::sum({*this, basic().add, {Column(a), Column(b)}, &m});
}

Results Engine::multi_pow(const Operand& a, const Operand& e, const Operand& m) const {
  return host::multi_pow({*this, basic().mul, {Column(a), Column(e)}, &m}, false);
}

Results Engine::multi_pow_vartime(const Operand& a, const Operand& e, const Operand& m) const {
  return host::multi_pow({*this, basic().mul, {Column(a), Column(e)}, &m}, true);
}

Results Engine::fold(const Formula& formula, const std::vector<Operand>& parts, const Operand& m,
                     std::span<const Integer> initial) const {
  return host::fold({*this, formula, host::columns(parts), &m}, initial);
}

Results Engine::scan(const Formula& formula, const std::vector<Operand>& parts,
                     const Operand& m) const {
  return host::scan({*this, formula, host::columns(parts), &m});
}

Results Engine::cumprod(const Operand& a, const Operand& m, Destination out) const {
  if (auto words = host::cumprod_words(*this, a, m, out)) return *words;
  return host::cumprod({*this, basic().mul, {Column(a)}, &m, {}, out});
}

Results Engine::run(const Formula& formula, const std::vector<Operand>& operands, const Operand& m,
                    Destination out) const {
  return host::run_sharing_inversions({*this, formula, host::columns(operands), &m, {}, out});
}

Results Engine::run(const Formula& formula, const std::vector<Operand>& operands) const {
  return host::run_sharing_inversions({*this, formula, host::columns(operands)});
}

Batch Engine::load(const Operand& a, const Operand& m, std::span<const Status> failures) const {
  host::Call call{*this, basic().identity, {Column(a)}, &m, {}, {}, true};
  if (!failures.empty()) call.count = failures.size();
  const auto load = [&](const host::Call& checked, host::Outcome& outcome) {
    host::map_items(checked, outcome);
    for (std::size_t item = 0; item < failures.size(); ++item) {
      if (failures[item] != Status::ok) (*outcome.status)[item] = failures[item];
    }
  };
  return host::run(std::move(call), load).batch();
}

Results Engine::apply(const Formula& formula, const std::vector<Operand>& operands) const {
  return host::run_sharing_inversions(
      {*this, formula, host::columns(operands), nullptr, {}, {}, true});
}

std::string Engine::listing(const Formula& formula, const Modulus& m) const {
  const host::Compiler& compiler = host::Access::compiler(formula);
  host::Target target = host::target_for(host::large_group(*this, m).layout, m.bits());
  target.inputs.assign(compiler.program().ports.size(), {.magnitude = 2});
  return host::listing(compiler.compile(target));
}

}  // namespace modlane
