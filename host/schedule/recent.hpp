// What each thread keeps of its last few short calls. Setting one up takes longer than dozens of
// products, and programs repeat theirs. Only a public modulus is kept, and no operand or result.
#pragma once

#include <memory>
#include <vector>

#include "host/schedule/worker.hpp"

namespace modlane::host {

class Recent {
 public:
  // For a plain call whose items stay in order. Null if it is not short, or has no such modulus.
  // Throws as Partition does.
  static std::shared_ptr<Recent> find(const Engine& engine, const Column& moduli, std::size_t count,
                                      Thoroughness search);

  Recent(const Engine& engine, const Column& moduli, std::size_t count, Thoroughness search);

  [[nodiscard]] const Partition& partition() const { return partition_; }
  // As host::execute, for a job on that partition whose formula is this one, with no constants.
  void execute(const Job& job, const Formula& formula);

 private:
  struct Prepared {
    explicit Prepared(const Job& job) : threads(job.threads), plan(make_plan(job, 0)) {}

    std::vector<Survey> surveys;
    unsigned threads;
    GroupPlan plan;
    std::optional<Worker> worker;
  };

  Engine engine_;
  Thoroughness search_;
  Partition partition_;
  std::vector<std::unique_ptr<Prepared>> prepared_;  // At most one for each formula.
};

}  // namespace modlane::host
