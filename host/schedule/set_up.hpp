// The constants of a group's moduli. GMP divides by public ones. For secret ones the lanes double
// and square, in constant time.
#pragma once

#include "host/schedule/partition.hpp"
#include "kernels/field/constants.hpp"

namespace modlane::host {

void set_up(Group& group, const Column& moduli, unsigned threads);

// What is public of secret moduli: each one's length, sign and status. A stand-in has the same, so
// it can be sorted into a group in the modulus's place.
class StandIns {
 public:
  explicit StandIns(const Column& secret);

  [[nodiscard]] Column column() const;
  // For a group of stand-ins under Montgomery's reduction. It gets the secrets' constants.
  void set_up(Group& group, unsigned threads) const;

 private:
  const Column& secret_;
  std::vector<Integer> numbers_;
  std::vector<Status> status_;
};

// The constants of a tile at a time, which then stay in the cache. It is for one step of classical
// reduction with a modulus per item.
class TileSetUp {
 public:
  // In place of set_up(). The moduli must outlive the group.
  static void defer(Group& group, const Column& moduli);

  TileSetUp(const Group& group, const kernels::Code& code, std::size_t most_packs);

  // For these lanes' items. They last until the next call.
  const Limb* constants(Selection items, std::size_t packs);

 private:
  const Group& group_;
  kernels::ConstantMaker maker_;
  bool needs_radix_;
  WipedLimbs constants_;
};

}  // namespace modlane::host
