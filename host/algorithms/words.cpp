#include "host/algorithms/words.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "host/schedule/cpu_choice.hpp"
#include "host/schedule/outcome.hpp"
#include "host/schedule/parallel.hpp"
#include "host/schedule/wipe_stack.hpp"
#include "modlane/words.hpp"

namespace modlane::host {
namespace {

using kernels::WordOp;
using kernels::WordOperand;

constexpr std::size_t task_words = 1 << 16;  // A task should outlast waking a thread.
constexpr std::size_t chains = 96;           // Of a product or a scan. They fill whole vectors.
constexpr std::size_t scan_length = 16;      // Of a chain, which keeps a block in the L1 cache.
constexpr std::size_t stack_bytes = 3072;    // A kernel's frames take less.

// The kernel for one modulus.
class WordEngine {
 public:
  // None if the engine forces a method, or a back end that has no such kernel.
  static std::optional<WordEngine> find(const Engine& engine, Limb m) {
    const Options& options = engine.options();
    const kernels::Backend* forced = Access::forced_backend(engine);
    const kernels::WordKernel kernel = (forced != nullptr ? *forced : fastest_on_cpu(64)).words();
    if (kernel == nullptr || m == 0 || options.reduction != Reduction::automatic ||
        options.multiplier != Multiplier::automatic || options.complete_reduction) {
      return {};
    }
    return WordEngine(engine, kernel, m);
  }

  // Calls work(first, count) on the engine's threads, for parts of so many items.
  template <class Work>
  void share_out(std::size_t count, const Work& work) const {
    const std::size_t tasks = (count + task_words - 1) / task_words;
    share_tasks(tasks, tasks > 1 ? engine_->threads() : 1, [&](TaskQueue& queue) {
      while (const std::optional<std::size_t> task = queue.take()) {
        work(*task * task_words, std::min(task_words, count - *task * task_words));
      }
      wipe_stack<stack_bytes>();
    });
  }

  template <class Word>
  void run(WordOp op, WordOperand a, WordOperand b, Word* out, std::size_t count) const {
    kernel_(m_, {op, sizeof(Word), a, b, out, count});
  }

  template <class Word>
  void map(WordOp op, WordOperand a, WordOperand b, std::span<Word> out) const {
    share_out(out.size(), [&](std::size_t first, std::size_t count) {
      run(op, from<Word>(a, first), from<Word>(b, first), out.data() + first, count);
    });
  }

  // Of at least one word, by chains that take turns.
  [[nodiscard]] Limb product(std::span<const Limb> words) const {
    std::array<Limb, chains> totals;
    totals.fill(1);
    for (std::size_t first = 0; first < words.size(); first += chains) {
      run(WordOp::mul, {totals.data()}, {&words[first]}, totals.data(),
          std::min(chains, words.size() - first));
    }
    for (std::size_t left = std::min(chains, words.size()); left > 1; left -= left / 2) {
      run(WordOp::mul, {totals.data()}, {&totals[left - left / 2]}, totals.data(), left / 2);
    }
    const Limb total = totals[0];
    explicit_bzero(totals.data(), sizeof totals);
    return total;
  }

  // The remainder of a longer number, by Horner's rule.
  [[nodiscard]] Limb remainder(std::span<const Limb> limbs) const {
    const Limb radix = 0 - m_.value;
    Limb total = 0;
    for (std::size_t i = limbs.size(); i-- != 0;) {
      run(WordOp::mul, {&total}, {&radix}, &total, 1);
      run(WordOp::add, {&total}, {&limbs[i]}, &total, 1);
    }
    wipe_stack<stack_bytes>();
    return total;
  }

  template <class Word>
  static WordOperand from(WordOperand all, std::size_t first) {
    return {static_cast<const Word*>(all.words) + (all.shared ? 0 : first), all.shared};
  }

 private:
  WordEngine(const Engine& engine, kernels::WordKernel kernel, Limb m)
      : engine_(&engine), kernel_(kernel), m_(m) {}

