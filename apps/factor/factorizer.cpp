// Composites wait in a queue for each size and level, and each step serves one queue.
#include <algorithm>
#include <chrono>
#include <utility>

#include "apps/factor/ledger.hpp"
#include "apps/factor/rho.hpp"
#include "apps/factor/round.hpp"
#include "apps/factor/sizes.hpp"

namespace modlane {

using namespace factoring;

class Factorizer::State {
 public:
  State(Engine engine, Effort effort)
      : engine_(std::move(engine)), limit_(effort.seconds), levels_(effort.digits) {
    if (!(effort.seconds >= 0)) throw Error("a time limit cannot be negative");
    if (effort.digits > max_effort_digits) throw Error("the effort is at most 70 digits");
  }

  void step() {
    search.reset();
    if (round_) return run_curves();
    if (!ledger.untested().empty()) return test();
    std::erase_if(queues_, [](const auto& each) { return each.second.empty(); });
    if (queues_.empty()) return;
    const Key key = next_queue();
    if (key == rho_key) return walk();
    start_round(key);
    run_curves();
  }

  [[nodiscard]] std::vector<Partial> snapshot() const {
    std::vector<Partial> all;
    for (const auto& each : ledger.accounts()) all.push_back({each.known, {}, each.seconds});
    const auto note = [&](std::uint64_t place, const Cofactor& cofactor) {
      all[place - ledger.first_place()].open.push_back(cofactor);
    };
    for (const auto& [place, piece] : ledger.untested()) note(place, piece);
    for (const auto& [key, queue] : queues_) {
      for (const auto& [place, piece] : queue) note(place, piece);
    }
    if (round_) {
      for (const auto& entry : round_->entries()) note(entry.piece.key(), entry.piece.mapped());
    }
    return all;
  }

  Ledger ledger;
  std::optional<Search> search;

 private:
  using Clock = std::chrono::steady_clock;
  using Key = std::pair<std::size_t, unsigned>;  // The bits of a size class, and a level.
  static constexpr Key rho_key{0, 0};

  // For each thread and step: walks, and primality tests of 256 bits.
  static constexpr std::size_t walks = 2048;
  static constexpr double tests = 4096;

  /// A piece gets a sixteenth of a level's curves at once, so few are wasted after a find.
  static std::size_t quota(const Level& level) { return (level.curves + 15) / 16; }

  bool out_of_time(std::uint64_t place) { return limit_ > 0 && ledger[place].seconds >= limit_; }

  void enqueue(Queue::node_type node) {
    Piece& piece = node.mapped();
    Key key = rho_key;
    if (bit_length(piece.value()) > max_rho_bits) {
      if (out_of_time(node.key()) || !levels_.settle(piece)) return ledger.give_up(std::move(node));
      key = {sizes_.of(piece.value()).bits, piece.level};
    }
    queues_[key].insert(std::move(node));
  }

  void test() {
    std::size_t count = 0;
    double work = 0;
    for (const auto& [place, piece] : ledger.untested()) {
      const double width = static_cast<double>(bit_length(piece.value())) / 256;
      work += 1 + width * width * width;
      if (++count < sizes_.of(piece.value()).lanes * engine_.threads()) continue;
      if (work >= tests * engine_.threads()) break;
    }
    for (Queue::node_type& composite : ledger.test(engine_, count)) enqueue(std::move(composite));
  }

  /// The queue of the oldest piece, if that fills a round. If not, a lower level of the same size
  /// goes first, as its failures will come up and fill it.
  Key next_queue() {
    const auto oldest = std::ranges::min_element(
        queues_, {}, [](const auto& each) { return each.second.begin()->first; });
    if (oldest->first == rho_key) return rho_key;
    const std::size_t bits = oldest->first.first;
    const auto lowest = queues_.lower_bound({bits, 0});
    auto queue = oldest;
    for (; queue != lowest; --queue) {
      const Level& level = levels_[queue->first.second];
      if (queue->second.size() * quota(level) >= sizes_.full_round(bits, level)) break;
    }
    return queue->first;
  }

  void walk() {
    Queue& queue = queues_[rho_key];
    std::vector<Queue::node_type> pieces = take_oldest(queue, walks * engine_.threads());
    const std::vector<Limb> divisors = walk_slice(engine_, pieces);
    for (std::size_t i = pieces.size(); i-- > 0;) {
      if (divisors[i] == 1) {
        queue.insert(queue.begin(), std::move(pieces[i]));
      } else {
        ledger.split(std::move(pieces[i]), std::array{to_integer(divisors[i])});
      }
    }
  }

