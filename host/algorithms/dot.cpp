#include "host/algorithms/dot.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "host/schedule/parallel.hpp"
#include "host/schedule/transpose.hpp"
#include "host/schedule/wipe_stack.hpp"
#include "modlane/wiped.hpp"

namespace modlane::host {
namespace {

constexpr std::size_t tile_limbs = 2048;  // Of an operand, which keeps short ones in the L1 cache.
constexpr std::size_t fewest_tile_packs = 8;
constexpr double least_task_seconds = 50e-6;

// Adds the products of consecutive items to a total, a tile at a time.
class ProductAdder {
 public:
  ProductAdder(const kernels::Executable& executable, std::size_t lanes, std::size_t words)
      : executable_(executable),
        transposer_(executable.transposer(words)),
        lanes_(lanes),
        words_(words),
        packs_(std::clamp(tile_limbs / (lanes * words), fewest_tile_packs,
                          kernels::Executable::most_added_packs)),
        staged_(packs_ * (1 + words) * lanes),
        memory_(2 * staged_ + 2 * total_words(words) * lanes + 2 * executable.workspace_limbs(1)) {}
  ProductAdder(const ProductAdder&) = delete;
  ProductAdder& operator=(const ProductAdder&) = delete;
  ~ProductAdder() { wipe_stack<kernel_stack_bytes>(); }

  static std::size_t total_words(std::size_t words) { return 2 * words + 1; }

  void add(std::span<const Column> operands, std::size_t first, std::size_t end, Limb* total) {
    const std::size_t size = total_words(words_);
    Limb* const sums = memory_.data() + 2 * staged_;
    Limb* const rows = sums + size * lanes_;
    const std::array outputs{kernels::Output{sums, size}};
    for (; first < end; first += packs_ * lanes_) {
      const std::size_t count = std::min(packs_ * lanes_, end - first);
      const std::array inputs{stage(operands[0], first, count, memory_.data()),
                              stage(operands[1], first, count, memory_.data() + staged_)};
      executable_.add_products({.packs = (count + lanes_ - 1) / lanes_,
                                .inputs = inputs,
                                .outputs = outputs,
                                .workspace = rows + size * lanes_});
      transpose(rows, sums, size, lanes_);
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        mpn_cnd_add_n(1, total, total, rows + lane * size, static_cast<mp_size_t>(size));
      }
    }
  }

 private:
  // Lanes past the last item are 0.
  kernels::Input stage(const Column& column, std::size_t first, std::size_t count, Limb* to) {
    const kernels::Input input{to, 1 + words_, static_cast<unsigned>(words_)};
    const bool in_rows = column.uniform() && column.rows.width == words_;
    for (std::size_t done = 0; done < count; done += lanes_, to += (1 + words_) * lanes_) {
      if (in_rows && done + lanes_ <= count) {
        rows_to_pack(transposer_, to, column[first + done].limbs, lanes_, words_);
        continue;
      }
      numbers_.assign(lanes_, {});
      column.for_each({first + done}, std::min(lanes_, count - done),
                      [next = numbers_.data()](const NumberView& each) mutable { *next++ = each; });
      transpose_numbers(to + lanes_, numbers_.data(), lanes_, words_);
    }
    return input;
  }

  const kernels::Executable& executable_;
  kernels::Transposer transposer_;
  std::size_t lanes_, words_, packs_, staged_;
  WipedLimbs memory_;
  std::vector<NumberView> numbers_;
};

}  // namespace

std::optional<Results> dot_with_one_reduction(const Call& call, std::size_t count) {
  const Group& group = call.partition->groups.front();
  const kernels::Backend& backend = *group.backend;
  const Options& options = call.engine.options();
  if (!backend.adds_products() || options.reduction != Reduction::automatic ||
      options.multiplier != Multiplier::automatic || options.complete_reduction) {
    return {};
  }
  std::size_t bits = 1;
  for (const Column& column : call.operands) {
    if (column.resident != nullptr || column.shared) return {};
    const Survey numbers = survey(column, group, 1);
    if (numbers.negative) return {};
    bits = std::max(bits, numbers.longest);
  }
  // Longer operands are quicker to reduce first.
  if (bits > std::min(group.longest + group.longest / 4 + 64, unsigned{max_modulus_bits}))
    return {};

  const kernels::Layout layout = backend.layout(
      {.modulus_bits = std::max<unsigned>(bits, kernels::spare_bits + 1) - kernels::spare_bits});
  const auto executable = backend.prepare(layout, {});
  const std::size_t words = (bits + 63) / 64;
  const std::size_t size = ProductAdder::total_words(words);
  const auto worthwhile =
      static_cast<std::size_t>(2 * least_task_seconds / backend.rate(layout).product_seconds);
  const std::size_t task_items = (worthwhile / layout.lanes + 16) * layout.lanes;
  WipedRows total(size);
  std::mutex mutex;
  share_tasks((count + task_items - 1) / task_items, call.engine.threads(), [&](TaskQueue& queue) {
    ProductAdder adder(*executable, layout.lanes, words);
    WipedRows own(size);
    while (const std::optional<std::size_t> task = queue.take()) {
      const std::size_t first = *task * task_items;
      adder.add(call.operands, first, std::min(count, first + task_items), own.data());
    }
    const std::scoped_lock lock(mutex);
    mpn_cnd_add_n(1, total.data(), total.data(), own.data(), static_cast<mp_size_t>(size));
  });
  return call.engine.reduce(Operand::SharedLimbs{total}, call.partition->modulus.value());
}

}  // namespace modlane::host
