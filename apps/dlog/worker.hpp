// One process's share of a collision search: a batch of walks on the best hardware that it has.
#pragma once

#include "apps/dlog/walk_batch.hpp"
#include "modlane/placement.hpp"

namespace modlane::dlog {

// What the leader of a search asks of every process, itself included.
struct WorkRequest {
  double most_walks = 0;
  unsigned dp_bits = 0;
  double most_steps = 0;               // The limit for one call of the formula.
  double seconds = 0;                  // How long to keep calling it.
  std::vector<std::uint64_t> retired;  // The seeds of walks to restart.

  [[nodiscard]] std::string text() const;
  static WorkRequest read(std::istream& text);
};

class Worker {
 public:
  // The iteration function and the last formula must outlive it.
  Worker(const Engine& engine, const IterationFunction& iteration, double most_walks,
         std::optional<std::uint64_t> seed, LastFormula& formula);

  // It is random, and so tells workers apart.
  [[nodiscard]] std::uint64_t first_seed() const { return seed_; }
  [[nodiscard]] std::size_t walks() const { return size_.walks(); }
  // `interrupted` may be empty.
  WorkReport work(const WorkRequest& request, const std::function<bool()>& interrupted);

  // Takes saved walks, before the first work.
  void resume(std::string_view bytes) { saved_.add(bytes); }
  // As WalkBatch::saved_part.
  std::string saved_part(std::size_t part);

 private:
  [[nodiscard]] BatchSize choose_size() const;
  void attempt(const std::function<void()>& step);

  const IterationFunction& iteration_;
  LastFormula& formula_;
  Placement placement_;
  std::uint64_t seed_;
  double most_walks_;
  BatchSize size_;
  SavedWalks saved_;
  std::optional<WalkBatch> batch_;
};

}  // namespace modlane::dlog
