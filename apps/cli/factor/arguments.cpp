#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <memory>

#include "factor/requests.hpp"
#include "modlane/text.hpp"
#include "options.hpp"

namespace modlane::cli {
namespace {

unsigned read_digits(const std::string& text) {
  Integer digits;
  if (!read_integer(text, digits).empty() || digits < 1 || digits > max_effort_digits) {
    throw Error("expected a number of digits from 1 to " + std::to_string(max_effort_digits));
  }
  return digits.get_ui();
}

double read_seconds(const std::string& text) {
  double seconds = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || !std::isfinite(seconds) ||
      seconds <= 0) {
    throw Error("expected a number of seconds above 0");
  }
  return seconds;
}

void add_factor(CLI::App& parent, Action& action) {
  const auto request = std::make_shared<FactorRequest>();
  CLI::App& app = *parent.add_subcommand("factor", "Factor numbers into primes");
  app.add_option("N", request->numbers, "Numbers or expressions; standard input if there are none");
  add_value(app, "-i,--input", "FILE", "Read one number a line from this file",
            [=](const std::string& path) { request->file = path; });
  add_value(app, "--effort", "DIGITS", "Give up once factors of this length are unlikely to remain",
            [=](const std::string& text) { request->effort.digits = read_digits(text); });
  add_value(app, "--time-limit", "SECONDS", "Give up on a number after this much work on it",
            [=](const std::string& text) { request->effort.seconds = read_seconds(text); });
  add_value(app, "--checkpoint", "FILE", "Save the work here; the same command carries on from it",
            [=](const std::string& path) { request->checkpoint = path; });
  add_engine_options(app, request->engine);
  app.footer(
      "What is left after giving up is written as composite(C), and the exit status is 1.\n"
      "Example:\n  modlane factor 12 '2^67-1'    # 12: 2 2 3, and a line for the other");
  app.callback([request, &action] { action = [request] { return run_factor(*request); }; });
}

void add_isprime(CLI::App& parent, Action& action) {
  const auto request = std::make_shared<FactorRequest>();
  CLI::App& app = *parent.add_subcommand("isprime", "Test numbers with Baillie-PSW");
  add_value(app, "FILE", "PATH", "One number a line; standard input if absent or -",
            [=](const std::string& path) { request->file = path; });
  add_engine_options(app, request->engine);
  app.footer("Example:\n  echo '2^127-1' | modlane isprime    # prime");
  app.callback([request, &action] { action = [request] { return run_isprime(*request); }; });
}

}  // namespace

void add_factor_commands(CLI::App& parent, Action& action) {
  add_isprime(parent, action);
  add_factor(parent, action);
}

}  // namespace modlane::cli
