#include "apps/curves/chunk.hpp"

#include <algorithm>

#include "modlane/placement.hpp"

namespace modlane::curves {
namespace {

// A chunk shares its inversions, and on a CPU its columns stay in the cache from step to step.
constexpr std::size_t shared_inversions = 4096;
constexpr std::size_t items_per_range = 1024;

std::size_t count_items(const Call& call) {
  std::optional<std::size_t> count;
  for (const ByteStrings& each : call.arguments) {
    if (each.shared()) continue;
    if (count && *count != each.size()) {
      throw Error("operands have different lengths: " + std::to_string(*count) + " and " +
                  std::to_string(each.size()));
    }
    count = each.size();
  }
  return count.value_or(call.items);
}

void run_on(const Engine& placed, const CurveContext& context, ResultStorage& storage,
            const std::function<void(const Chunk&)>& work) {
  const std::size_t count = storage.status.size();
  const Plan plan = placed.plan(Modulus(context.curve.p));
  const std::size_t share = plan.grain * divide_up(count, plan.grain * plan.workers);
  const std::size_t size =
      std::min(share, std::max(plan.best_items / plan.workers, shared_inversions));
  const Engine engine = placed.with_threads(placed.threads() / plan.workers);
  const Engine order_engine = engine.with_reduction(Reduction::automatic);
  placed.with_threads(plan.workers).share_out(divide_up(count, size), [&](std::size_t index) {
    const std::size_t first = index * size;
    work({engine, order_engine, context, storage, first, std::min(size, count - first)});
  });
}

}  // namespace

void require_item(std::size_t item, std::size_t count) {
  if (item >= count) {
    throw Error("there is no item " + std::to_string(item) + " among " + std::to_string(count));
  }
}

void Chunk::fail(std::size_t item, std::size_t size, CurveStatus cause) const {
  for (std::size_t i = item; i < (size == 1 ? count : item + 1); ++i) {
    if (ok(i)) storage.status[first + i] = cause;
  }
}

void Chunk::in_ranges(std::size_t items,
                      const std::function<void(std::size_t, std::size_t)>& work) const {
  engine.share_out(divide_up(items, items_per_range), [&](std::size_t range) {
    work(range * items_per_range, std::min(items, (range + 1) * items_per_range));
  });
}

CurveResults run_in_chunks(const Call& call, const std::function<void(const Chunk&)>& work) {
  const std::size_t count = count_items(call);
  const auto blank = [&] { return std::make_shared<ResultStorage>(count, call.longest_result); };
  std::shared_ptr<ResultStorage> storage = blank();
  if (count == 0) return ResultStorage::results(storage);

  const CurveContext& context = CurveContext::of(call.curve);
  const double products = call.products_per_bit * context.scalar_bits * count;
  Placement placement(call.engine, Modulus(context.curve.p),
                      {.items = count, .products = products, .secret = call.has_keys});
  while (!placement.attempt([&] { run_on(placement.engine(), context, *storage, work); })) {
    storage = blank();
  }
  return ResultStorage::results(storage);
}

}  // namespace modlane::curves