  const Engine* engine_;
  kernels::WordKernel kernel_;
  kernels::WordModulus m_;
};

std::optional<WordOperand> as_words(const Column& column) {
  static constexpr Limb zero = 0;
  if (column.resident != nullptr || column.is_arguments || !column.uniform()) return {};
  const NumberView first = column[0];
  if (first.size > 1 || first.negative || first_failure(column, column.count) != column.count) {
    return {};
  }
  return WordOperand{first.size == 0 ? &zero : first.limbs, column.shared};
}

template <class Word>
bool overlaps_in_part(WordOperand words, std::span<Word> out) {
  const auto* first = static_cast<const Word*>(words.words);
  const std::less<const Word*> before;
  return (words.shared || first != out.data()) && before(first, out.data() + out.size()) &&
         before(out.data(), first + (words.shared ? 1 : out.size()));
}

struct WordCall {
  WordEngine engine;
  WordOperand a, b;
  std::size_t count;  // It is not 0.
};

std::optional<WordCall> as_word_call(const Engine& engine, const Operand& a, const Operand& b,
                                     const Operand& m) {
  const Column moduli(m);
  if (!is_lone_modulus(moduli) || moduli.is_secret_modulus || moduli.is_arguments) return {};
  const NumberView modulus = trimmed(moduli[0]);
  if (modulus.size != 1 || modulus.negative) return {};
  const Column left(a);
  const Column right(b);
  const std::size_t count = left.shared ? right.count : left.count;
  if (count == 0 || (!right.shared && right.count != count) || (!moduli.shared && count != 1))
    return {};
  const std::optional<WordOperand> x = as_words(left);
  const std::optional<WordOperand> y = as_words(right);
  const std::optional<WordEngine> words = WordEngine::find(engine, modulus.limbs[0]);
  if (!x || !y || !words) return {};
  return WordCall{*words, *x, *y, count};
}

bool suits(const WordCall& call, Destination out) {
  if (out.width == 0) return out.limbs.empty();
  return out.width == 1 && out.limbs.size() >= call.count &&
         !overlaps_in_part(call.a, out.limbs.first(call.count)) &&
         !overlaps_in_part(call.b, out.limbs.first(call.count));
}

// Of so many good items, which fill() writes.
template <class Fill>
Results word_results(std::size_t count, Destination out, const Fill& fill) {
  auto outcome = std::make_shared<Outcome>();
  outcome->status = std::make_shared<std::vector<Status>>(count);
  Limb* const words =
      out.width != 0 ? out.limbs.data() : outcome->buffers.emplace_back(count).data();
  outcome->places.push_back({words, {1}});
  outcome->residents.emplace_back();
  fill(std::span(words, count));
  return Access::results(std::move(outcome));
}

// Row j of a block has item j of each chain, and the last row the products before the chains.
using Block = std::array<std::array<Limb, chains>, scan_length + 1>;

// The running products of up to a block of words, each times `before`, which becomes the last.
void scan_block(const WordEngine& engine, std::span<const Limb> words, Limb* out, Limb& before,
                Block& rows) {
  const std::size_t used = (words.size() + scan_length - 1) / scan_length;
  const std::size_t length = std::min(words.size(), scan_length);
  const auto multiply = [&](Limb* to, const Limb* a, const Limb* b, std::size_t count) {
    engine.run(WordOp::mul, {a}, {b}, to, count);
  };
  for (std::size_t i = 0; i < words.size(); ++i) rows[i % scan_length][i / scan_length] = words[i];
  for (std::size_t j = 1; j < length; ++j) {
    multiply(rows[j].data(), rows[j].data(), rows[j - 1].data(), used);
  }
  auto& starts = rows.back();
  starts[0] = before;
  std::copy_n(rows[scan_length - 1].begin(), used - 1, starts.begin() + 1);
  for (std::size_t step = 1; step < used; step *= 2) {
    std::copy_n(starts.begin(), used - step, out);
    multiply(&starts[step], &starts[step], out, used - step);
  }
  for (std::size_t j = 0; j < length; ++j) {
    multiply(rows[j].data(), rows[j].data(), starts.data(), used);
  }
  for (std::size_t i = 0; i < words.size(); ++i) out[i] = rows[i % scan_length][i / scan_length];
  before = out[words.size() - 1];
}

}  // namespace

std::optional<Results> map_words(const Engine& engine, WordOp op, const Operand& a,
                                 const Operand& b, const Operand& m, Destination out) {
  const std::optional<WordCall> call = as_word_call(engine, a, b, m);
  if (!call || !suits(*call, out)) return {};
  return word_results(call->count, out,
                      [&](std::span<Limb> to) { call->engine.map(op, call->a, call->b, to); });
}

// One reduction serves all the products, so they need no lanes.
std::optional<Results> dot_words(const Engine& engine, const Operand& a, const Operand& b,
                                 const Operand& m) {
  const std::optional<WordCall> call = as_word_call(engine, a, b, m);
  if (!call) return {};
  const auto* x = static_cast<const Limb*>(call->a.words);
  const auto* y = static_cast<const Limb*>(call->b.words);
  const std::size_t x_step = call->a.shared ? 0 : 1;
  const std::size_t y_step = call->b.shared ? 0 : 1;
  __uint128_t low = 0;
  __uint128_t high = 0;
  for (std::size_t left = call->count; left != 0; --left, x += x_step, y += y_step) {
    const __uint128_t product = __uint128_t{*x} * *y;
    low += static_cast<Limb>(product);
    high += product >> 64;
  }
  high += low >> 64;
  std::array total{static_cast<Limb>(low), static_cast<Limb>(high), static_cast<Limb>(high >> 64)};
  return word_results(1, {}, [&](std::span<Limb> to) {
    to[0] = call->engine.remainder(total);
    explicit_bzero(total.data(), sizeof total);
  });
}

std::optional<Results> prod_words(const Engine& engine, const Operand& a, const Operand& m) {
  const std::optional<WordCall> call = as_word_call(engine, a, a, m);
  if (!call) return {};
  const std::span words(static_cast<const Limb*>(call->a.words), call->count);
  WipedRows totals((words.size() + task_words - 1) / task_words);
  call->engine.share_out(words.size(), [&](std::size_t first, std::size_t count) {
    totals[first / task_words] = call->engine.product(words.subspan(first, count));
  });
  return word_results(1, {}, [&](std::span<Limb> to) {
    to[0] = call->engine.product(totals);
    wipe_stack<stack_bytes>();
  });
}

std::optional<Results> cumprod_words(const Engine& engine, const Operand& a, const Operand& m,
                                     Destination out) {
  const std::optional<WordCall> call = as_word_call(engine, a, a, m);
  if (!call || !suits(*call, out)) return {};
  const std::span words(static_cast<const Limb*>(call->a.words), call->count);
  return word_results(words.size(), out, [&](std::span<Limb> to) {
    std::vector<Block, WipingAllocator<Block>> rows(1);
    Limb before = 1;
    for (std::size_t first = 0; first < words.size(); first += chains * scan_length) {
      Interrupter::poll();
      const std::size_t count = std::min(chains * scan_length, words.size() - first);
      scan_block(call->engine, words.subspan(first, count), &to[first], before, rows.front());
    }
    wipe_stack<stack_bytes>();
  });
}

}  // namespace modlane::host

