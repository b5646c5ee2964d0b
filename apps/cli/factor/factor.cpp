// The loop of `factor`: top up the window, take a step, write what is finished.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "factor/listing.hpp"
#include "factor/requests.hpp"
#include "interrupt.hpp"
#include "modlane/prime.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "reach.hpp"

namespace modlane::cli {
namespace {

using namespace std::chrono_literals;
using Clock = Progress::Clock;

/// Of Listing::weight, for each of up to 16 threads: about 10,000 numbers of 128 bits.
constexpr std::size_t window_per_thread = 65536;
constexpr BlockLimits block_limits{256, max_line_bytes};

class Command {
 public:
  Command(const FactorRequest& request, const Engine& engine)
      : engine_(engine),
        place_(request.numbers.empty() ? "line" : "argument"),
        window_(window_per_thread * std::min(engine.threads(), 16U)),
        factorizer_(engine, request.effort),
        journal_(request.checkpoint
                     ? std::make_optional<Journal>(*request.checkpoint, request.effort)
                     : std::nullopt),
        listing_(factorizer_, journal_ ? &*journal_ : nullptr) {
    if (request.numbers.empty()) reader_.emplace(request.file.value_or("-"));
    for (std::size_t i = 0; i < request.numbers.size(); ++i)
      add_argument(request.numbers[i], i + 1);
  }

  Exit run() {
    catch_interrupts();
    while (!ended() || !listing_.empty() || replaying()) {
      if (interrupted()) stop();
      if (ended() && replaying()) journal_->refuse_input();
      read();
      const Clock::time_point start = Clock::now();
      if (!replaying()) factorizer_.step();
      const std::size_t written = write();
      if (journal_ && journal_->due()) note(journal_->try_save(factorizer_));
      report(written, Clock::now() - start);
    }
    if (journal_) journal_->remove();
    return exit_;
  }

 private:
  [[nodiscard]] bool ended() const { return !reader_ || reader_->ended(); }
  [[nodiscard]] bool replaying() const { return journal_ && journal_->replaying(); }

  void add(const Integer& n, Listing::Origin origin) {
    std::string cause = why_too_long(engine_, n);
    if (!cause.empty()) return listing_.add_failure(std::move(cause), origin);
    listing_.add(n, origin);
  }

  void add_argument(const std::string& text, std::size_t place) {
    Integer n;
    try {
      n = parse_expression(text);
    } catch (const Error& error) {
      return listing_.add_failure(error.what(), {place, {}});
    }
    add(n, {place, {}});
  }

  /// Waits for input only if there is nothing else to do. Reads half a window or more at a time, so
  /// that new numbers come in batches.
  void read() {
    if (!replaying() && listing_.weight() > window_ / 2) return;
    while (!ended() && !interrupted() &&
           (listing_.empty() || replaying() ? reader_->read(block_limits, block_)
                                            : reader_->read_ready(block_limits, block_))) {
      table_.load(block_);
      const std::span<const Integer> numbers = table_.columns().front();
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        const Listing::Origin origin{block_.lines[i].number, block_.share_done};
        if (table_.failures()[i].empty()) {
          add(numbers[i], origin);
        } else {
          listing_.add_failure(table_.failures()[i], origin);
        }
      }
      if (!block_.full || listing_.weight() >= window_) return;
    }
  }

  std::size_t write() {
    printer_.clear();
    const std::size_t count = listing_.drain(printer_);
    if (count == 0) return 0;
    front_work_ = {};
    primes_noted_ = 0;
    if (printer_.any_failed()) exit_ = Exit::items_failed;
    if (printer_.any_failed() || results_on_terminal_) progress_.erase();
    try {
      printer_.write();
    } catch (const std::exception&) {
      if (journal_) note(journal_->try_save(factorizer_));
      throw;
    }
    return count;
  }

  void report(std::size_t written, Clock::duration work) {
    if (listing_.empty()) return;
    if (written == 0) front_work_ += work;
    if (front_work_ >= 1s && factorizer_.size() != 0) {
      note_primes(max_trial_bound);
      if (const auto search = factorizer_.search(); search && progress_.due()) show(*search);
    }
    progress_.add(written, work, listing_.front().share_done);
  }

  void show(const Factorizer::Search& search) {
    progress_.show(fmt::format("C{}, {}-digit factors: {:.0f} of {:.0f} curves at B1={}, {} left",
                               search.composite_digits, search.factor_digits, search.curves,
                               search.expected_curves, search.b1,
                               spell_duration(search.seconds_left)));
  }

  /// A line must wait for its last factor, so those of a slow number go to standard error
  /// meanwhile.
  void note_primes(std::uint32_t above) {
    const std::span<const Power> fresh =
        std::span(factorizer_.primes_so_far()).subspan(primes_noted_);
    if (std::ranges::none_of(fresh, [&](const Power& each) { return each.base > above; })) return;
    note(fmt::format("modlane: {} {}: found{}\n", place_, listing_.front().line,
                     spell_primes(fresh)));
    primes_noted_ += fresh.size();
  }

  void note(const std::string& line) {
    if (line.empty()) return;
    progress_.erase();
    write_err(line);
  }

  [[noreturn]] void stop() {
    write();
    if (factorizer_.size() != 0) note_primes(0);
    progress_.erase();
    if (journal_) {
      journal_->save(factorizer_);
      note(fmt::format("modlane: saved in {}; the same command carries on\n", journal_->name()));
    }
    exit_interrupted();
  }

  Engine engine_;
  const char* place_;
  std::size_t window_;
  Factorizer factorizer_;
  std::optional<Journal> journal_;
  Listing listing_;

  std::optional<LineReader> reader_;
  Block block_;
  Table table_ = number_table();
  Printer printer_{place_};
  Progress progress_;
  bool results_on_terminal_ = ::isatty(STDOUT_FILENO) != 0;
  Clock::duration front_work_{};  // Since the oldest item became that.
  std::size_t primes_noted_ = 0;  // Of that item.
  Exit exit_ = Exit::done;
};

}  // namespace

Exit run_factor(const FactorRequest& request) {
  if (request.file && !request.numbers.empty()) throw Error("give numbers or --input, not both");
  return Command(request, Engine(request.engine)).run();
}

}  // namespace modlane::cli
