// A batch is cut into chunks, and one thread takes each from its input bytes to its output bytes.
// For a device the chunks are far larger, and all threads work on one at a time.
#pragma once

#include <functional>
#include <initializer_list>

#include "apps/curves/context.hpp"
#include "modlane/curve_items.hpp"
#include "modlane/engine.hpp"
#include "modlane/secrets.hpp"

namespace modlane::curves {

// The statuses and bytes that a CurveResults shows.
struct ResultStorage {
  ResultStorage(std::size_t count, std::size_t longest)
      : status(count), sizes(count), stride(longest), limbs((count * longest + 7) / 8) {}

  static CurveResults results(std::shared_ptr<const ResultStorage> storage) {
    return CurveResults(std::move(storage));
  }
  [[nodiscard]] std::uint8_t* start(std::size_t item) const {
    return reinterpret_cast<std::uint8_t*>(limbs.data()) + item * stride;
  }
  // Sets the item's length, and returns the bytes to fill.
  std::span<std::uint8_t> output(std::size_t item, std::size_t size) {
    return {start(item), sizes[item] = size};
  }

  std::vector<CurveStatus> status;
  std::vector<std::uint16_t> sizes;
  std::size_t stride;
  WipedLimbs limbs;
};

// Throws Error unless there is such an item.
void require_item(std::size_t item, std::size_t count);

// Consecutive items of a batch, which are numbered from 0 within it.
struct Chunk {
  const Engine& engine;
  const Engine& order_engine;  // A reduction that is forced for p need not fit the order.
  const CurveContext& context;
  ResultStorage& storage;
  std::size_t first;
  std::size_t count;

  [[nodiscard]] ByteStrings slice(const ByteStrings& all) const { return all.slice(first, count); }
  [[nodiscard]] bool ok(std::size_t item) const {
    return storage.status[first + item] == CurveStatus::ok;
  }
  // Fails the item of a column with `size` entries. A column of one entry is shared, so it fails
  // every item. An item keeps the first cause that is found.
  void fail(std::size_t item, std::size_t size, CurveStatus cause) const;
  [[nodiscard]] std::span<std::uint8_t> output(std::size_t item, std::size_t size) const {
    return storage.output(first + item, size);
  }
  // Calls work(first, end) for ranges that cover so many items, on the chunk's threads.
  void in_ranges(std::size_t items,
                 const std::function<void(std::size_t, std::size_t)>& work) const;
  template <class Visit>
  void for_each(std::size_t items, const Visit& visit) const {
    in_ranges(items, [&](std::size_t item, std::size_t end) {
      for (; item < end; ++item) visit(item);
    });
  }
  [[nodiscard]] Results in_field(Formula (*record)(const CurveContext&),
                                 const std::vector<Operand>& operands) const {
    return engine.run(context.formula(record), operands, context.curve.p);
  }
  [[nodiscard]] Results modulo_order(Formula (*record)(const CurveContext&),
                                     const std::vector<Operand>& operands) const {
    return order_engine.run(context.formula(record), operands, context.curve.order);
  }
};

// Roughly, for each bit of a scalar.
inline constexpr double point_products = 11;
inline constexpr double base_products = 3;
inline constexpr double check_products = point_products + base_products;

struct Call {
  const Engine& engine;
  const Curve& curve;
  std::initializer_list<ByteStrings> arguments;
  std::size_t longest_result;
  bool has_keys;
  double products_per_bit;
  std::size_t items = 1;  // If no argument is per item.
};

// Runs `work` on every chunk. Throws Error if the arguments have different lengths.
CurveResults run_in_chunks(const Call& call, const std::function<void(const Chunk&)>& work);

}  // namespace modlane::curves