namespace modlane::words {
namespace {

using Method = Results (Engine::*)(const modlane::Operand&, const modlane::Operand&,
                                   const modlane::Operand&, modlane::Destination) const;

void map(const Engine& engine, kernels::WordOp op, Method on_limbs, Operand a, Operand b,
         std::uint32_t m, Destination out) {
  if (m == 0) throw Error(std::string(describe(Status::modulus_not_positive)));
  const auto check = [&](Operand words) {
    const kernels::WordOperand operand{words.data(), words.size() == 1 && out.size() != 1};
    if (!operand.shared) host::same_length(words.size(), out.size());
    if (host::overlaps_in_part(operand, out)) {
      throw Error("the destination overlaps an operand in part");
    }
    return operand;
  };
  const kernels::WordOperand x = check(a);
  const kernels::WordOperand y = check(b);
  if (const auto words = host::WordEngine::find(engine, m)) return words->map(op, x, y, out);

  // What is forced takes limbs.
  const auto widen = [&](Operand words) {
    return words.size() == 1 ? WipedRows(out.size(), words[0])
                             : WipedRows(words.begin(), words.end());
  };
  WipedRows limbs = widen(a);
  (engine.*on_limbs)(LimbArray{limbs, 1}, LimbArray{widen(b), 1}, m, {limbs, 1});
  std::ranges::copy(limbs, out.begin());
}

}  // namespace

void add(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out) {
  map(engine, kernels::WordOp::add, &Engine::add, a, b, m, out);
}

void sub(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out) {
  map(engine, kernels::WordOp::sub, &Engine::sub, a, b, m, out);
}

void mul(const Engine& engine, Operand a, Operand b, std::uint32_t m, Destination out) {
  map(engine, kernels::WordOp::mul, &Engine::mul, a, b, m, out);
}

}  // namespace modlane::words
