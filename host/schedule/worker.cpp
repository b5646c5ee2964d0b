#include "host/schedule/worker.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/schedule/outcome.hpp"
#include "host/schedule/transpose.hpp"
#include "host/schedule/wipe_stack.hpp"
#include "modlane/interrupt.hpp"
#include "modlane/secrets.hpp"

namespace modlane::host {
namespace {

// Of the next round, or else of the next tile.
std::size_t rows_ahead(Selection selection, std::size_t tile_lanes) {
  return selection.round_step != 0 ? selection.round_step : tile_lanes;
}

// The next tile's rows arrive while this one computes. They may lie past the array, which is
// harmless to a prefetch but not to pointer arithmetic.
void prefetch(const Limb* rows, std::size_t ahead, std::size_t count) {
  const auto first = reinterpret_cast<std::uintptr_t>(rows) + ahead * sizeof(Limb);
  for (std::size_t byte = 0; byte < count * sizeof(Limb); byte += 64) {
    __builtin_prefetch(reinterpret_cast<const void*>(first + byte));  // NOLINT(*-no-int-to-ptr)
  }
}

}  // namespace

Worker::Worker(const Job& job, const GroupPlan& plan)
    : plan_(plan),
      group_(job.partition.groups[plan.group]),
      lanes_(group_.layout.lanes),
      staged_(plan.ports.size()),
      inputs_(plan.ports.size()),
      outputs_(job.outputs.size()) {
  const std::size_t tile_lanes = plan.tile_packs * lanes_;
  std::size_t size = plan.executable->workspace_limbs(plan.tile_packs);
  const auto reserve = [&](std::size_t limbs) { return std::exchange(size, size + limbs); };
  const std::size_t failed = reserve(plan.compiled->can_fail ? tile_lanes : 0);
  std::vector<std::size_t> starts;
  for (std::size_t port = 0; port < plan.ports.size(); ++port) {
    const Column& column = plan.ports[port];
    const bool staged = column.resident == nullptr && !takes_rows(column);
    const std::size_t vectors = staged ? 1 + plan.words[port] : 0;
    starts.push_back(reserve(vectors * (column.shared ? lanes_ : tile_lanes)));
  }
  const std::vector<Kind>& kinds = Access::compiler(plan.formula).program().outputs;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i].step = kinds[i] == Kind::word ? 1 : (group_.longest + 63) / 64;
    const Place& place = job.outputs[i];
    const bool staged = place.resident == nullptr && !gives_rows(place, outputs_[i].step);
    starts.push_back(reserve(staged ? outputs_[i].step * tile_lanes : 0));
  }

  memory_ = WipedLimbs(size);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i].data = memory_.data() + starts[plan.ports.size() + i];
  }
  for (std::size_t port = 0; port < plan.ports.size(); ++port) {
    staged_[port] = memory_.data() + starts[port];
  }
  if (group_.moduli) set_up_.emplace(group_, plan.compiled->code, plan.tile_packs);
  tile_ = {.modulus_bits = group_.longest,
           .constants_step = group_.constants_step,
           .kept_constants = group_.kept_constants.get(),
           .inputs = inputs_,
           .outputs = outputs_,
           .failed = plan.compiled->can_fail ? memory_.data() + failed : nullptr,
           .sink = this,
           .workspace = memory_.data()};
  start(job);
}

Worker::~Worker() { wipe_stack<kernel_stack_bytes>(); }

void Worker::start(const Job& job) {
  job_ = &job;
  ports_ = plan_.ports;
  places_.assign(job.outputs.begin(), job.outputs.end());
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    const Column& column = ports_[port];
    if (column.is_arguments) {
      inputs_[port] = {.length = std::ssize(column.arguments),
                       .arguments = column.arguments.data()};
    } else if (column.shared && plan_.compiled->reads[port]) {
      items_ = {};
      pack(port, 1);
      inputs_[port].step = 0;
    }
  }
}

