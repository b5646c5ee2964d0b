// One thread's share of a group: it packs each tile's operands, runs the code and unpacks.
#pragma once

#include <vector>

#include "host/schedule/job.hpp"
#include "host/schedule/set_up.hpp"

namespace modlane::host {

class Worker final : kernels::EmitSink {
 public:
  Worker(const Job& job, const GroupPlan& plan);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  [[nodiscard]] const GroupPlan& plan() const { return plan_; }
  // A worker starts on the job that it was made for. After wipe(), it can start on another that has
  // the same plan.
  void start(const Job& job);
  void wipe();
  // Runs the task that starts at this pack.
  void run(std::size_t first_pack, std::vector<Emitted>& emitted);

 private:
  // The tile's lanes are consecutive items, with no padding.
  [[nodiscard]] bool in_a_row() const { return items_.listed == nullptr; }
  // A device takes and gives rows as they lie in the caller's arrays.
  [[nodiscard]] bool takes_rows(const Column& column) const;
  [[nodiscard]] bool gives_rows(const Place& place, std::size_t words) const;
  void run_tile(std::size_t first_pack, std::size_t packs);
  void run_round();
  // Whether the tile's part of a batch can be used where it lies. If not, it is copied.
  [[nodiscard]] bool in_reach(const Resident& resident, Selection selection) const;
  // Where the tile's residues are, for a batch among the ports and then the outputs.
  kernels::Output locate(std::size_t which, const Resident& resident, Selection selection);
  void move_copy(std::size_t which, const Resident& resident, Selection selection, bool in);
  void pack(std::size_t port, std::size_t packs);
  bool collect_failures();  // False if there is surely none.
  void unpack(std::size_t output, bool any_failed);
  void emit(std::size_t lane, std::uint32_t tag, const Limb* words, unsigned count) override;

  const Job* job_ = nullptr;
  const GroupPlan& plan_;
  const Group& group_;
  std::size_t lanes_;
  std::vector<Column> ports_;  // These two are moved on to the current round.
  std::vector<Place> places_;
  std::vector<Residues> copies_;
  std::vector<std::size_t> own_rows_, rows_;
  WipedLimbs memory_;
  std::optional<TileSetUp> set_up_;
  std::vector<Limb*> staged_;  // By port.
  std::vector<kernels::Input> inputs_;
  std::vector<kernels::Output> outputs_;
  kernels::Tile tile_;
  std::vector<std::size_t> listed_;
  Selection items_;             // Of the tile's lanes.
  std::size_t real_lanes_ = 0;  // The rest pad the tile.
  std::vector<NumberView> numbers_;
  std::vector<Emitted>* emitted_ = nullptr;
};

}  // namespace modlane::host