  void start_round(Key key) {
    const std::size_t bits = key.first;
    const Level& level = levels_[key.second];
    const std::size_t full = sizes_.full_round(bits, level);
    const std::size_t batch = ecm::batch_size(engine_, bits);
    const std::size_t each = quota(level);
    std::vector<Queue::node_type> pieces = take_oldest(queues_[key], (full + each - 1) / each);
    const std::size_t curves = std::min(full, (pieces.size() * each + batch - 1) / batch * batch);
    round_.emplace(engine_, sizes_.plan(bits, level), std::move(pieces), curves);
    round_seconds_ = 0;
  }

  void run_curves() {
    const Clock::time_point start = Clock::now();
    const bool more = round_->step();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    round_seconds_ += seconds;
    bool wanted = false;
    for (const Round::Entry& entry : round_->entries()) {
      ledger[entry.piece.key()].seconds +=
          seconds * static_cast<double>(entry.curves) / static_cast<double>(round_->curves());
      wanted = wanted || !out_of_time(entry.piece.key());
    }
    describe_search();
    if (more && wanted) return;

    for (Round::Entry& entry : round_->entries()) {
      Piece& piece = entry.piece.mapped();
      piece.sigma += entry.curves;
      piece.curves += more || round_->progress() < 1 ? 0 : entry.curves;
      if (entry.divisors.empty()) {
        enqueue(std::move(entry.piece));
      } else {
        ledger.split(std::move(entry.piece), entry.divisors);
      }
    }
    round_.reset();
  }

  void describe_search() {
    const Round::Entry& entry = round_->entries().front();
    const Piece& piece = entry.piece.mapped();
    const Level& level = levels_[piece.level];
    const double in_round = round_->progress() * static_cast<double>(entry.curves);
    const double done = static_cast<double>(piece.curves) + in_round;
    const auto expected = static_cast<double>(level.curves);
    const double left = in_round > 0 ? (expected - done) * round_seconds_ / in_round : 0;
    search = Search{piece.value().get_str().size(),
                    level.digits,
                    level.bounds.b1,
                    done,
                    expected,
                    std::max(0.0, left)};
    if (limit_ > 0) {
      search->seconds_left =
          std::clamp(limit_ - ledger[entry.piece.key()].seconds, 0.0, search->seconds_left);
    }
  }

  Engine engine_;
  double limit_;
  Levels levels_;
  Sizes sizes_{engine_};
  std::map<Key, Queue> queues_;
  std::optional<Round> round_;
  double round_seconds_ = 0;
};

Factorizer::Factorizer(const Engine& engine, Effort effort)
    : state_(std::make_unique<State>(engine, effort)) {}
Factorizer::Factorizer(Factorizer&& other) noexcept = default;
Factorizer& Factorizer::operator=(Factorizer&& other) noexcept = default;
Factorizer::~Factorizer() = default;

void Factorizer::add(Integer n) {
  Partial partial{{n}};
  if (n > 1) partial.open.push_back({{std::move(n)}});
  add(std::move(partial));
}

void Factorizer::add(Partial partial) { state_->ledger.add(std::move(partial)); }
std::size_t Factorizer::size() const { return state_->ledger.accounts().size(); }
void Factorizer::step() { state_->step(); }
std::optional<Factorization> Factorizer::take() { return state_->ledger.take(); }
const std::optional<Factorizer::Search>& Factorizer::search() const { return state_->search; }
std::vector<Factorizer::Partial> Factorizer::snapshot() const { return state_->snapshot(); }

const std::vector<Power>& Factorizer::primes_so_far() const {
  return state_->ledger.accounts().at(0).known.primes;
}

std::string_view why_not_factorable(const Integer& n) {
  if (n < 0) return "a negative number is not factored";
  return bit_length(n) > max_modulus_bits ? "too large: more than 8,192 bits" : "";
}

std::vector<Factorization> factor(const Engine& engine, std::span<const Integer> numbers,
                                  Effort effort) {
  Factorizer factorizer(engine, effort);
  for (const Integer& n : numbers) factorizer.add(n);
  std::vector<Factorization> results;
  results.reserve(numbers.size());
  while (results.size() < numbers.size()) {
    factorizer.step();
    while (auto result = factorizer.take()) results.push_back(std::move(*result));
  }
  return results;
}

Factorization factor(const Engine& engine, const Integer& n, Effort effort) {
  return std::move(factor(engine, std::span(&n, 1), effort).front());
}

}  // namespace modlane
