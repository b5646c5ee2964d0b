#include "ecm/transcript.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <system_error>
#include <utility>

#include "modlane/prime.hpp"
#include "output.hpp"

namespace modlane::cli {
namespace {

std::size_t digits(const Integer& n) { return n.get_str().size(); }

std::string range(std::uint64_t low, std::uint64_t high, bool both) {
  return both ? fmt::format("{}-{}", low, high) : std::to_string(high);
}

}  // namespace

Integer working_modulus(const EcmSettings& settings, const Engine& engine, const Integer& n) {
  return settings.base2 ? ecm::fastest_multiple(engine, n) : n;
}

Transcript::Transcript(const EcmSettings& settings, const Engine& engine)
    : settings_(settings), engine_(engine), shares_terminal_(::isatty(STDOUT_FILENO) != 0) {
  if (!quiet()) text_ = "GMP-ECM 7.0.5 interface of modlane " MODLANE_VERSION " [ECM]\n";
}

void Transcript::open(const EcmJob& job, const Aim& aim) {
  if (!quiet()) {
    if (settings_.resume) text_ += "Resuming ECM residue\n";
    text_ +=
        fmt::format("Input number is {} ({} digits)\n", job.input.text, digits(job.input.value));
    if (!job.settled && mpz_odd_p(job.rest.value.get_mpz_t()) != 0) explain(job, aim);
  }
  text_ += job.findings;
}

void Transcript::explain(const EcmJob& job, const Aim& aim) {
  const std::uint64_t curves = settings_.curves.value_or(1);
  if (!settings_.named_curves() && aim.bounds.b2 > aim.bounds.b1) {
    text_ += fmt::format("For {} digits, a curve counts as {:.2f} of GMP-ECM's with its default B2",
                         aim.digits, aim.gmp_ecm_curves);
    text_ += curves > 1 ? fmt::format(", and {} as {:.0f}\n", curves, curves * aim.gmp_ecm_curves)
                        : "\n";
  }
  if (settings_.verbosity != Verbosity::verbose) return;

  const Modulus modulus(working_modulus(settings_, engine_, job.rest.value));
  const Method method = engine_.method(modulus);
  if (modulus.value() != job.rest.value) {
    const bool plus = mpz_tstbit(modulus.value().get_mpz_t(), 1) == 0;
    text_ += fmt::format("Using special division for factor of 2^{}{}1\n",
                         modulus.bits() - (plus ? 1 : 0), plus ? '+' : '-');
  }
  text_ += fmt::format("Back end {}, reduction {}; {} curves fill the lanes\n", method.backend,
                       name(method.reduction), ecm::batch_size(engine_, modulus.bits()));
  std::vector<int> sizes;
  std::vector<std::string> counts;
  for (int size = 15; size <= 60; size += 5) {
    const double count = 1 / ecm::success_chance(aim.family, aim.bounds, size);
    sizes.push_back(size);
    counts.push_back(count < 100 || count >= 1e7 ? fmt::format("{:.3g}", count)
                                                 : fmt::format("{:.0f}", count));
  }
  text_ += fmt::format(
      "Expected number of curves to find a factor of n digits (assuming one exists):\n{}\n{}\n",
      fmt::join(sizes, "\t"), fmt::join(counts, "\t"));
}

void Transcript::fail(const EcmJob& job) {
  if (quiet()) text_ += fmt::format("error: {}\n", job.failure);
  note(fmt::format("modlane: line {}: {}\n", job.line, job.failure));
}

void Transcript::note(std::string_view lines) {
  flush();
  progress_.erase();
  write_err(lines);
}

void Transcript::close(const EcmJob& job) {
  if (quiet()) text_ += job.rest.text + "\n";
}

void Transcript::count_curve(EcmJob& job) {
  if (++job.curves_done == 1 || quiet()) return;
  const std::uint64_t curves = settings_.curves.value_or(1);
  text_ += curves == 0 ? fmt::format("Run {}:\n", job.curves_done)
                       : fmt::format("Run {} out of {}:\n", job.curves_done, curves);
}

void Transcript::curve(const Aim& aim, const Integer& sigma) {
  if (quiet()) return;
  if (settings_.timestamp) {
    text_ += fmt::format("[{:%a %b %e %T %Y}]\n", fmt::localtime(std::time(nullptr)));
  }
  const std::string label = aim.family == ecm::Family::coefficient
                                ? "A="
                                : fmt::format("sigma={}:", param_of(aim.family));
  text_ += fmt::format("Using B1={}, B2={}, polynomial x^1, {}{}\n",
                       range(aim.b1_done, aim.bounds.b1, aim.b1_done > 1),
                       range(aim.bounds.b2_min, aim.bounds.b2, aim.bounds.b2_min != 0), label,
                       sigma.get_str());
}

void Transcript::step(unsigned stage, double seconds) {
  if (!quiet()) text_ += fmt::format("Step {} took {:.0f}ms\n", stage, 1000 * seconds);
}

unsigned Transcript::factor(EcmJob& job, unsigned stage, const Integer& factor) {
  const std::string value = factor.get_str();
  std::string lines = fmt::format("********** Factor found in step {}: {}\n", stage, value);
  unsigned status = prime_cofactor;
  if (factor == job.rest.value) {
    lines = quiet() ? "" : lines + "Found input number N\n";
  } else {
    job.rest.divide(factor);
    const bool prime = is_prime(factor);
    const bool last = is_prime(job.rest.value);
    status = found_factor | (prime ? prime_factor : 0) | (last ? prime_cofactor : 0);
    lines += fmt::format("Found {} factor of {} digits: {}\n{} cofactor {} has {} digits\n",
                         prime ? "prime" : "composite", value.size(), value,
                         last ? "Prime" : "Composite", job.rest.text, digits(job.rest.value));
    if (quiet()) lines = value + " ";
  }
  job.settled = settings_.one || (status & prime_cofactor) != 0;
  job.findings += lines;
  text_ += lines;
  try {
    flush();
  } catch (const std::system_error&) {
    write_err(fmt::format("modlane: line {}: found {}\n", job.line, value));
    throw;
  }
  return status;
}

void Transcript::flush() {
  if (text_.empty()) return;
  progress_.erase();
  line_open_ = !text_.ends_with('\n');
  write_out(std::exchange(text_, {}));
}

void Transcript::show_status(const EcmState& state, const JobReader& reader, const Aim& aim,
                             double share, double seconds_per_curve) {
  const EcmJob& job = state.jobs.front();
  const std::uint64_t limit = settings_.curves.value_or(1);
  const double under_way = share * std::ranges::count(state.lanes, false, &Lane::reported);
  const double left =
      limit * (state.jobs.size() + reader.jobs_left()) - job.curves_done - under_way;
  const std::string which = reader.count() > 1 ? fmt::format("line {}: ", job.line) : "";
  const std::string of = limit > 1 ? fmt::format(" of {}", limit) : "";
  const std::string time =
      limit == 0 ? "" : fmt::format(", {} left", spell_duration(left * seconds_per_curve));
  progress_.show(fmt::format("{}{}{} curves, batch {:.0f}%, {:.0f} expected for {} digits{}", which,
                             job.curves_done, of, 100 * share, aim.expected, aim.digits, time));
}

}  // namespace modlane::cli