void Worker::wipe() {
  if (memory_.data() != nullptr) explicit_bzero(memory_.data(), memory_.size() * sizeof(Limb));
  wipe_stack<kernel_stack_bytes>();
}

bool Worker::takes_rows(const Column& column) const {
  return group_.backend->offloads() && group_.items.empty() && column.limbs != nullptr &&
         !column.shared && column.uniform() && column.selection.consecutive() &&
         !too_large(column[0]);
}

bool Worker::gives_rows(const Place& place, std::size_t words) const {
  return group_.backend->offloads() && group_.items.empty() && place.selection.consecutive() &&
         place.rows.offsets == nullptr && place.rows.width == words;
}

void Worker::run(std::size_t first_pack, std::vector<Emitted>& emitted) {
  emitted_ = &emitted;
  const std::size_t shard_end = (first_pack / plan_.shard_packs + 1) * plan_.shard_packs;
  const std::size_t end = std::min({first_pack + plan_.task_packs, shard_end, group_.packs()});
  for (std::size_t pack = first_pack; pack < end; pack += plan_.tile_packs) {
    run_tile(pack, std::min(plan_.tile_packs, end - pack));
  }
}

void Worker::run_tile(std::size_t first_pack, std::size_t packs) {
  const std::size_t first_lane = first_pack * lanes_;
  const std::size_t tile_lanes = packs * lanes_;
  real_lanes_ = std::min(tile_lanes, group_.count - first_lane);
  if (group_.items.empty() && real_lanes_ == tile_lanes) {
    items_ = {first_lane};
  } else {
    listed_.resize(tile_lanes);
    for (std::size_t i = 0; i < tile_lanes; ++i) listed_[i] = group_.item(first_lane + i);
    items_ = {0, listed_.data()};
  }

  tile_.first_pack = first_pack;
  tile_.packs = packs;
  tile_.constants = set_up_ ? set_up_->constants(items_, packs)
                            : group_.constants.data() + first_lane * group_.constants_step;
  run_round();
  if (job_->rounds == 1) return;

  for (std::size_t round = 1; round < job_->rounds; ++round) {
    for (Column& column : ports_) column.selection.next_round();
    for (Place& place : places_) place.selection.next_round();
    Interrupter::poll();
    run_round();
  }
  ports_ = plan_.ports;
  std::ranges::copy(job_->outputs, places_.begin());
}

bool Worker::in_reach(const Resident& resident, Selection selection) const {
  if (!selection.consecutive()) return false;
  if (selection.first == 0 && resident.partition->count == job_->partition.count) return true;
  // The padding of a last pack would lie on other items, and a device's tile on other shards.
  return !group_.backend->offloads() && selection.first % lanes_ == 0 && in_a_row();
}

kernels::Output Worker::locate(std::size_t which, const Resident& resident, Selection selection) {
  const std::size_t limbs = group_.layout.limbs;
  if (in_reach(resident, selection)) {
    const auto& [buffer, store] = resident.groups[plan_.group];
    const std::size_t first = selection[tile_.first_pack * lanes_];
    return {store ? nullptr : buffer.data() + first * limbs, limbs, store.get()};
  }
  copies_.resize(ports_.size() + places_.size());
  Residues& copy = copies_[which];
  // On a device, a store's items lie where the group's do.
  if (!copy.store && copy.limbs.size() == 0) {
    copy = Residues(group_, group_.backend->offloads() ? group_.packs() : plan_.tile_packs);
  }
  return {copy.limbs.data(), limbs, copy.store.get()};
}

void Worker::move_copy(std::size_t which, const Resident& resident, Selection selection, bool in) {
  if (in_reach(resident, selection)) return;
  const Residues& copy = copies_[which];
  own_rows_.resize(in ? tile_.packs * lanes_ : real_lanes_);
  rows_.resize(own_rows_.size());
  std::iota(own_rows_.begin(), own_rows_.end(), copy.store ? tile_.first_pack : 0);
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i] = selection[items_[i]];
  const Residues& batch = resident.groups[plan_.group];
  if (in) return copy.copy(group_.layout, own_rows_, batch, rows_);
  batch.copy(group_.layout, rows_, copy, own_rows_);
}

