#include "host/schedule/placement.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "host/schedule/grouping.hpp"
#include "host/schedule/outcome.hpp"
#include "modlane/placement.hpp"
#include "modlane/secrets.hpp"

namespace modlane::host {
namespace {

using Clock = std::chrono::steady_clock;
using kernels::Backend;

// These are estimates, made without a GPU at hand.
constexpr double start_seconds = 1;      // For the driver, and a first program.
constexpr double call_seconds = 0.001;   // For launches and waits.
constexpr double copy_seconds = 0.1e-9;  // For a byte that is packed and crosses the bus.
constexpr double copied_residues = 3;    // Two operands and a result.

constexpr std::chrono::seconds shortest_pause{1};
constexpr std::chrono::seconds longest_pause{1024};

// Keeps `auto` off the devices after a failure, and twice as long after each further one.
class Pause {
 public:
  void begin() {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() >= end_) lengthen();
  }

  // A job that is sized for a device runs badly elsewhere, so a small call tries the device first.
  bool over(const Backend& device) {
    if (!in_doubt_) return true;
    const std::scoped_lock lock(mutex_);
    if (Clock::now() < end_) return false;
    try {
      const Engine engine(device, {.threads = 1});
      const std::vector<Limb> zeros(engine.plan(8).fewest_items);
      engine.sqr(LimbArray{zeros, 1}, 251);
      in_doubt_ = false;
    } catch (const DeviceFailure&) {
      lengthen();
    }
    return !in_doubt_;
  }

 private:
  void lengthen() {
    const Clock::time_point now = Clock::now();
    if (now > end_ + longest_pause) length_ = {};
    length_ = std::clamp(2 * length_, shortest_pause, longest_pause);
    end_ = now + length_;
    in_doubt_ = true;
  }

  std::mutex mutex_;
  std::atomic<bool> in_doubt_ = false;
  std::chrono::seconds length_{};
  Clock::time_point end_;
};

Pause after_failure;

// Jobs stay on the CPU until they have taken as long as starting the driver would, counting the one
// at hand. Several threads' jobs may overlap, so the clock caps their sum.
bool worth_starting(double seconds) {
  static const Clock::time_point first = Clock::now();
  static std::atomic<double> forgone{0};
  static std::atomic<bool> started{false};
  const std::chrono::duration<double> elapsed = Clock::now() - first;
  if (std::min(forgone.fetch_add(seconds), elapsed.count()) + seconds >= start_seconds)
    started = true;
  return started;
}

// The value of each index where it is known, and the number of rounds of each loop.
std::vector<double> estimate_indices(const Program& program, std::span<const Column> operands) {
  std::vector<double> lengths;
  const Column* operand = operands.data();
  for (const Port& port : program.ports) {
    if (port.built_in) {
      lengths.push_back(static_cast<double>(port.arguments.size()));
      continue;
    }
    const Column& column = *operand++;
    const bool scalar = port.kind == PortKind::scalar && column.count != 0;
    lengths.push_back(scalar ? column.length(column[0]) : column.arguments.size());
  }
  std::vector<double> values(program.steps.size());
  for (Id id = 0; id < values.size(); ++id) {
    const Step& step = program.steps[id];
    const auto [a, b, c, d] = step.operands;
    const auto k = static_cast<double>(step.k);
    if (step.op == Op::index_constant) values[id] = k;
    if (step.op == Op::length) values[id] = lengths[program.steps[a].k];
    if (step.op == Op::argument) values[id] = 4;  // Such as a sliding window's squarings.
    if (step.op == Op::index_add) values[id] = values[a] + values[b];
    if (step.op == Op::index_sub) values[id] = values[a] - values[b];
    if (step.op == Op::index_mul) values[id] = values[a] * values[b];
    if (step.op == Op::index_div) values[id] = values[a] / k;
  }
  return values;
}

// A device's threads are slow, so a few items take half as long as those that nearly fill it.
std::size_t charged_items(std::size_t items, std::size_t fewest_items) {
  return std::max(items, (items + fewest_items) / 2);
}

kernels::Rating rating_of(const Backend& backend, std::size_t modulus_bits) {
  return backend.rate(backend.layout({.modulus_bits = static_cast<unsigned>(modulus_bits)}));
}

// Null unless the devices beat the engine's threads. Copies overlap the kernels, and cost the same
// with any card, so they rule out most jobs before the driver is asked.
const Backend* better_device(const Engine& engine, const JobSize& work, bool secret) {
  const auto backends = kernels::all_backends();
  const auto found = std::ranges::find_if(backends, &Backend::offloads);
  if (found == backends.end() || engine.options().backend != "auto") return nullptr;
  const Backend& device = **found;
  const kernels::Capabilities& can = device.capabilities();
  if (work.items < can.fewest_items || (secret && !can.trusted_with_keys)) return nullptr;

  const auto items = static_cast<double>(work.items);
  const double product_seconds =
      rating_of(fastest_on_cpu(work.modulus_bits), work.modulus_bits).product_seconds;
  const double to_beat = items * work.products * product_seconds / engine.threads();
  const double copies = items * copied_residues * work.modulus_bits / 8 * copy_seconds;
  if (call_seconds + copies >= to_beat || !worth_starting(to_beat)) return nullptr;
  if (!device.why_unusable().empty()) return nullptr;

  const kernels::Rating rating = rating_of(device, work.modulus_bits);
  const double kernels =
      charged_items(work.items, rating.fewest_items) * work.products * rating.product_seconds;
  return call_seconds + kernels < to_beat && after_failure.over(device) ? &device : nullptr;
}

}  // namespace

