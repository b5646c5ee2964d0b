// All the workers of one search, as its leader sees them: its own, and those of a team's helpers.
#pragma once

#include "apps/dlog/worker.hpp"

namespace modlane::dlog {

class Workers {
 public:
  // The iteration function, the last formula and the team, if there is one, must outlive it.
  Workers(const Engine& engine, const IterationFunction& iteration, double most_walks,
          std::optional<std::uint64_t> seed, LastFormula& formula, Team* team);

  [[nodiscard]] Worker& own() { return own_; }
  [[nodiscard]] const Worker& own() const { return own_; }

  // Has the helpers start on the request. The leader can do its own work before it collects.
  void post(const WorkRequest& request);
  std::vector<WorkReport> collect();

  // Shares the walks out, in proportion to the workers' sizes. It comes before any work.
  void resume(const SavedWalks& saved);
  // Gives the bytes of all walks, in parts. False if helpers' answers are outstanding, after an
  // exception.
  bool save(const std::function<void(std::string_view)>& use);

 private:
  void post(std::string_view verb, std::uint64_t number, std::string_view bytes = {});
  std::vector<std::string> answers();

  Worker own_;
  Team* team_;
  std::string problem_;
  WorkRequest last_;
  bool posted_ = false;
};

}  // namespace modlane::dlog
