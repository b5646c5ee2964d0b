#include "host/schedule/grouping.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

#include "host/schedule/outcome.hpp"
#include "host/schedule/placement.hpp"

namespace modlane::host {
namespace {

using kernels::Backend;
using kernels::Request;

// It decides whether a forced reduction fits. `auto` moves a job only to where that also does.
const Backend& home_backend(const Engine& engine, std::size_t bits) {
  const Backend* forced = Access::forced_backend(engine);
  return forced != nullptr ? *forced : fastest_on_cpu(bits);
}

// The fastest for this many items, where `best` is that for the whole call.
const Backend* backend_for(const Engine& engine, const Backend* best, std::size_t items,
                           std::size_t bits) {
  if (Access::forced_backend(engine) != nullptr) return best;
  if (best->offloads() && items >= best->capabilities().fewest_items) return best;
  const Backend& cpu = fastest_on_cpu(bits);
  return items >= cpu.capabilities().fewest_items ? &cpu : kernels::all_backends().front();
}

Group empty_group(const Backend& backend, const Request& request) {
  Group group;
  group.backend = &backend;
  group.layout = backend.layout(request);
  group.shortest = group.longest = request.modulus_bits;
  return group;
}

class Sorter {
 public:
  Sorter(const Engine& engine, const Column& moduli) : engine_(engine), moduli_(moduli) {}

  // With no back end, the item goes to its home.
  Status add(std::size_t item, const Backend* backend, Thoroughness search) {
    mpz_t view;
    const mpz_srcptr m = as_integer(view, moduli_[item]);
    const auto bits =
        static_cast<unsigned>(64 * mpz_size(m) - std::countl_zero(m->_mp_d[mpz_size(m) - 1]));
    const bool ordinary =
        backend == nullptr && search == Thoroughness::quick && is_ordinary(m, engine_.options());
    Shortcut& shortcut = shortcuts_[(2 * bits + m->_mp_d[0] % 2) % shortcuts_.size()];
    if (ordinary && shortcut.bits == bits) return join(groups_[shortcut.group], item, bits);

    if (backend == nullptr) backend = &home_backend(engine_, bits);
    const Analysis analysis = analyse(m, engine_.options(), *backend, search);
    if (analysis.status != Status::ok) return analysis.status;
    const std::size_t group = find(*backend, analysis.request);
    if (ordinary) shortcut = {bits, group};
    return join(groups_[group], item, bits);
  }

  // Sorts each group's items anew, for the back end that `choose` names, unless it names none.
  template <class Choose>
  void resort(Thoroughness search, const Choose& choose) {
    std::vector<std::pair<const Backend*, std::vector<std::size_t>>> moves;
    for (Group& group : groups_) {
      const Backend* to = group.count == 0 ? nullptr : choose(group);
      if (to == nullptr) continue;
      moves.emplace_back(to, std::exchange(group.items, {}));
      group.count = 0;
    }
    for (const auto& [to, items] : moves) {
      for (const std::size_t item : items) {
        if (add(item, to, search) != Status::ok) add(item, nullptr, search);
      }
    }
  }

  std::vector<Group> finish() {
    std::erase_if(groups_, [](const Group& group) { return group.count == 0; });
    return std::move(groups_);
  }

 private:
  using Key = std::pair<const Backend*, Request>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      const Request& request = key.second;
      return request.modulus_bits << 16 | request.form.c_bits << 4 |
             static_cast<unsigned>(request.reducer);
    }
  };

  // Where the last ordinary modulus of a length and parity went.
  struct Shortcut {
    unsigned bits = 0;
    std::size_t group = 0;
  };

  static Status join(Group& group, std::size_t item, unsigned bits) {
    group.shortest = std::min(group.shortest, bits);
    group.longest = std::max(group.longest, bits);
    group.items.push_back(item);
    ++group.count;
    return Status::ok;
  }

  std::size_t find(const Backend& backend, const Request& request) {
    const auto [entry, is_new] = known_.try_emplace({&backend, request});
    if (is_new) {
      Group fresh = empty_group(backend, request);
      const auto same = [&](const Group& each) {
        return each.backend == &backend && each.layout == fresh.layout;
      };
      entry->second = std::ranges::find_if(groups_, same) - groups_.begin();
      if (entry->second == groups_.size()) groups_.push_back(std::move(fresh));
    }
    return entry->second;
  }

