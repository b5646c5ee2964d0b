#include "host/schedule/partition.hpp"

#include <algorithm>

#include "host/schedule/grouping.hpp"
#include "host/schedule/outcome.hpp"
#include "host/schedule/resident.hpp"
#include "host/schedule/set_up.hpp"

namespace modlane::host {
namespace {

// The one modulus of all items, if they have one that is public and within the limits.
std::optional<Integer> common_modulus(const Column& moduli, std::size_t count) {
  if (moduli.resident != nullptr || moduli.is_arguments) {
    throw Error("the modulus must be plain numbers");
  }
  if (moduli.is_secret_modulus) return {};
  if ((count == 0 && !moduli.shared) || modulus_status(moduli, 0) != Status::ok) return {};
  mpz_t view;
  Integer first(as_integer(view, moduli[0]));
  for (std::size_t item = 1; item < count && !moduli.shared; ++item) {
    if (mpz_cmp(first.get_mpz_t(), as_integer(view, moduli[item])) != 0) return {};
  }
  return first;
}

Engine for_secret_moduli(const Engine& engine) {
  const Reduction forced = engine.options().reduction;
  if (forced != Reduction::automatic && forced != Reduction::montgomery) {
    throw Error("a secret modulus takes only montgomery reduction");
  }
  return engine.with_reduction(Reduction::montgomery);
}

// Any other reduction starts with a division that takes as long as the step itself.
bool divides_classically(const Engine& engine, const Column& moduli) {
  const kernels::Backend* forced = Access::forced_backend(engine);
  return !moduli.is_secret_modulus && engine.options().reduction == Reduction::automatic &&
         (forced == nullptr || (!forced->offloads() && !forced->simulated()));
}

// Of the results. An item that has failed takes one word.
void find_widths(Partition& partition, const Column& moduli) {
  const auto words = [](std::size_t bits) { return (bits + 63) / 64; };
  std::size_t narrowest = all_zero(std::span(partition.status)) ? SIZE_MAX : 1;
  for (const Group& group : partition.groups) {
    narrowest = std::min(narrowest, words(group.shortest));
    partition.width = std::max(partition.width, words(group.longest));
  }
  if (narrowest >= partition.width) return;
  partition.offsets.push_back(0);
  for (std::size_t item = 0; item < partition.count; ++item) {
    const bool good = partition.status[item] == Status::ok;
    partition.offsets.push_back(partition.offsets.back() + (good ? trimmed(moduli[item]).size : 1));
  }
}

}  // namespace

Partition::Partition(const Engine& engine, const Column& moduli, std::size_t size,
                     std::vector<std::size_t> order, double products, Thoroughness search)
    : count(size), modulus(common_modulus(moduli, size)) {
  if (modulus) {
    if (std::optional<Group> group = shared_group(engine, *modulus, count, products, search)) {
      width = mpz_size(modulus->get_mpz_t());
      if (count == 0) return;
      set_up(*group, Column(*modulus), 1);
      group->items = std::move(order);
      groups.push_back(std::move(*group));
      return;
    }
    if (moduli.shared) throw Error(why_no_group(engine, *modulus));
    modulus.reset();
  }

  if (search >= Thoroughness::one_step && divides_classically(engine, moduli)) {
    status.resize(count);
    groups = sort_into_groups(engine.with_reduction(Reduction::classical), moduli, {}, 0, status);
    for (Group& group : groups) TileSetUp::defer(group, moduli);
    find_widths(*this, moduli);
    return;
  }

  std::optional<StandIns> stand_ins;
  if (moduli.is_secret_modulus) stand_ins.emplace(moduli);
  const Column known = stand_ins ? stand_ins->column() : moduli;
  status.resize(count);
  groups = sort_into_groups(stand_ins ? for_secret_moduli(engine) : engine, known, order, products,
                            status);
  for (Group& group : groups) {
    stand_ins ? stand_ins->set_up(group, engine.threads())
              : set_up(group, moduli, engine.threads());
  }
  find_widths(*this, known);
}

void Partition::keep_constants() {
  for (Group& group : groups) {
    if (group.constants_step == 0) continue;
    group.kept_constants = on_device([&] {
      return group.backend->keep_constants(group.layout, group.packs(), group.constants.data());
    });
  }
}

std::shared_ptr<const Partition> Partition::resized(std::size_t size) const {
  Partition other;
  other.count = size;
  other.modulus = modulus;
  other.width = width;
  if (size != 0) {
    const Group& own = groups.front();
    other.groups.push_back({own.backend,
                            own.layout,
                            own.shortest,
                            own.longest,
                            size,
                            {},
                            WipedLimbs(own.constants.size())});
    std::copy_n(own.constants.data(), own.constants.size(), other.groups.front().constants.data());
  }
  return std::make_shared<const Partition>(std::move(other));
}

bool Partition::matches(const Partition& other) const {
  const auto same = [](const Group& a, const Group& b) {
    return a.backend == b.backend && a.layout == b.layout && a.items == b.items &&
           std::ranges::equal(std::span(a.constants.data(), a.constants.size()),
                              std::span(b.constants.data(), b.constants.size()));
  };
  return this == &other || (count == other.count && modulus == other.modulus &&
                            std::ranges::equal(groups, other.groups, same));
}

}  // namespace modlane::host