void Worker::run_round() {
  for (std::size_t port = 0; port < inputs_.size(); ++port) {
    const Column& column = ports_[port];
    if (column.shared || !plan_.compiled->reads[port]) continue;
    if (column.resident == nullptr) {
      pack(port, tile_.packs);
      continue;
    }
    const auto [data, step, store] = locate(port, *column.resident, column.selection);
    move_copy(port, *column.resident, column.selection, true);
    inputs_[port] = {.data = data, .step = step, .store = store};
    if (!column.is_state) continue;
    inputs_[port] = {.step = step,
                     .words = static_cast<unsigned>(column.resident->words),
                     .length = static_cast<std::int64_t>(column.resident->residues),
                     .store = store,
                     .state = data,
                     .entry_step = group_.packs() * step};
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Place& place = places_[i];
    if (place.resident != nullptr) {
      outputs_[i] = locate(ports_.size() + i, *place.resident, place.selection);
    } else if (gives_rows(place, outputs_[i].step)) {
      outputs_[i].data = place[items_[0]].data();
    }
  }
  if (plan_.compiled->can_fail) std::fill_n(tile_.failed, tile_.packs * lanes_, 0);

  const kernels::Fault fault = on_device([&] { return plan_.executable->run(tile_); });
  if (fault == kernels::Fault::index_out_of_range) {
    throw Error("the formula used an index outside an array, a state or its arguments");
  }
  if (fault != kernels::Fault::none) throw Error("internal error: a value passed its bound");

  const bool any_failed = collect_failures();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Place& place = places_[i];
    if (place.resident == nullptr) {
      unpack(i, any_failed);
    } else {
      move_copy(ports_.size() + i, *place.resident, place.selection, false);
    }
  }
}

bool Worker::collect_failures() {
  const std::span<Limb> failed(tile_.failed, plan_.compiled->can_fail ? real_lanes_ : 0);
  declassify(failed);
  if (in_a_row() && all_zero(failed) && all_zero(job_->status.subspan(items_[0], real_lanes_))) {
    return false;
  }
  for (std::size_t lane = 0; lane < failed.size(); ++lane) {
    Status& status = job_->status[items_[lane]];
    if (status == Status::ok && failed[lane] != 0) status = Status::no_inverse;
  }
  return true;
}