  const Engine& engine_;
  const Column& moduli_;
  std::vector<Group> groups_;
  std::unordered_map<Key, std::size_t, Hash> known_;
  std::array<Shortcut, 128> shortcuts_{};
};

// Under a reduction that goes by length alone, good moduli of like lengths need no sorting.
std::optional<Group> one_group(const Engine& engine, const Column& moduli, std::size_t count) {
  if (engine.options().reduction != Reduction::classical || count == 0 || moduli.shared ||
      moduli.status != nullptr) {
    return {};
  }
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  moduli.for_each({}, count, [&](const NumberView& given) {
    const NumberView m = trimmed(given);
    const bool good = m.size != 0 && !m.negative;
    const std::size_t bits = good ? 64 * m.size - std::countl_zero(m.limbs[m.size - 1]) : 0;
    shortest = std::min(shortest, bits);
    longest = std::max(longest, bits);
  });
  if (shortest == 0 || longest > max_modulus_bits) return {};
  const auto group_for = [&](std::size_t bits) {
    return shared_group(engine, Integer(1) << (bits - 1), count, 0, Thoroughness::quick);
  };
  std::optional<Group> group = group_for(longest);
  const std::optional<Group> other = group_for(shortest);
  if (!group || !other || group->backend != other->backend || group->layout != other->layout) {
    return {};
  }
  group->shortest = other->shortest;
  return group;
}

}  // namespace

Status modulus_status(const Column& moduli, std::size_t item) {
  if (moduli.status != nullptr && moduli.status[moduli.row(item)] != Status::ok) {
    return moduli.status[moduli.row(item)];
  }
  mpz_t view;
  return check_modulus(as_integer(view, moduli[item]));
}

std::optional<Group> shared_group(const Engine& engine, const Integer& modulus, std::size_t count,
                                  double products, Thoroughness search) {
  const std::size_t bits = bit_length(modulus);
  const Backend& best = best_backend(engine, {count, bits, products});
  for (const Backend* backend :
       {backend_for(engine, &best, count, bits), &home_backend(engine, bits)}) {
    const Analysis analysis = analyse(modulus.get_mpz_t(), engine.options(), *backend, search);
    if (analysis.status != Status::ok) continue;
    Group group = empty_group(*backend, analysis.request);
    group.shortest = group.longest = static_cast<unsigned>(bits);  // The request may be for more.
    group.count = count;
    return group;
  }
  return {};
}

std::string why_no_group(const Engine& engine, const Integer& modulus) {
  const mpz_srcptr m = modulus.get_mpz_t();
  return why_unfit(m, engine.options(), home_backend(engine, mpz_sizeinbase(m, 2)));
}

std::vector<Group> sort_into_groups(const Engine& engine, const Column& moduli,
                                    std::span<const std::size_t> order, double products,
                                    std::span<Status> status) {
  if (auto only = order.empty() ? one_group(engine, moduli, status.size()) : std::nullopt) {
    std::vector<Group> groups;
    groups.push_back(std::move(*only));
    return groups;
  }
  Sorter sorter(engine, moduli);
  std::size_t good = 0;
  std::size_t words = 0;
  for (std::size_t i = 0; i < status.size(); ++i) {
    const std::size_t item = order.empty() ? i : order[i];
    status[item] = modulus_status(moduli, item);
    if (status[item] == Status::ok) status[item] = sorter.add(item, nullptr, Thoroughness::quick);
    if (status[item] != Status::ok) continue;
    ++good;
    words += moduli[item].size;
  }
  if (good == 0) return {};

  // A form that cannot fill one pack does better in the spare lanes of the generic reduction.
  sorter.resort(Thoroughness::named_primes, [](const Group& group) {
    const bool rare = group.layout.reducer == kernels::Reducer::pseudo_mersenne &&
                      group.count < group.layout.lanes;
    return rare ? group.backend : nullptr;
  });
  const Backend& best = best_backend(engine, {good, 64 * words / good, products});
  sorter.resort(Thoroughness::quick, [&](const Group& group) {
    const Backend* better = backend_for(engine, &best, group.count, group.longest);
    return better == group.backend ? nullptr : better;
  });
  return sorter.finish();
}

}  // namespace modlane::host