double estimate_products(const Program& program, std::span<const Column> operands) {
  const std::vector<double> indices = estimate_indices(program, operands);
  std::vector<double> rounds{1};
  double products = 0;
  for (const Step& step : program.steps) {
    products += describe(step.op).cost * rounds.back();
    if (step.op == Op::loop)
      rounds.push_back(rounds.back() * std::max(0.0, indices[step.operands[0]]));
    if (ends_loop(step.op)) rounds.pop_back();
  }
  return products;
}

const Backend& best_backend(const Engine& engine, const JobSize& work) {
  if (const Backend* forced = Access::forced_backend(engine)) return *forced;
  const Backend* device = better_device(engine, work, false);
  return device != nullptr ? *device : fastest_on_cpu(work.modulus_bits);
}

void pause_offloading() { after_failure.begin(); }

namespace {

const Backend* device_for(const Engine& engine, std::size_t bits, const Work& work) {
  // More items than these fill any machine, and would only count as copies.
  const std::size_t items = std::clamp<std::size_t>(work.items, 1, 1 << 22);
  return better_device(engine, {items, bits, work.products / items}, work.secret);
}

// Keys are bound to one back end, whose machine code is checked for constant time.
Engine home_for(const Engine& engine, std::size_t bits, const Work& work) {
  if (!work.secret || Access::forced_backend(engine) != nullptr) return on_processor(engine);
  const Backend& fastest = fastest_on_cpu(bits);
  const kernels::Capabilities& can = fastest.capabilities();
  const bool fits = can.trusted_with_keys && work.items >= can.fewest_items;
  return {fits ? fastest : *kernels::all_backends().front(), engine.options()};
}

// An odd number with no special form.
Modulus usual_modulus(std::size_t bits) {
  const Integer top = Integer(1) << (std::clamp<std::size_t>(bits, 1, max_modulus_bits + 1) - 1);
  return Modulus(Integer((top + top / 7) | 1));
}

Plan plan_for(Engine engine, const kernels::Backend& backend, const kernels::Layout& layout) {
  const kernels::Rating rating = on_device([&] { return backend.rate(layout); });
  const unsigned workers = backend.offloads() ? 1 : engine.threads();
  const auto limbs_at = [&](unsigned bits) { return backend.layout({.modulus_bits = bits}).limbs; };
  unsigned longest = std::min<std::size_t>(std::size_t{layout.limbs} * layout.limb_bits,
                                           engine.most_modulus_bits());
  while (longest > 1 && limbs_at(longest) > layout.limbs) --longest;
  const kernels::Descriptor& reduction = describe(layout.reducer);
  const bool scaled = reduction.montgomery_form() && !reduction.custom_addition;
  return {
      .engine = std::move(engine),
      .hardware = hardware_of(backend),
      .workers = workers,
      .grain = layout.lanes,
      .fewest_items = workers * rating.fewest_items,
      .best_items = workers * rating.best_items,
      .items_at_once = backend.offloads() ? rating.best_items
                                          : workers * backend.best_packs(layout, {}) * layout.lanes,
      .longest_bits = longest,
      .residue_bytes = layout.limbs * (backend.offloads() ? layout.limb_bits / 8 : sizeof(Limb)),
      .most_array_residues = rating.most_array_residues,
      .product_seconds = rating.product_seconds,
      .scale_bits = scaled ? reduction.scale_limbs(layout.limbs) * layout.limb_bits : 0};
}

}  // namespace

