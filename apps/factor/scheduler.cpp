#include "apps/factor/scheduler.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "apps/factor/rho.hpp"
#include "modlane/prime.hpp"

namespace modlane::factoring {
namespace {

// In a task, for each thread of the engine: walks, and primality tests of 256 bits.
constexpr std::size_t walks = 2048;
constexpr double tests = 2048;

/// A piece gets a sixteenth of a level's curves at once, so few are wasted after a find.
std::size_t quota(const Level& level) { return (level.curves + 15) / 16; }

}  // namespace

Scheduler::Scheduler(Engine engine, Effort effort, unsigned workers)
    : engine_(std::move(engine)),
      limit_(effort.seconds),
      levels_(effort.digits),
      sizes_(engine_, workers) {
  if (!(effort.seconds >= 0)) throw Error("a time limit cannot be negative");
  if (effort.digits > max_effort_digits) throw Error("the effort is at most 70 digits");
}

std::optional<Task> Scheduler::next() {
  for (auto running = running_.begin(); running != running_.end();) {
    const auto each = running++;
    if (!each->busy && !wanted(*each)) end_round(each);
  }
  if (!ledger_.untested().empty()) return test();
  const auto idle = std::ranges::find(running_, false, &Running::busy);
  if (idle != running_.end()) return advance(idle);

  std::erase_if(queues_, [](const auto& each) { return each.second.empty(); });
  if (queues_.empty()) return help();
  const Key key = next_queue();
  if (key == rho_key) return walk();
  const Level& level = levels_[key.second];
  const std::size_t count = (sizes_.full_round(key.first, level) - 1) / quota(level) + 1;
  return start_round(key, queues_[key].pop(count));
}

// The queue of the oldest piece, if that fills a round. If not, a lower level of the same size goes
// first, as its failures will come up and fill it.
Scheduler::Key Scheduler::next_queue() {
  auto queue =
      std::ranges::min_element(queues_, {}, [](const auto& each) { return each.second.oldest(); });
  const std::size_t bits = queue->first.first;
  for (const auto lowest = queues_.lower_bound({bits, 0}); queue != lowest; --queue) {
    const Level& level = levels_[queue->first.second];
    if (queue->second.entries().size() * quota(level) >= sizes_.full_round(bits, level)) break;
  }
  return queue->first;
}

Task Scheduler::test() {
  enum class Kind : std::uint8_t { prime, power, composite };
  const auto pieces = std::make_shared<Pieces>();
  const auto kinds = std::make_shared<std::vector<Kind>>();
  for (double work = 0; !ledger_.untested().empty();) {
    const Integer& n = pieces->emplace_back(ledger_.untested().pop())->value();
    const double width = static_cast<double>(bit_length(n)) / 256;
    work += (1 + width * width * width) / engine_.threads();
    if (work >= tests && pieces->size() >= sizes_.of(n).lanes * engine_.threads()) break;
  }
  const auto work = [=, this] {
    std::vector<Integer> values;
    for (const auto& piece : *pieces) values.push_back(piece->value());
    const std::vector<bool> primes = is_prime(engine_, values);
    for (std::size_t i = 0; i < primes.size(); ++i) {
      kinds->push_back(primes[i] ? Kind::prime : Kind::composite);
      if (!primes[i] && take_root((*pieces)[i]->power)) kinds->back() = Kind::power;
    }
  };
  return {work, [=, this](double /*seconds*/) {
            for (std::size_t i = 0; i < pieces->size(); ++i) {
              std::shared_ptr<Piece>& piece = (*pieces)[i];
              if ((*kinds)[i] == Kind::prime) {
                ledger_.accept_prime(*piece);
              } else if ((*kinds)[i] == Kind::power) {
                ledger_.untested().push(std::move(piece));
              } else if (settle(*piece)) {
                enqueue(std::move(piece));
              }
            }
          }};
}

Task Scheduler::walk() {
  const auto pieces = std::make_shared<Pieces>(queues_[rho_key].pop(walks * engine_.threads()));
  const auto divisors = std::make_shared<std::vector<Limb>>();
  return {[=, this] { *divisors = walk_slice(engine_, *pieces); },
          [=, this](double /*seconds*/) {
            for (std::size_t i = 0; i < pieces->size(); ++i) {
              if ((*divisors)[i] == 1) {
                queues_[rho_key].push(std::move((*pieces)[i]));
              } else {
                ledger_.split(*(*pieces)[i], std::array{to_integer((*divisors)[i])});
              }
            }
          }};
}

Task Scheduler::start_round(Key key, Pieces pieces) {
  const Level& level = levels_[key.second];
  const std::size_t batch = ecm::batch_size(engine_, key.first);
  const std::size_t curves = std::min(sizes_.full_round(key.first, level),
                                      (pieces.size() * quota(level) + batch - 1) / batch * batch);
  for (const auto& piece : pieces) ++piece->rounds;
  Round round(engine_, sizes_.plan(key.first, level), std::move(pieces), curves);
  return advance(running_.insert(running_.end(), {std::move(round), key.second}));
}

// With nothing waiting, more curves for the oldest piece that has some, and those like it.
std::optional<Task> Scheduler::help() {
  Pieces pieces;
  for (const Running& running : running_) {
    const auto entries = running.round.entries();
    const auto open =
        std::ranges::find_if(entries, [](const auto& each) { return !each.piece->closed; });
    if (open == entries.end() || (!pieces.empty() && pieces[0]->place <= open->piece->place))
      continue;
    pieces.clear();
    for (const Round::Entry& each : entries) {
      if (!each.piece->closed && each.piece->level == open->piece->level)
        pieces.push_back(each.piece);
    }
  }
  if (pieces.empty()) return std::nullopt;
  const Key key = key_of(*pieces[0]);
  return start_round(key, std::move(pieces));
}

Task Scheduler::advance(Place running) {
  running->busy = true;
  return {[=] { running->more = running->round.step(); },
          [=, this](double seconds) {
            running->busy = false;
            running->seconds += seconds;
            const double per_curve = seconds / static_cast<double>(running->round.curves());
            for (const Round::Entry& each : running->round.entries()) {
              if (each.piece->closed) continue;
              ledger_[each.piece->place].seconds += per_curve * static_cast<double>(each.curves);
            }
            describe(*running);
            if (!running->more || !wanted(*running)) end_round(running);
          }};
}

bool Scheduler::wanted(const Running& running) {
  return std::ranges::any_of(running.round.entries(), [&](const Round::Entry& each) {
    return !each.piece->closed && !out_of_time(*each.piece);
  });
}

void Scheduler::end_round(Place running) {
  const bool whole = running->round.progress() >= 1;
  for (const Round::Entry& each : running->round.entries()) {
    Piece& piece = *each.piece;
    --piece.rounds;
    if (piece.closed) continue;
    if (whole && piece.level == running->level) piece.curves += each.curves;
    if (!each.divisors.empty()) {
      ledger_.split(piece, each.divisors);
    } else if (settle(piece) && piece.rounds == 0) {
      enqueue(each.piece);
    }
  }
  running_.erase(running);
}

Scheduler::Key Scheduler::key_of(const Piece& piece) {
  if (bit_length(piece.value()) <= max_rho_bits) return rho_key;
  return {sizes_.of(piece.value()).bits, piece.level};
}

bool Scheduler::out_of_time(const Piece& piece) {
  return limit_ > 0 && ledger_[piece.place].seconds >= limit_;
}

// Gives a composite its level, or gives up on it. Rho is too quick to need a limit.
bool Scheduler::settle(Piece& piece) {
  if (bit_length(piece.value()) <= max_rho_bits) return true;
  if (out_of_time(piece) || !levels_.settle(piece)) ledger_.give_up(piece);
  return !piece.closed;
}

void Scheduler::enqueue(std::shared_ptr<Piece> piece) {
  Queue& queue = queues_[key_of(*piece)];
  queue.push(std::move(piece));
}

void Scheduler::describe(const Running& running) {
  const Round::Entry& entry = running.round.entries().front();
  const Piece& piece = *entry.piece;
  if (piece.closed || piece.place != ledger_.first_place() || piece.level != running.level) return;
  const Level& level = levels_[piece.level];
  const double in_round = running.round.progress() * static_cast<double>(entry.curves);
  const auto expected = static_cast<double>(level.curves);
  const double done = static_cast<double>(piece.curves) + in_round;
  double left = in_round > 0 ? (expected - done) * running.seconds / in_round : 0;
  if (limit_ > 0) left = std::min(left, limit_ - ledger_[piece.place].seconds);
  search_ = {piece.place,
             {piece.value().get_str().size(), level.digits, level.bounds.b1, done, expected,
              std::max(0.0, left)}};
}

std::optional<Factorizer::Search> Scheduler::search() const {
  if (!search_ || search_->first != ledger_.first_place()) return std::nullopt;
  return search_->second;
}

std::vector<Factorizer::Partial> Scheduler::snapshot() const {
  std::vector<Factorizer::Partial> all;
  for (const auto& each : ledger_.accounts()) all.push_back({each.known, {}, each.seconds});
  const auto note = [&](const Factorizer::Cofactor& cofactor, std::uint64_t place) {
    all[place - ledger_.first_place()].open.push_back(cofactor);
  };
  for (const auto& [place, piece] : ledger_.untested().entries()) note(*piece, place);
  for (const auto& [key, queue] : queues_) {
    for (const auto& [place, piece] : queue.entries()) note(*piece, place);
  }
  std::set<const Piece*> seen;
  for (const Running& running : running_) {
    for (const Round::Entry& each : running.round.entries()) {
      const Piece& piece = *each.piece;
      if (!piece.closed && seen.insert(&piece).second) note(piece, piece.place);
    }
  }
  return all;
}

}  // namespace modlane::factoring
