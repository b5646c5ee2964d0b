// What stands behind Results, and the way into the public classes.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/program/compiler.hpp"
#include "host/schedule/resident.hpp"
#include "modlane/state.hpp"

namespace modlane::host {

struct Outcome {
  std::shared_ptr<std::vector<Status>> status;
  std::vector<Place> places;                         // By output.
  std::vector<std::shared_ptr<Resident>> residents;  // By output; null for a plain one.
  std::vector<WipedLimbs> buffers;
  std::vector<std::size_t> offsets;
  std::vector<Emitted> emitted;

  // See Resident::pad.
  void pad() const {
    for (const auto& resident : residents) {
      if (resident) resident->pad();
    }
  }
};

// One plain output of zeros, whose item i has size_of(i) limbs.
std::shared_ptr<Outcome> blank_outcome(std::size_t count,
                                       const std::function<std::size_t(std::size_t)>& size_of);

// A copy of these items of the results' one plain output. Throws Error if there is no such item.
Results select_items(const Results& results, std::span<const std::size_t> items);

// The way past the public classes' private parts.
struct Access {
  static const kernels::Backend* forced_backend(const Engine& engine) { return engine.forced_; }
  static bool same_methods(const Engine& a, const Engine& b) {
    return a.forced_ == b.forced_ && a.options_.reduction == b.options_.reduction &&
           a.options_.multiplier == b.options_.multiplier &&
           a.options_.complete_reduction == b.options_.complete_reduction;
  }
  static const Compiler& compiler(const Formula& formula) { return *formula.compiler_; }
  static const Resident& resident(const Batch& batch) { return *batch.resident_; }
  static const Resident& resident(const State& state) { return *state.resident_; }
  static const Outcome& outcome(const Results& results) { return *results.outcome_; }
  // Throws Error if the output is missing or resident.
  static const Place& plain_place(const Results& results);

  static Formula formula(Program program) {
    return Formula(std::make_shared<const Compiler>(std::move(program)));
  }
  static Batch batch(std::shared_ptr<const Resident> resident) {
    return Batch(std::move(resident));
  }
  static Results results(std::shared_ptr<const Outcome> outcome) { return {std::move(outcome), 0}; }
};

}  // namespace modlane::host
