#include <CLI/CLI.hpp>
#include <memory>

#include "dlog/requests.hpp"
#include "option_values.hpp"
#include "options.hpp"

namespace modlane::cli {
namespace {

void add_merge(CLI::App& dlog, Action& action) {
  const auto out = std::make_shared<std::string>();
  const auto files = std::make_shared<std::vector<std::string>>();
  CLI::App& app = *dlog.add_subcommand("merge", "Join checkpoints of one instance");
  app.add_option("FILE", *files, "Checkpoints, which are only read")->required();
  app.add_option("-o,--out", *out, "A new checkpoint, or one to add to")->required();
  app.footer(
      "Example:\n  modlane dlog merge -o all.points home.points lab.points\n"
      "  modlane dlog --checkpoint all.points instance.json");
  app.callback([=, &action] { action = [=] { return run_merge(*out, *files); }; });
}

}  // namespace

void add_dlog_command(CLI::App& parent, Action& action) {
  const auto request = std::make_shared<DlogRequest>();
  CLI::App& app = *parent.add_subcommand("dlog", "Find discrete logarithms on elliptic curves");
  add_value(app, "FILE", "PATH", "One JSON object or an array; standard input if absent or -",
            [=](const std::string& path) { request->file = path; });
  add_value(app, "--checkpoint", "FILE",
            "Keep the points here; the same input carries on from them",
            [=](const std::string& path) { request->checkpoint = path; });
  add_count(app, "--memory", "MiB for distinguished points (default 1024)", 1U << 30,
            request->mebibytes);
  add_value(
      app, "--miss-chance", "X", "Give an interval up at this chance of a miss (default 1e-9)",
      [=](const std::string& text) {
        request->miss_chance = read_positive(text, 1, "a number between 0 and 1, such as 1e-6");
      });
  app.add_flag("--hex", request->hex, "Write 0x... in place of decimal");
  app.add_flag("-v,--verbose", request->verbose,
               "Write each one's steps and time to standard error");
  add_engine_options(app, request->engine);
  add_merge(app, action);
  app.require_subcommand(0, 1);
  app.footer(
      "Writes the least k >= 0 with k P = Q on y^2 = x^3 + a x + b modulo p, or 'none'. An "
      "instance\n"
      "has p, a, b, n (a multiple of P's order), P and Q, or else curve and Q. It may have an\n"
      "interval, [low, high]. Under mpirun, the ranks work together.\n"
      "Example:\n"
      R"(  echo '{"p": 1000003, "a": 2, "b": 3, "n": 999708, "P": [17175, 289954],)"
      "\n"
      R"(         "Q": [372583, 960270]}' | modlane dlog    # 54321)");
  app.callback([request, &app, &action] {
    if (app.get_subcommands().empty()) action = [request] { return run_dlog(*request); };
  });
}

}  // namespace modlane::cli
