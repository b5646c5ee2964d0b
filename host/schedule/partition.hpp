// The moduli of a batch, sorted into groups that share a layout.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/modulus/analysis.hpp"
#include "host/schedule/column.hpp"
#include "modlane/engine.hpp"
#include "modlane/secrets.hpp"

namespace modlane::host {

struct Group {
  const kernels::Backend* backend = nullptr;
  kernels::Layout layout;
  unsigned shortest = 0;  // Modulus, in bits.
  unsigned longest = 0;
  std::size_t count = 0;
  std::vector<std::size_t> items;  // Empty when they are 0 to count - 1.
  WipedLimbs constants;
  std::size_t constants_step = 0;  // 0 when all lanes have one modulus.
  // Of resident work on devices, where moduli differ.
  std::unique_ptr<kernels::Store> kept_constants{};
  std::optional<Column> moduli{};  // If set, there are no constants, and each tile makes its own.

  // Lanes past the end repeat the last item, so they behave like a real one.
  [[nodiscard]] std::size_t item(std::size_t lane) const {
    const std::size_t i = std::min(lane, count - 1);
    return items.empty() ? i : items[i];
  }
  [[nodiscard]] Selection selection() const { return {0, items.empty() ? nullptr : items.data()}; }
  [[nodiscard]] std::size_t packs() const { return (count + layout.lanes - 1) / layout.lanes; }
};

struct Partition {
  Partition() = default;
  // Items are in `order` within each group, if it is not empty. Throws Error if a forced reduction
  // does not fit a shared modulus; any other bad modulus fails its items, which join no group.
  // `products` is the work that an item is expected to take, and `search` says what kind it is.
  Partition(const Engine& engine, const Column& moduli, std::size_t size,
            std::vector<std::size_t> order = {}, double products = 0,
            Thoroughness search = Thoroughness::thorough);

  // For resident work: puts the constants of differing moduli where the batches will be.
  void keep_constants();

  // For one with a `modulus` and a group: so many items in order, with the same layout.
  [[nodiscard]] std::shared_ptr<const Partition> resized(std::size_t size) const;

  // Whether packed residues of one mean the same in the other.
  [[nodiscard]] bool matches(const Partition& other) const;

  std::size_t count = 0;
  std::optional<Integer> modulus;  // If every item has this good one, and it is public.
  std::vector<Group> groups;
  std::vector<Status> status;        // Empty if there is a `modulus`.
  std::size_t width = 1;             // Of the longest modulus, in 64-bit words.
  std::vector<std::size_t> offsets;  // Of results, where moduli differ.

  // For resident work with no `modulus`.
  std::vector<Integer> given;  // Each item's modulus, or the one bad modulus of them all.
  std::vector<std::pair<std::size_t, std::size_t>> seats;  // Each good item's group and lane.
};

}  // namespace modlane::host
