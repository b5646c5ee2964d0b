#include "apps/dlog/walk_batch.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

namespace modlane::dlog {
namespace {

using namespace std::chrono_literals;

struct WalkCosts {
  unsigned fewest_walks_per_lane, most_walks_per_lane;
  double products_per_step, products_per_inversion;
};

// More lanes share the cost of a dispatch, and more walks in a lane that of an inversion, until the
// walks leave the caches. With the most, an inversion takes under a tenth of a step.
WalkCosts costs_in(const Group& group) {
  return group.is_curve() ? WalkCosts{16, 256, 6, 150} : WalkCosts{1, 4, 1.2, 0};
}

constexpr unsigned most_excess = 32;
constexpr double start_seconds = 2e-6;         // A walk's first point is an addition in GMP.
constexpr std::size_t lanes_per_start = 2048;  // One thread starts the walks of so many.
constexpr unsigned residues_per_walk = 7;  // Two in the state, and five in the formula's arrays.

constexpr std::size_t walks_per_part = 1 << 16;

// A walk that is older than this is restarted after its next point, so that a replay is quick.
constexpr double most_walk_steps = 1 << 17;
// A call restarts only one walk of a lane, so calls must be short enough to keep up.
constexpr std::uint64_t most_rounds = 768;
// A walk with no point in this many mean distances is in a long cycle, but for a chance of e^-20.
constexpr std::uint64_t longest_trail_factor = 20;

// One step in 2^(index_bits + 1) is undone by the next, and the walk then idles until a cycle
// check. Those idle rounds and the checks cost about the same at this period.
std::uint32_t period(const IterationFunction& iteration) {
  return std::max(8U, 3U << (iteration.index_bits() / 2 - 1));
}

}  // namespace

std::pair<std::uint64_t, Coordinates> StartPoints::next() {
  for (;;) {
    const std::uint64_t seed = seed_++ % (std::uint64_t{1} << seed_bits);
    if (!iteration_.runs(seed)) continue;
    Coefficients wanted = iteration_.start(seed);
    auto& [coefficients, point] = last_[sgn(wanted.b) + 1];
    const auto [entry, is_new] =
        differences_.try_emplace({wanted.a - coefficients.a, wanted.b - coefficients.b});
    if (is_new) entry->second = iteration_.point({entry->first.first, entry->first.second});
    point = iteration_.problem().group.add(point, entry->second);
    coefficients = std::move(wanted);
    if (point) return {seed, *point};
  }
}

Work BatchSize::work(const Problem& problem, double most_walks) {
  const WalkCosts costs = costs_in(problem.group);
  const double lanes = std::min(most_excess * most_walks / costs.most_walks_per_lane, 0x1p32);
  return {.items = static_cast<std::size_t>(lanes),
          .products = costs.products_per_step * problem.expected_steps()};
}

BatchSize BatchSize::choose(const Plan& plan, const Problem& problem, double most_walks) {
  const WalkCosts costs = costs_in(problem.group);
  const double steps = problem.expected_steps();
  const double most_per_lane = std::clamp<std::size_t>(plan.most_array_residues / residues_per_walk,
                                                       1, costs.most_walks_per_lane);
  const auto shape = [&](double walks, double per_lane) -> BatchSize {
    const double lanes =
        std::min<double>(plan.best_items, std::max(walks / per_lane, std::sqrt(walks)));
    const std::size_t whole = static_cast<std::size_t>(std::ceil(lanes / plan.grain)) * plan.grain;
    return {whole, static_cast<unsigned>(std::clamp(walks / whole, 1.0, most_per_lane))};
  };
  const auto seconds = [&](const BatchSize& size) {
    const auto walks = static_cast<double>(size.walks());
    const double rounds = steps * (1 / walks + lag_share / most_walks);
    const double products =
        size.walks_per_lane * costs.products_per_step + costs.products_per_inversion;
    const double starters =
        std::clamp<std::size_t>(size.lanes / lanes_per_start, 1, plan.engine.threads());
    return walks * start_seconds / starters + rounds * plan.seconds(size.lanes, products);
  };
  BatchSize best = shape(most_walks, most_per_lane);
  for (unsigned excess = 1; excess <= most_excess; excess *= 2) {
    for (auto per_lane = static_cast<unsigned>(most_per_lane);
         per_lane >= costs.fewest_walks_per_lane; per_lane /= 2) {
      const BatchSize size = shape(excess * most_walks, per_lane);
      if (seconds(size) < seconds(best)) best = size;
    }
  }
  return best;
}

WalkBatch::WalkBatch(Engine engine, const IterationFunction& iteration, BatchSize size,
                     std::uint64_t first_seed, SavedWalks saved, LastFormula& formula)
    : engine_(std::move(engine)),
      iteration_(iteration),
      size_(size),
      width_(mpz_size(iteration.problem().group.p().get_mpz_t())),
      coordinates_each_(iteration.problem().group.is_curve() ? 2 : 1),
      scale_bits_(engine_.plan(Modulus(iteration.problem().group.p())).scale_bits),
      waiting_(std::move(saved)),
      coordinates_(engine_, iteration.problem().group.p(), size.lanes,
                   coordinates_each_ * size.walks_per_lane),
      walks_(size.walks()),
      formula_(formula) {
  std::vector<std::size_t> lanes(size.lanes);
  std::iota(lanes.begin(), lanes.end(), 0);
  const std::uint64_t seeds_per_walk = iteration.problem().role == Role::alone ? 1 : 3;
  for (std::size_t lane = 0; lane < size.lanes; lane += lanes_per_start) {
    starts_.emplace_back(iteration, first_seed + lane * size.walks_per_lane * seeds_per_walk);
  }
  for (unsigned i = 0; i < size.walks_per_lane; ++i) {
    Restarts all = no_restarts();
    std::size_t resumed = 0;
    while (resumed < size.lanes && resume(resumed, i, all)) ++resumed;
    engine_.share_out(starts_.size(), [&](std::size_t range) {
      const std::size_t end = std::min(size.lanes, (range + 1) * lanes_per_start);
      for (std::size_t lane = std::max(resumed, range * lanes_per_start); lane < end; ++lane) {
        start(starts_[range], lane, i, all);
      }
    });
    coordinates_.replace(coordinates_each_ * i, lanes, LimbArray{all.x, width_});
    if (coordinates_each_ == 2) coordinates_.replace(2 * i + 1, lanes, LimbArray{all.y, width_});
  }
}

WalkBatch::Restarts WalkBatch::no_restarts() const {
  const std::vector<Limb> zeros(size_.lanes * width_);
  return {std::vector<Limb>(size_.lanes, size_.walks_per_lane), zeros, zeros};
}

void WalkBatch::start(StartPoints& starts, std::size_t lane, unsigned index, Restarts& restarts) {
  const auto [seed, point] = starts.next();
  place({seed, 0, 0, limbs_of(point.x), limbs_of(point.y)}, lane, index, restarts);
}

bool WalkBatch::resume(std::size_t lane, unsigned index, Restarts& restarts) {
  if (waiting_.size() == 0) return false;
  place(waiting_[waiting_.size() - 1], lane, index, restarts);
  waiting_.pop_back();
  oldest_point_ = std::min(oldest_point_, walks_[lane * size_.walks_per_lane + index].last_point);
  return true;
}

void WalkBatch::place(const SavedWalks::Walk& walk, std::size_t lane, unsigned index,
                      Restarts& restarts) {
  walks_[lane * size_.walks_per_lane + index] = {walk.seed, now_ - walk.age, now_ - walk.trail};
  restarts.index[lane] = index;
  std::ranges::copy(walk.x, &restarts.x[lane * width_]);
  std::ranges::copy(walk.y, &restarts.y[lane * width_]);
}

// A part has some of each lane's walks, as a state is read by positions. The waiting walks follow.
std::string WalkBatch::saved_part(std::size_t part) const {
  const std::size_t indices = std::max<std::size_t>(1, walks_per_part / size_.lanes);
  const std::size_t parts = (size_.walks_per_lane + indices - 1) / indices;
  if (part >= parts) return waiting_.bytes((part - parts) * walks_per_part, walks_per_part);
  SavedWalks saved(iteration_.problem().group);
  const std::size_t end = std::min<std::size_t>((part + 1) * indices, size_.walks_per_lane);
  for (std::size_t i = part * indices; i < end; ++i) {
    const Results x = coordinates_.read(coordinates_each_ * i);
    const Results y = coordinates_each_ == 2 ? coordinates_.read(2 * i + 1) : x;
    for (std::size_t lane = 0; lane < size_.lanes; ++lane) {
      const WalkMetadata& walk = walks_[lane * size_.walks_per_lane + i];
      saved.add(
          {walk.seed, now_ - walk.started, now_ - walk.last_point, x.limbs(lane), y.limbs(lane)});
    }
  }
  return saved.bytes();
}

void WalkBatch::retire(std::span<const std::uint64_t> seeds) {
  retired_.insert(seeds.begin(), seeds.end());
}

// A GPU has tens of millions of walks, so they are gone through only if one may be useless.
void WalkBatch::find_useless_walks(std::vector<unsigned>& chosen) {
  const std::uint64_t longest_trail =
      (longest_trail_factor << dp_bits_) + IterationFunction::long_cycle_check;
  if (retired_.empty() && now_ - oldest_point_ <= longest_trail) return;
  oldest_point_ = now_;
  std::unordered_set<std::uint64_t> waiting;
  for (std::size_t lane = 0; lane < size_.lanes; ++lane) {
    for (unsigned i = 0; i < size_.walks_per_lane; ++i) {
      const WalkMetadata& walk = walks_[lane * size_.walks_per_lane + i];
      const bool merged = !retired_.empty() && retired_.contains(walk.seed);
      if (merged) waiting.insert(walk.seed);
      if (merged || now_ - walk.last_point > longest_trail) chosen[lane] = i;
      oldest_point_ = std::min(oldest_point_, walk.last_point);
    }
  }
  retired_ = std::move(waiting);
}

WalkBatch::Restarts WalkBatch::choose_restarts() {
  const auto oldest = static_cast<std::uint64_t>(
      std::clamp(iteration_.problem().steps_to_collision() / 64, 256.0, most_walk_steps));
  const unsigned none = size_.walks_per_lane;
  std::vector<unsigned> chosen(size_.lanes, none);
  for (const std::size_t walk : std::exchange(at_points_, {})) {
    if (now_ - walks_[walk].started > oldest) {
      chosen[walk / size_.walks_per_lane] = walk % size_.walks_per_lane;
    }
  }
  find_useless_walks(chosen);
  Restarts restarts = no_restarts();
  for (std::size_t lane = 0; lane < size_.lanes; ++lane) {
    if (chosen[lane] == none || resume(lane, chosen[lane], restarts)) continue;
    start(starts_.back(), lane, chosen[lane], restarts);
  }
  return restarts;
}

std::vector<std::uint32_t> WalkBatch::next_rounds(double most_steps) const {
  const std::uint32_t length = period(iteration_);
  const auto periods = static_cast<std::uint64_t>(
      std::clamp<double>(most_steps / size_.walks() / length, 1, periods_));
  // Cycles of four points or more come about 2^index_bits times less often than those of two.
  const std::uint64_t between_long = std::uint64_t{8} << iteration_.index_bits();
  std::vector<std::uint32_t> rounds;
  for (std::uint64_t i = 0, time = now_; i < periods; ++i) {
    const bool long_one = time % between_long + length >= between_long;
    const std::uint32_t checking = long_one ? IterationFunction::long_cycle_check - 1 : 3;
    const std::uint32_t others = long_one ? 1 : length - checking;
    rounds.insert(rounds.end(), {checking, others});
    time += checking + others;
  }
  return rounds;
}

void WalkBatch::advance(unsigned dp_bits, double most_steps, WorkReport& report) {
  const auto before = std::chrono::steady_clock::now();
  const WalkShape shape{size_.walks_per_lane, dp_bits, scale_bits_};
  if (!formula_ || formula_->first != shape)
    formula_.emplace(shape, record_walk_formula(iteration_, shape));
  dp_bits_ = dp_bits;
  const Restarts restarts = choose_restarts();
  const std::vector<std::uint32_t> rounds = next_rounds(most_steps);
  const Results results = engine_.run(
      formula_->second, {coordinates_, LimbArray{restarts.index, 1}, LimbArray{restarts.x, width_},
                         LimbArray{restarts.y, width_}, rounds});

  const std::uint64_t taken = std::reduce(rounds.begin(), rounds.end(), std::uint64_t{0});
  now_ += taken;
  report.steps += taken * size_.walks();
  for (const Emitted& point : results.emitted()) {
    WalkMetadata& walk =
        walks_.at(at_points_.emplace_back(point.item * size_.walks_per_lane + point.tag));
    walk.last_point = now_;
    report.points.push_back(
        DistinguishedPoint::of(iteration_, point.value, walk.seed, now_ - walk.started));
  }

  const auto time = std::chrono::steady_clock::now() - before;
  if (time < 100ms) periods_ = std::min(2 * periods_, most_rounds / period(iteration_));
  if (time > 400ms) periods_ = (periods_ + 1) / 2;
}

}  // namespace modlane::dlog