Hardware hardware_of(const kernels::Backend& backend) {
  if (backend.simulated()) return Hardware::simulator;
  return backend.offloads() ? Hardware::device : Hardware::processor;
}

Group large_group(const Engine& engine, const Modulus& m) {
  std::optional<Group> group = shared_group(engine, m.value(), 1 << 30, 0, Thoroughness::thorough);
  if (!group) throw Error(why_no_group(engine, m.value()));
  return std::move(*group);
}

}  // namespace modlane::host

namespace modlane {

static_assert(WipedLimbs::alignment % kernels::vector_alignment == 0);

Engine on_processor(const Engine& engine) {
  if (engine.options().backend != "auto") return engine;
  Options options = engine.options();
  options.backend = "cpu";
  return Engine(std::move(options));
}

Placement::Placement(const Engine& engine, const Modulus& m, const Work& work)
    : engine_(host::home_for(engine, m.bits(), work)) {
  if (const auto* device = host::device_for(engine, m.bits(), work)) {
    move_to_device(m.value(), *device);
  }
}

Placement::Placement(const Engine& engine, std::size_t modulus_bits, const Work& work)
    : engine_(host::home_for(engine, modulus_bits, work)) {
  const std::size_t bits = std::clamp<std::size_t>(modulus_bits, 1, max_modulus_bits);
  if (const auto* device = host::device_for(engine, bits, work)) {
    move_to_device(host::usual_modulus(bits).value(), *device);
  }
}

// A device lacks some reductions, and a job that forces one of those stays on the CPU.
void Placement::move_to_device(const Integer& m, const kernels::Backend& device) {
  Engine there(device, engine_.options());
  if (!host::shared_group(there, m, 1, 0, host::Thoroughness::quick)) return;
  fallback_ = std::exchange(engine_, std::move(there));
}

bool Placement::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const host::DeviceFailure&) {
    if (!fallback_) throw;
    engine_ = *fallback_;
  }
  fallback_.reset();
  host::pause_offloading();
  return false;
}

Plan Engine::plan(const Modulus& m, const Work& work) const {
  const Placement placement(*this, m, work);
  const host::Group group = host::large_group(placement.engine(), m);
  return host::plan_for(placement.engine(), *group.backend, group.layout);
}

Plan Engine::plan(std::size_t modulus_bits, const Work& work) const {
  return plan(host::usual_modulus(modulus_bits), work);
}

double Plan::seconds(std::size_t items, double products) const {
  const std::size_t share = ((items + grain - 1) / grain + workers - 1) / workers * grain;
  return products * product_seconds *
         (hardware == Hardware::device ? host::charged_items(share, fewest_items)
                                       : std::max(share, grain));
}

}  // namespace modlane
