// What is known of the logarithm of each target of a solver, and its record in a journal.
#pragma once

#include <chrono>

#include "apps/dlog/instance.hpp"

namespace modlane::dlog {

// A target, or one of the two signs of a target that has either.
struct Unknown {
  // Any logarithm is least + t stride for a t >= 0, and then t stride base = rest.
  Integer least;
  Integer stride = 1;
  Point rest;

  bool finished = false;
  Answer answer = {};
  std::size_t target = 0;
  std::optional<std::size_t> other_sign = {};
};

class Answers {
 public:
  // The instance must outlive it. It goes on from what the journal has.
  Answers(const CheckedInstance& instance, const std::vector<Target>& targets,
          const Settings& settings);

  [[nodiscard]] const std::vector<Unknown>& unknowns() const { return unknowns_; }
  [[nodiscard]] std::size_t targets() const { return targets_.size(); }
  [[nodiscard]] std::size_t answered() const { return answered_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] bool finished(std::size_t target) const { return targets_.at(target).open == 0; }
  [[nodiscard]] const Answer& answer(std::size_t target) const;

  void count_steps(std::size_t unknown, std::uint64_t steps);
  // Takes the next digit t of an unknown, in this radix. `rest` is the new one.
  void narrow(std::size_t unknown, const Integer& t, const Integer& radix, Point rest);
  // A k beyond the interval is none.
  void finish(std::size_t unknown, const std::optional<Integer>& k, double miss_chance = 0);
  void fail(std::size_t unknown, const std::string& cause);

  void save();
  void save_if_due();

 private:
  using Clock = std::chrono::steady_clock;
  struct Outcome {
    Answer answer = {};
    std::string failure = {};
    unsigned open = 0;  // Its unknowns that are not finished.
  };

  void add(const Target& target, const Point& to_low, double miss_chance);
  void resume(std::size_t unknown, const Point& point, double miss_chance);
  void close(std::size_t unknown);
  void note_change(std::size_t unknown);

  const CheckedInstance& instance_;
  Journal* journal_;
  std::vector<Outcome> targets_;
  std::vector<Unknown> unknowns_;
  std::vector<std::string> names_;  // The journal's, for each unknown.
  std::vector<std::size_t> changed_;
  std::size_t answered_ = 0;
  std::uint64_t steps_ = 0;
  Clock::time_point save_due_ = Clock::now() + std::chrono::seconds(1);
};

}  // namespace modlane::dlog
