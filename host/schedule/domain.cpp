#include "host/schedule/domain.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "host/modulus/analysis.hpp"
#include "host/schedule/offload.hpp"
#include "host/schedule/outcome.hpp"
#include "host/schedule/parallel.hpp"
#include "kernels/constants.hpp"

namespace modlane::host {
namespace {

using kernels::Backend;
using kernels::ConstantMaker;
using kernels::Request;

constexpr std::size_t lanes_per_task = 256;

// The fastest for this many items among `best` and the CPU back ends before it.
const Backend& backend_for(const Engine& engine, const Backend& best, std::size_t items) {
  const Backend* chosen = &best;
  while (Access::forced_backend(engine) == nullptr && items < chosen->fewest_items()) {
    chosen = chosen->offloads() ? &fastest_on_cpu() : kernels::all_backends().front();
  }
  return *chosen;
}

Group empty_group(const Backend& backend, const Request& request) {
  Group group;
  group.backend = &backend;
  group.layout = backend.layout(request);
  group.shortest = group.longest = request.modulus_bits;
  return group;
}

Group shared_group(const Engine& engine, const Integer& modulus, std::size_t count,
                   double products) {
  const Request request = analyse(modulus.get_mpz_t(), engine.options()).request;
  const Backend& best = best_backend(engine, {count, request.modulus_bits, products});
  Group group = empty_group(backend_for(engine, best, count), request);
  group.count = count;
  const std::size_t lanes = group.layout.lanes;
  group.constants =
      Buffer(kernels::constant_offsets(group.layout.limbs, group.layout.reducer).size * lanes);
  Limb* limbs = group.constants.data();
  ConstantMaker(group.layout).write(modulus.get_mpz_t(), limbs);
  for (std::size_t i = 0; i < group.constants.size(); i += lanes) {
    std::fill_n(limbs + i + 1, lanes - 1, limbs[i]);
  }
  return group;
}

std::vector<Group> sort_into_groups(const Backend& backend, const std::vector<std::size_t>& items,
                                    const std::vector<Request>& requests) {
  std::vector<Group> groups;
  std::unordered_map<unsigned, std::size_t> known;
  for (const std::size_t item : items) {
    const Request& request = requests[item];
    const unsigned key =
        request.modulus_bits << 16 | request.prime << 8 | static_cast<unsigned>(request.reducer);
    const auto [entry, is_new] = known.try_emplace(key);
    if (is_new) {
      Group fresh = empty_group(backend, request);
      entry->second = std::ranges::find(groups, fresh.layout, &Group::layout) - groups.begin();
      if (entry->second == groups.size()) groups.push_back(std::move(fresh));
    }
    Group& group = groups[entry->second];
    group.shortest = std::min(group.shortest, request.modulus_bits);
    group.longest = std::max(group.longest, request.modulus_bits);
    group.items.push_back(item);
    ++group.count;
  }
  return groups;
}

void compute_constants(Group& group, const Column& moduli, unsigned threads) {
  const std::size_t lanes = group.layout.lanes;
  const std::size_t total = group.packs() * lanes;
  group.constants_step = kernels::constant_offsets(group.layout.limbs, group.layout.reducer).size;
  group.constants = Buffer(total * group.constants_step);
  share_tasks((total + lanes_per_task - 1) / lanes_per_task, threads, [&](TaskQueue& queue) {
    ConstantMaker maker(group.layout);
    mpz_t view;
    while (const auto task = queue.take()) {
      const std::size_t end = std::min(total, (*task + 1) * lanes_per_task);
      for (std::size_t lane = *task * lanes_per_task; lane < end; ++lane) {
        Limb* pack = group.constants.data() + lane / lanes * lanes * group.constants_step;
        maker.write(as_integer(view, moduli[group.item(lane)]), pack + lane % lanes);
      }
    }
  });
}

Analysis analyse_item(const Engine& engine, const Column& moduli, std::size_t item) {
  if (moduli.status != nullptr && moduli.status[moduli.row(item)] != Status::ok) {
    return {moduli.status[moduli.row(item)]};
  }
  mpz_t view;
  return analyse(as_integer(view, moduli[item]), engine.options());
}

// The one modulus of all items, if they have one and it is good.
std::optional<Integer> common_modulus(const Engine& engine, const Column& moduli,
                                      std::size_t count) {
  if (moduli.resident != nullptr || moduli.is_arguments) {
    throw Error("the modulus must be plain numbers");
  }
  if (count == 0 && !moduli.shared) return {};
  const Status status = analyse_item(engine, moduli, 0).status;
  if (status == Status::reduction_does_not_fit && moduli.shared) {
    throw Error(why_unfit(engine.options().reduction));
  }
  if (status != Status::ok) return {};
  mpz_t view;
  Integer first(as_integer(view, moduli[0]));
  for (std::size_t item = 1; item < count && !moduli.shared; ++item) {
    if (mpz_cmp(first.get_mpz_t(), as_integer(view, moduli[item])) != 0) return {};
  }
  return first;
}

}  // namespace

Domain::Domain(const Engine& engine, const Column& moduli, std::size_t size,
               std::vector<std::size_t> order, double products)
    : count(size), modulus(common_modulus(engine, moduli, size)) {
  if (modulus) {
    width = mpz_size(modulus->get_mpz_t());
    if (count == 0) return;
    groups.push_back(shared_group(engine, *modulus, count, products));
    groups.front().items = std::move(order);
    return;
  }

  std::vector<Request> requests;
  offsets.push_back(0);
  for (std::size_t item = 0; item < count; ++item) {
    const Analysis analysis = analyse_item(engine, moduli, item);
    status.push_back(analysis.status);
    requests.push_back(analysis.request);
    const std::size_t words = std::max(1U, (analysis.request.modulus_bits + 63) / 64);
    width = std::max(width, words);
    offsets.push_back(offsets.back() + words);
  }
  if (offsets.back() == count * width) offsets.clear();
  if (order.empty()) {
    order.resize(count);
    std::iota(order.begin(), order.end(), 0);
  }
  std::erase_if(order, [&](std::size_t item) { return status[item] != Status::ok; });

  const std::size_t mean_bits = offsets.empty() ? 64 * width : 64 * offsets.back() / count;
  const Backend& best = best_backend(engine, {order.size(), mean_bits, products});
  for (Group& group : sort_into_groups(best, order, requests)) {
    const Backend& better = backend_for(engine, best, group.count);
    if (&better == group.backend) {
      groups.push_back(std::move(group));
    } else {
      std::ranges::move(sort_into_groups(better, group.items, requests),
                        std::back_inserter(groups));
    }
  }
  for (Group& group : groups) compute_constants(group, moduli, engine.threads());
}

bool Domain::matches(const Domain& other) const {
  const auto same = [](const Group& a, const Group& b) {
    return a.backend == b.backend && a.layout == b.layout && a.items == b.items &&
           std::ranges::equal(std::span(a.constants.data(), a.constants.size()),
                              std::span(b.constants.data(), b.constants.size()));
  };
  return this == &other || (count == other.count && std::ranges::equal(groups, other.groups, same));
}

}  // namespace modlane::host
