// The loop of `ecm`: fill a batch, step it, report it, and keep the checkpoint.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "checkpoint.hpp"
#include "ecm/reporter.hpp"
#include "interrupt.hpp"

namespace modlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return a.lexically_normal() == b.lexically_normal() || std::filesystem::equivalent(a, b, ignored);
}

class Search {
 public:
  Search(const EcmSettings& settings, Cluster& cluster)
      : settings_(settings),
        cluster_(cluster),
        engine_(cluster.own_share(settings.engine)),
        reader_(settings, engine_) {
    if (settings.checkpoint) checkpoint_.emplace(*settings.checkpoint, describe(settings));
    if (settings.save &&
        (same_file(*settings.save, settings.input == "-" ? "/dev/stdin" : settings.input) ||
         same_file(*settings.save, settings.checkpoint.value_or("")))) {
      throw Error("the save file cannot also be the input or the checkpoint");
    }
    const bool again = checkpoint_ && checkpoint_->found();
    if (again) restore(decode_ecm(*checkpoint_->found()));
    if (settings.save) reporter_.save_to(*settings.save, settings.append || again);
    if (checkpoint_ && !again) checkpoint_->save(saved());
    catch_interrupts();
  }

  unsigned run() {
    try {
      return search();
    } catch (const std::system_error&) {
      if (!checkpoint_) reporter_.save_unreported(batch());
      throw;
    }
  }

 private:
  unsigned search() {
    for (report(); !interrupted();) {
      if (run_) {
        step();
      } else if (!state_.jobs.empty()) {
        batcher_.fill(state_, reader_);
        start({});
      } else if (std::optional<EcmJob> job = reader_.next(true)) {
        state_.jobs.push_back(std::move(*job));
        report();
      } else if (!interrupted()) {
        reporter_.sync();
        if (checkpoint_) checkpoint_->remove();
        return state_.status;
      }
      if (checkpoint_ && checkpoint_->due()) keep();
    }
    stop();
  }

  [[nodiscard]] const SharedRun* batch() const { return run_ ? &*run_ : nullptr; }

  void start(const std::vector<Share>& saved) {
    const Clock::time_point before = Clock::now();
    reporter_.begin_batch();
    run_.emplace(batcher_, state_, saved, cluster_);
    state_.seconds[0] += seconds_since(before);
    share_ = run_->progress();
  }

  void step() {
    const unsigned stage = run_->stage();
    const Clock::time_point before = Clock::now();
    run_->step();
    const double seconds = seconds_since(before);
    state_.seconds.at(stage - 1) += seconds;
    busy_ += seconds;
    const double share = run_->progress();
    curves_run_ += (share - std::exchange(share_, share)) * state_.lanes.size();
    if (run_->stage() != stage) report();
    if (!state_.jobs.empty() && transcript_.status_due()) {
      transcript_.show_status(state_, reader_, batcher_.aim(state_), share_, busy_ / curves_run_);
    }
  }

  void report() {
    const bool factored = reporter_.report(batch());
    if (std::ranges::all_of(state_.lanes, &Lane::reported)) {
      state_.lanes.clear();
      run_.reset();
    }
    if (checkpoint_ && factored && !state_.jobs.empty() && state_.jobs.front().curves_done != 0) {
      keep();
    }
  }

  [[nodiscard]] std::string saved() const {
    return encode({reader_.count(), reader_.fingerprint(), state_,
                   run_ ? run_->snapshot() : std::vector<Share>()});
  }

  void keep() {
    reporter_.sync();
    const std::string warning = checkpoint_->try_save(saved());
    if (!warning.empty()) transcript_.note(warning);
  }

  void restore(SavedEcm from) {
    while (reader_.count() < from.jobs_read && reader_.next(true)) {
    }
    if (reader_.fingerprint() != from.fingerprint) {
      throw Error("the checkpoint " + checkpoint_->name() + " is of other input");
    }
    state_ = std::move(from.state);
    if (!state_.lanes.empty()) start(from.shares);
  }

  [[noreturn]] void stop() {
    if (checkpoint_) {
      reporter_.sync();
      checkpoint_->save(saved());
    } else {
      reporter_.save_unreported(batch());
    }
    reporter_.break_off();
    exit_interrupted();
  }

  const EcmSettings& settings_;
  Cluster& cluster_;
  Engine engine_;
  JobReader reader_;
  Batcher batcher_{settings_, engine_, 1 + cluster_.helpers()};
  Transcript transcript_{settings_, engine_};
  std::optional<Checkpoint> checkpoint_;

  EcmState state_;
  std::optional<SharedRun> run_;
  Reporter reporter_{settings_, state_, batcher_, transcript_};

  double share_ = 0;  // Of the run, that is done.
  double curves_run_ = 0;
  double busy_ = 0;
};

}  // namespace

unsigned run_ecm(const EcmSettings& settings) {
  Cluster cluster(describe(settings) + settings.checkpoint.value_or(""), settings.input);
  if (cluster.rank() == 0) return Search(settings, cluster).run();
  serve_ecm(settings, cluster);
  return 0;
}

}  // namespace modlane::cli