// Transposes the tile's numbers, padded to its longest, so that kernels can change their radix.
void Worker::pack(std::size_t port, std::size_t packs) {
  const Column& column = ports_[port];
  const std::size_t lanes = lanes_;
  const std::size_t count = packs * lanes;
  if (takes_rows(column)) {
    const std::size_t words = column.rows.width;
    inputs_[port] = {.data = column[items_[0]].limbs,
                     .step = words,
                     .words = static_cast<unsigned>(words),
                     .length = static_cast<std::int64_t>(64 * words),
                     .signs = false};
    return;
  }
  if (in_a_row() && !column.shared && column.uniform() && column.selection.consecutive() &&
      !too_large(column[0])) {
    const std::size_t words = column.rows.width;
    const Limb* from = column[items_[0]].limbs;
    // The processor's own prefetching does better when each round follows on from the last.
    const kernels::Transposer transposer = plan_.executable->transposer(words);
    const bool straight = std::cmp_equal(column.selection.round_step, count);
    for (Limb* to = staged_[port]; packs-- != 0; to += (1 + words) * lanes, from += words * lanes) {
      rows_to_pack(transposer, to, from, lanes, words);
      if (!straight) prefetch(from, rows_ahead(column.selection, count) * words, lanes * words);
    }
    inputs_[port] = {staged_[port], 1 + words, static_cast<unsigned>(words),
                     static_cast<std::int64_t>(64 * words)};
    return;
  }

  // Short residues need no length of the tile's own, so a run of Integers is read only once.
  const InputShape shape = plan_.shapes[port];
  if (in_a_row() && !column.shared && column.integers != nullptr &&
      column.selection.consecutive() && shape.magnitude != 0 && !shape.wide && !shape.negative &&
      !plan_.any_too_large) {
    const std::size_t words = plan_.words[port];
    const Integer* from = &column.integers[column.row(items_[0])];
    for (Limb* to = staged_[port]; packs-- != 0; to += (1 + words) * lanes, from += lanes) {
      std::fill_n(to, lanes, 0);
      transpose_numbers(to + lanes, from, lanes, words);
    }
    inputs_[port] = {staged_[port], 1 + words, static_cast<unsigned>(words),
                     static_cast<std::int64_t>(64 * words)};
    return;
  }

  numbers_.resize(count);
  NumberView* numbers = numbers_.data();
  std::size_t length = 0;
  bool any_negative = false;
  column.for_each(items_, count, [&, next = numbers](const NumberView& given) mutable {
    const NumberView number = too_large(given) ? NumberView{} : given;
    if (64 * number.size > length) length = std::max(length, column.length(number));
    any_negative |= number.negative;
    *next++ = number;
  });
  const std::size_t words = (length + 63) / 64;
  for (Limb* to = staged_[port]; packs-- != 0; to += (1 + words) * lanes, numbers += lanes) {
    std::fill_n(to, lanes, 0);
    for (std::size_t lane = 0; any_negative && lane < lanes; ++lane) {
      if (numbers[lane].negative) to[lane] = ~Limb{0};
    }
    transpose_numbers(to + lanes, numbers, lanes, words);
  }
  inputs_[port] = {staged_[port], 1 + words, static_cast<unsigned>(words),
                   static_cast<std::int64_t>(length), any_negative};
}

void Worker::unpack(std::size_t output, bool any_failed) {
  const Place place = places_[output];
  const std::size_t lanes = lanes_;
  const std::size_t words = outputs_[output].step;
  const bool whole_rows = in_a_row() && place.selection.consecutive() &&
                          place.rows.offsets == nullptr && place.rows.width == words;
  const auto to_rows = plan_.executable->transposer(words).to_rows;
  const Limb* pack = outputs_[output].data;
  const std::size_t staged = gives_rows(place, words) ? 0 : real_lanes_;
  for (std::size_t first = 0; first < staged; first += lanes, pack += words * lanes) {
    if (whole_rows) {
      Limb* to = place[items_[first]].data();
      to_rows != nullptr ? to_rows(to, pack) : transpose(to, pack, words, lanes);
      prefetch(to, rows_ahead(place.selection, real_lanes_) * words, lanes * words);
      continue;
    }
    for (std::size_t lane = 0; lane < std::min(lanes, real_lanes_ - first); ++lane) {
      const std::span<Limb> number = place[items_[first + lane]];
      for (std::size_t i = 0; i < number.size(); ++i) {
        number[i] = i < words ? pack[i * lanes + lane] : 0;
      }
    }
  }
  for (std::size_t lane = 0; any_failed && lane < real_lanes_; ++lane) {
    if (job_->status[items_[lane]] != Status::ok) std::ranges::fill(place[items_[lane]], 0);
  }
}

void Worker::emit(std::size_t lane, std::uint32_t tag, const Limb* words, unsigned count) {
  if (lane >= real_lanes_) return;
  Integer value;
  Limb* limbs = mpz_limbs_write(value.get_mpz_t(), count);
  for (std::size_t i = 0; i < count; ++i) limbs[i] = words[i * lanes_];
  mpz_limbs_finish(value.get_mpz_t(), count);
  emitted_->push_back({items_[lane], tag, std::move(value)});
}

}  // namespace modlane::host
