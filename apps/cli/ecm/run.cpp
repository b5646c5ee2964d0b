// Runs batches of curves, and reports them one by one, as if each had run alone after the last.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "checkpoint.hpp"
#include "ecm/save_line.hpp"
#include "ecm/shares.hpp"
#include "ecm/transcript.hpp"
#include "interrupt.hpp"
#include "modlane/prime.hpp"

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

// What a batch has come to, lane by lane.
struct Harvest {
  std::vector<Integer> sigma;  // As GMP-ECM knows the curve.
  std::vector<Integer> x;      // Only to be saved.
  std::array<std::vector<Integer>, 2> found;
};

class Search {
 public:
  Search(const EcmSettings& settings, Cluster& cluster)
      : settings_(settings),
        cluster_(cluster),
        engine_(cluster.own_share(settings.engine)),
        reader_(settings) {
    if (settings.checkpoint) checkpoint_.emplace(*settings.checkpoint, describe(settings));
    if (settings.save &&
        (same_file(*settings.save, settings.input == "-" ? "/dev/stdin" : settings.input) ||
         same_file(*settings.save, settings.checkpoint.value_or("")))) {
      throw Error("the save file cannot also be the input or the checkpoint");
    }
    const bool again = checkpoint_ && checkpoint_->found();
    if (again) restore(decode_ecm(*checkpoint_->found()));
    if (settings.save) save_file_.emplace(*settings.save, settings.append || again);
    if (checkpoint_ && !again) checkpoint_->save(saved());
    catch_interrupts();
  }

