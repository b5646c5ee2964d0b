#include "apps/dlog/worker.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <random>
#include <sstream>
#include <utility>

namespace modlane::dlog {
namespace {

// In a shorter search, calls of the formula are too short to share among threads.
constexpr double fewest_seconds_for_threads = 0.1;

Placement place_walks(const Engine& engine, const Problem& problem, double most_walks) {
  const Modulus p(problem.group.p());
  const Work work = BatchSize::work(problem, most_walks);
  const bool brief = work.products * engine.plan(p).product_seconds < fewest_seconds_for_threads;
  return {brief ? engine.with_threads(1) : engine, p, work};
}

std::uint64_t draw_seed(std::optional<std::uint64_t> seed) {
  std::random_device device;
  return std::mt19937_64(seed ? *seed : std::uint64_t{device()} << 32 | device())();
}

}  // namespace

std::string WorkRequest::text() const {
  std::ostringstream line;
  line << most_walks << ' ' << dp_bits << ' ' << most_steps << ' ' << seconds;
  for (const std::uint64_t seed : retired) line << ' ' << seed;
  return line.str();
}

WorkRequest WorkRequest::read(std::istream& text) {
  WorkRequest request;
  if (!(text >> request.most_walks >> request.dp_bits >> request.most_steps >> request.seconds)) {
    throw Error("not a request from a solver of this version");
  }
  request.retired.assign(std::istream_iterator<std::uint64_t>(text), {});
  return request;
}

Worker::Worker(const Engine& engine, const IterationFunction& iteration, double most_walks,
               std::optional<std::uint64_t> seed, LastFormula& formula)
    : iteration_(iteration),
      formula_(formula),
      placement_(place_walks(engine, iteration.problem(), most_walks)),
      seed_(draw_seed(seed)),
      most_walks_(most_walks),
      size_(choose_size()),
      saved_(iteration.problem().group) {}

BatchSize Worker::choose_size() const {
  const Problem& problem = iteration_.problem();
  return BatchSize::choose(placement_.engine().plan(Modulus(problem.group.p())), problem,
                           most_walks_);
}

// New walks take over from those of a device that fails. The points so far still count.
void Worker::attempt(const std::function<void()>& step) {
  if (placement_.attempt(step)) return;
  batch_.reset();
  size_ = choose_size();
  seed_ = draw_seed(seed_);
}

WorkReport Worker::work(const WorkRequest& request, const std::function<bool()>& interrupted) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::duration<double>(request.seconds);
  std::span<const std::uint64_t> retired = request.retired;
  WorkReport report;
  const auto advance = [&] {
    if (!batch_) {
      batch_.emplace(placement_.engine(), iteration_, size_, seed_,
                     std::exchange(saved_, SavedWalks(iteration_.problem().group)), formula_);
    }
    batch_->retire(std::exchange(retired, {}));
    batch_->advance(request.dp_bits, request.most_steps, report);
  };
  do attempt(advance);
  while (Clock::now() < end && !(interrupted && interrupted()));
  return report;
}

std::string Worker::saved_part(std::size_t part) {
  if (!batch_) return part == 0 ? saved_.bytes() : "";
  std::string bytes;
  attempt([&] { bytes = batch_->saved_part(part); });
  return bytes;
}

}  // namespace modlane::dlog
