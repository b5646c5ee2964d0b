#include "host/schedule/recent.hpp"

#include <algorithm>

#include "host/schedule/outcome.hpp"
#include "modlane/interrupt.hpp"

namespace modlane::host {
namespace {

constexpr std::size_t most_recent_calls = 4;
constexpr std::size_t most_recent_items = 511;  // `auto` gives no device so few.

// A caller's own back end may not live as long as the thread.
bool lasts(const kernels::Backend* forced) {
  return forced == nullptr || (std::ranges::count(kernels::all_backends(), forced) != 0 &&
                               !forced->offloads() && !forced->simulated());
}

// Other destructors, and the handlers of atexit, may still make calls.
thread_local bool thread_has_ended = false;

struct RecentCalls {
  ~RecentCalls() { thread_has_ended = true; }

  std::vector<std::shared_ptr<Recent>> newest_first;
};

// The mean length only chooses among formulas.
bool same_plan(const Survey& a, const Survey& b) {
  return a.longest == b.longest && a.shared == b.shared && a.uniform == b.uniform &&
         a.negative == b.negative && a.any_too_large == b.any_too_large;
}

}  // namespace

std::shared_ptr<Recent> Recent::find(const Engine& engine, const Column& moduli, std::size_t count,
                                     Thoroughness search) {
  // A forced reduction may fail an item's own modulus, which leaves no group.
  const bool one_modulus = is_lone_modulus(moduli) &&
                           (moduli.shared || engine.options().reduction == Reduction::automatic);
  if (count == 0 || count > most_recent_items || !one_modulus || moduli.is_arguments ||
      moduli.is_secret_modulus || !lasts(Access::forced_backend(engine))) {
    return nullptr;
  }
  mpz_t view;
  const mpz_srcptr m = as_integer(view, moduli[0]);
  if (check_modulus(m) != Status::ok) return nullptr;

  if (thread_has_ended) return nullptr;
  thread_local RecentCalls calls;
  auto& newest_first = calls.newest_first;
  const auto found = std::ranges::find_if(newest_first, [&](const std::shared_ptr<Recent>& each) {
    return each->partition_.count == count && each->search_ == search &&
           mpz_cmp(each->partition_.modulus->get_mpz_t(), m) == 0 &&
           Access::same_methods(each->engine_, engine);
  });
  if (found == newest_first.end()) {
    newest_first.insert(newest_first.begin(),
                        std::make_shared<Recent>(engine, moduli, count, search));
    if (newest_first.size() > most_recent_calls) newest_first.pop_back();
  } else {
    std::rotate(newest_first.begin(), found, found + 1);
  }
  return newest_first.front();
}

Recent::Recent(const Engine& engine, const Column& moduli, std::size_t count, Thoroughness search)
    : engine_(engine), search_(search), partition_(engine, moduli, count, {}, 0, search) {}

void Recent::execute(const Job& job, const Formula& formula) {
  const Group& group = partition_.groups.front();
  // It is taken out while it runs, as an interrupter's check may make calls too.
  std::unique_ptr<Prepared> own;
  const auto kept = std::ranges::find(prepared_, &Access::compiler(formula), [](const auto& each) {
    return &Access::compiler(each->plan.formula);
  });
  if (kept != prepared_.end()) {
    own = std::move(*kept);
    prepared_.erase(kept);
  }
  const auto fits = [&](const Column& column, const Survey& before) {
    return same_plan(survey(column, group, 1), before);
  };
  if (own && own->threads == job.threads && std::ranges::equal(job.operands, own->surveys, fits)) {
    std::ranges::copy(job.operands, own->plan.ports.begin());
    own->worker->start(job);
  } else {
    own = std::make_unique<Prepared>(job);
    if (job.threads != 1 && own->plan.task_packs < group.packs()) return host::execute(job);
    for (const Column& column : job.operands) own->surveys.push_back(survey(column, group, 1));
    own->worker.emplace(job, own->plan);
  }

  inherit_failures(job, own->plan.any_too_large);
  for (std::size_t pack = 0; pack < group.packs(); pack += own->plan.task_packs) {
    Interrupter::poll();
    own->worker->run(pack, job.emitted);
  }
  own->worker->wipe();
  prepared_.push_back(std::move(own));
}

}  // namespace modlane::host