  unsigned run() {
    try {
      return search();
    } catch (const std::system_error&) {
      if (!checkpoint_) save_unreported();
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
        if (checkpoint_) checkpoint_->remove();
        return state_.status;
      }
      if (checkpoint_ && checkpoint_->due()) keep();
    }
    stop();
  }

  const Aim& aim() { return batcher_.aim(state_.family, state_.b1_done); }

  [[nodiscard]] bool finished(const EcmJob& job) const {
    return job.settled || (job.curves_done != 0 && job.curves_done == settings_.curves.value_or(1));
  }

  void start(const std::vector<Share>& saved) {
    const Clock::time_point before = Clock::now();
    const ecm::Curves curves = batcher_.curves(state_);
    const bool shown = settings_.verbosity != Verbosity::quiet || settings_.save;
    harvest_ = {shown ? batcher_.known_sigmas(state_.family, curves) : curves.sigma, {}, {}};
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
      transcript_.show_status(state_, reader_, aim(), share_, busy_ / curves_run_);
    }
  }

  // Writes all that is known and next in order. While stage 2 runs, that is the first job's
  // factors.
  void report() {
    const bool ripe = run_ && run_->stage() != 1;
    if (ripe) gather();
    factored_ = false;
    while (!state_.jobs.empty() && !interrupted()) {
      EcmJob& job = state_.jobs.front();
      open(job);
      while (!finished(job) && mpz_even_p(job.rest.value.get_mpz_t()) != 0) {
        transcript_.count_curve(job);
        record(job, 1, 2);
      }
      const auto lanes = std::ranges::equal_range(state_.lanes, job.id, {}, &Lane::job);
      for (Lane& lane : lanes) {
        if (!ripe || finished(job) || interrupted()) break;
        lane.reported = lane.reported || report_curve(job, &lane - state_.lanes.data());
      }
      if (!finished(job)) break;
      for (Lane& lane : lanes) lane.reported = true;
      if (shown_) transcript_.close(job);
      state_.previous = std::move(job);
      state_.jobs.pop_front();
      opened_ = shown_ = false;
    }
    if (std::ranges::all_of(state_.lanes, &Lane::reported)) {
      state_.lanes.clear();
      run_.reset();
    }
    transcript_.flush();
    if (save_file_) save_file_->write(std::exchange(save_lines_, {}));
    if (checkpoint_ && factored_ && !state_.jobs.empty() && state_.jobs.front().curves_done != 0)
      keep();
  }

  void open(EcmJob& job) {
    if (std::exchange(opened_, true)) return;
    if (!job.failure.empty()) {
      state_.status |= failed;
      return transcript_.fail(job);
    }
    EcmJob shown = job;
    // A save line for the number of the line before carries on with its cofactor.
    if (settings_.resume && job.curves_done == 0 && state_.previous.failure.empty() &&
        job.input.value == state_.previous.input.value) {
      shown.input = job.rest = state_.previous.rest;
      job.settled = state_.previous.settled;
      if (job.settled) return;
    }
    transcript_.open(shown, batcher_.aim(job.family, job.b1_done));
    shown_ = true;
  }

  void gather() {
    for (std::vector<Integer>& found : harvest_.found) found.assign(state_.lanes.size(), 1);
    for (const ecm::Find& find : run_->finds()) {
      harvest_.found.at(find.stage - 1)[find.curve] = find.factor;
    }
    if (save_file_ && harvest_.x.empty()) harvest_.x = run_->residues();
  }

  // False if it is too early to tell. The curve ran on a multiple of what is left of the number.
  bool report_curve(EcmJob& job, std::size_t lane) {
    ecm::Find find{lane, 1, gcd(harvest_.found[0][lane], job.rest.value)};
    if (find.factor == 1) {
      if (run_->stage() != 3) return false;
      find = {lane, 2, gcd(harvest_.found[1][lane], job.rest.value)};
    }
    Integer sigma = harvest_.sigma[lane];
    if (find.factor == job.rest.value && !settings_.named_curves() && !is_prime(find.factor)) {
      batcher_.back_up(state_, find, sigma);
      if (interrupted()) return false;
    }
    transcript_.count_curve(job);
    transcript_.curve(aim(), sigma);
    const ecm::Bounds bounds = aim().bounds;
    for (unsigned stage = 1; stage <= (bounds.b2 > bounds.b1 ? find.stage : 1); ++stage) {
      transcript_.step(stage, state_.seconds.at(stage - 1) / state_.lanes.size());
    }
    const unsigned status = find.factor == 1 ? 0 : record(job, find.stage, find.factor);
    if ((status & prime_cofactor) == 0) save(job, lane);
    return true;
  }

  unsigned record(EcmJob& job, unsigned stage, const Integer& factor) {
    const unsigned status = transcript_.factor(job, stage, factor);
    state_.status = (state_.status & failed) | status;
    factored_ = true;
    return status;
  }

  void save(const EcmJob& job, std::size_t lane) {
    const Integer& n = job.rest.value;
    if (!save_file_ || mpz_even_p(n.get_mpz_t()) != 0 || gcd(harvest_.found[0][lane], n) != 1)
      return;
    save_lines_ += save_line(state_.family, harvest_.sigma[lane], aim().bounds.b1, job.rest,
                             harvest_.x[lane] % n);
  }

  // For a run that ends early: the curves that have finished stage 1.
  void save_unreported() {
    if (!save_file_) return;
    for (std::size_t i = 0; run_ && run_->stage() != 1 && i < state_.lanes.size(); ++i) {
      Lane& lane = state_.lanes[i];
      if (std::exchange(lane.reported, true)) continue;
      save(state_.jobs.at(lane.job - state_.jobs.front().id), i);
    }
    save_file_->write(std::exchange(save_lines_, {}));
  }

  [[nodiscard]] std::string saved() const {
    return encode({reader_.count(), reader_.fingerprint(), state_,
                   run_ ? run_->snapshot() : std::vector<Share>()});
  }

  void keep() {
    if (save_file_) save_file_->sync();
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
      if (save_file_) save_file_->sync();
      checkpoint_->save(saved());
    } else {
      save_unreported();
    }
    if (shown_) transcript_.close(state_.jobs.front());
    transcript_.note("");
    exit_interrupted();
  }

  const EcmSettings& settings_;
  Cluster& cluster_;
  Engine engine_;
  JobReader reader_;
  Batcher batcher_{settings_, engine_, 1 + cluster_.helpers()};
  Transcript transcript_{settings_, engine_};
  std::optional<Checkpoint> checkpoint_;
  std::optional<SaveFile> save_file_;
  std::string save_lines_;

  EcmState state_;
  std::optional<SharedRun> run_;
  Harvest harvest_;
  bool opened_ = false;  // The first job has been looked at,
  bool shown_ = false;   // and its lines begun.
  bool factored_ = false;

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
