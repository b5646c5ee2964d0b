#include "ecm/reporter.hpp"

#include <algorithm>
#include <utility>

#include "ecm/save_line.hpp"
#include "interrupt.hpp"
#include "modlane/prime.hpp"

namespace modlane::cli {

void Reporter::begin_batch() {
  ecm::Curves curves;
  for (const Lane& lane : state_.lanes) {
    curves.n.push_back(lane.n);
    curves.sigma.push_back(lane.sigma);
  }
  const bool shown = settings_.verbosity != Verbosity::quiet || settings_.save;
  sigma_ = shown ? batcher_.known_sigmas(state_.family, curves) : std::move(curves.sigma);
  x_.clear();
}

bool Reporter::finished(const EcmJob& job) const {
  return job.settled || (job.curves_done != 0 && job.curves_done == settings_.curves.value_or(1));
}

bool Reporter::report(const SharedRun* run) {
  const bool ripe = run != nullptr && run->stage() != 1;
  if (ripe) gather(*run);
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
      lane.reported =
          lane.reported || report_curve(job, &lane - state_.lanes.data(), run->stage() == 3);
    }
    if (!finished(job)) break;
    for (Lane& lane : lanes) lane.reported = true;
    if (shown_) transcript_.close(job);
    state_.previous = std::move(job);
    state_.jobs.pop_front();
    opened_ = shown_ = false;
  }
  transcript_.flush();
  if (save_file_) save_file_->write(std::exchange(save_lines_, {}));
  return factored_;
}

void Reporter::open(EcmJob& job) {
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

void Reporter::gather(const SharedRun& run) {
  for (std::vector<Integer>& found : found_) found.assign(state_.lanes.size(), 1);
  for (const ecm::Find& find : run.finds()) found_.at(find.stage - 1)[find.curve] = find.factor;
  if (save_file_ && x_.empty()) x_ = run.residues();
}

// False if it is too early to tell. The curve ran on a multiple of what is left of the number.
bool Reporter::report_curve(EcmJob& job, std::size_t lane, bool batch_ended) {
  ecm::Find find{lane, 1, gcd(found_[0][lane], job.rest.value)};
  if (find.factor == 1) {
    if (!batch_ended) return false;
    find = {lane, 2, gcd(found_[1][lane], job.rest.value)};
  }
  Integer sigma = sigma_[lane];
  if (find.factor == job.rest.value && !settings_.named_curves() && !is_prime(find.factor)) {
    batcher_.back_up(state_, find, sigma);
    if (interrupted()) return false;
  }
  const Aim& aim = batcher_.aim(state_);
  transcript_.count_curve(job);
  transcript_.curve(aim, sigma);
  for (unsigned stage = 1; stage <= (aim.bounds.b2 > aim.bounds.b1 ? find.stage : 1); ++stage) {
    transcript_.step(stage, state_.seconds.at(stage - 1) / state_.lanes.size());
  }
  const unsigned status = find.factor == 1 ? 0 : record(job, find.stage, find.factor);
  if ((status & prime_cofactor) == 0) save(job, lane);
  return true;
}

unsigned Reporter::record(EcmJob& job, unsigned stage, const Integer& factor) {
  const unsigned status = transcript_.factor(job, stage, factor);
  state_.status = (state_.status & failed) | status;
  factored_ = true;
  return status;
}

void Reporter::save(const EcmJob& job, std::size_t lane) {
  const Integer& n = job.rest.value;
  if (!save_file_ || mpz_even_p(n.get_mpz_t()) != 0 || gcd(found_[0][lane], n) != 1) return;
  save_lines_ += save_line(state_.family, sigma_[lane], batcher_.aim(state_).bounds.b1, job.rest,
                           x_[lane] % n);
}

void Reporter::save_unreported(const SharedRun* run) {
  if (!save_file_) return;
  for (std::size_t i = 0; run != nullptr && run->stage() != 1 && i < state_.lanes.size(); ++i) {
    Lane& lane = state_.lanes[i];
    if (std::exchange(lane.reported, true)) continue;
    save(state_.jobs.at(lane.job - state_.jobs.front().id), i);
  }
  save_file_->write(std::exchange(save_lines_, {}));
}

void Reporter::break_off() {
  if (shown_) transcript_.close(state_.jobs.front());
  transcript_.note("");
}

void Reporter::sync() const {
  if (save_file_) save_file_->sync();
}

}  // namespace modlane::cli
