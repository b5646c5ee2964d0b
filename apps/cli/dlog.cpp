// `modlane dlog` and `modlane dlog merge`.
#include <fmt/format.h>

#include <cmath>

#include "interrupt.hpp"
#include "io/lines.hpp"
#include "io/output.hpp"
#include "io/printer.hpp"
#include "io/progress.hpp"
#include "modlane/dlog_files.hpp"
#include "modlane/files.hpp"
#include "modlane/interrupt.hpp"
#include "options.hpp"

namespace modlane::cli {
namespace {

constexpr std::size_t max_input_bytes = std::size_t{64} << 20;

struct DlogRequest {
  Options engine;
  std::string file = "-";
  std::optional<std::string> checkpoint;
  unsigned mebibytes = 0;  // For the default.
  double miss_chance = dlog::Settings().miss_chance;
  bool hex = false;
  bool verbose = false;
};

std::string read_whole_input(const std::string& path) {
  LineReader reader(path, max_input_bytes);
  std::string text;
  for (Block block; reader.read({4096, max_line_bytes}, block);) {
    for (const Line& line : block.lines) {
      text.append(text.empty() && line.number == 1 ? "" : "\n").append(block[line]);
      if (line.too_long || text.size() > max_input_bytes) {
        throw Error("the input is longer than 64 MiB");
      }
    }
  }
  if (text.find_first_not_of(" \t\n") == std::string::npos) throw Error("the input is empty");
  return text;
}

// Neighbours that differ only in their targets become one item, and so share their work.
void read_joined(const std::string& text, const std::function<void(const dlog::Item&)>& use) {
  std::optional<dlog::Item> held;
  dlog::read_instances(text, [&](const dlog::Item& item) {
    if (held && item.instance && item.instance == held->instance &&
        held->targets.size() < dlog::max_targets) {
      held->targets.insert(held->targets.end(), item.targets.begin(), item.targets.end());
      return;
    }
    if (held) use(*held);
    held = item;
  });
  if (held) use(*held);
}

// Solves the instances of the input in turn, and prints a line for each target.
class DlogRun {
 public:
  DlogRun(const DlogRequest& request, Cluster& cluster)
      : request_(request),
        engine_(cluster.own_share(request.engine)),
        settings_{
            .miss_chance = request.miss_chance, .team = &cluster, .interrupted = interrupted} {
    if (request.mebibytes != 0) settings_.memory = std::size_t{request.mebibytes} << 20;
  }

  Exit run() {
    const std::string text = read_whole_input(request_.file);
    if (request_.checkpoint) open_checkpoint(text);
    catch_interrupts();
    try {
      const Interrupter between_searches([] {
        if (interrupted()) throw Interrupted();
      });
      read_joined(text, [&](const dlog::Item& item) { solve(item); });
    } catch (const Interrupted&) {
      if (points_) points_->flush();
      stop("while reading the targets");
    }
    if (points_ && exit_ == Exit::done) points_->drop_unused();
    if (points_) points_->flush();
    return exit_;
  }

 private:
  struct Interrupted : std::exception {};

  void open_checkpoint(const std::string& text) {
    std::string job;
    read_joined(text, [&](const dlog::Item& item) {
      if (item.instance) job += dlog::describe(*item.instance, item.targets);
    });
    if (job.empty()) return;
    settings_.journal = &points_.emplace(*request_.checkpoint, job,
                                         [this](const std::string& line) { warn(line); });
  }

  void solve(const dlog::Item& item) {
    const Clock::time_point start = Clock::now();
    const std::size_t first = printed_;
    std::optional<dlog::Solver> solver;
    try {
      if (!item.instance) throw Error(item.failure);
      solver.emplace(engine_, *item.instance, item.targets, settings_);
    } catch (const Error& error) {
      for (std::size_t i = 0; i < std::max<std::size_t>(item.targets.size(), 1); ++i)
        fail(error.what());
      return;
    }
    const auto print_finished = [&] {
      while (printed_ - first < item.targets.size() && solver->finished(printed_ - first)) {
        print(*solver, printed_ - first);
      }
    };
    const auto show = [&](const std::string& line) {
      print_finished();
      if (progress_.due()) progress_.show(line);
    };
    const Interrupter none([] {});  // The solver stops by itself.
    const bool done = solver->run({show, [&](const std::string& text) { say(text); }});
    // The points are flushed first, as the output may block or fail.
    const bool saved = !done && points_ && points_->flush();
    print_finished();
    if (!done) stop(work_and_fate(solver->progress(), saved));
    if (!request_.verbose) return;
    const dlog::Progress end = solver->progress();
    const std::chrono::duration<double> time = Clock::now() - start;
    const std::string items = end.targets == 1 ? fmt::format("item {}", printed_)
                                               : fmt::format("items {} to {}", first + 1, printed_);
    write_err(fmt::format("modlane: {}: {} steps of walks, where {:.3g} were expected; {:.3f} s\n",
                          items, end.steps, end.expected_steps, time.count()));
  }

  void print(const dlog::Solver& solver, std::size_t target) {
    dlog::Answer answer;
    try {
      answer = solver.answer(target);
    } catch (const Error& error) {
      return fail(error.what());
    }
    progress_.erase();
    write_out(answer.k ? spell_number(*answer.k, request_.hex) + "\n" : "none\n");
    if (answer.miss_chance != 0) {
      say(fmt::format("not found in the interval; the chance of a miss is about {:.1g}",
                      answer.miss_chance));
    }
    ++printed_;
  }

  [[nodiscard]] std::string work_and_fate(const dlog::Progress& now, bool saved) const {
    std::string fate = "without --checkpoint, that work is lost";
    if (points_) {
      const std::string name = in_quotes(*request_.checkpoint);
      fate = saved ? fmt::format("the walks and {} distinguished points are saved in {}",
                                 now.points, name)
                   : "the last work could not be saved in " + name;
    }
    return fmt::format("{}; {}", dlog::work_done(now), fate);
  }

  [[noreturn]] void stop(const std::string& when) {
    say("interrupted " + when);
    write_out("unfinished\n");
    exit_interrupted();
  }

  void fail(const std::string& cause) {
    progress_.erase();
    write_out(fmt::format("error: {}\n", cause));
    say(cause);
    ++printed_;
    exit_ = Exit::items_failed;
  }

  // It speaks of the first target that has no line yet.
  void say(const std::string& text) { warn(fmt::format("item {}: {}", printed_ + 1, text)); }

  void warn(const std::string& text) {
    progress_.erase();
    write_err(fmt::format("modlane: {}\n", text));
  }

  const DlogRequest& request_;
  Engine engine_;
  dlog::Settings settings_;
  std::optional<dlog::PointFile> points_;
  Progress progress_;
  std::size_t printed_ = 0;
  Exit exit_ = Exit::done;
};

Exit run_dlog(const DlogRequest& request) {
  Cluster cluster("dlog " + request.checkpoint.value_or(""), request.file);
  if (cluster.rank() == 0) return DlogRun(request, cluster).run();
  // The leader needs this rank's last points, and the launcher then ends the rest.
  catch_interrupts();
  dlog::help(cluster, request.engine, interrupted);
  return Exit::done;
}

void add_merge(Command parent) {
  const auto out = std::make_shared<std::string>();
  const auto files = std::make_shared<std::vector<std::string>>();
  parent
      .add("merge", "Join checkpoints of one instance",
           "Example:\n  modlane dlog merge -o all.points home.points lab.points\n"
           "  modlane dlog --checkpoint all.points instance.json")
      .list("FILE", "Checkpoints, which are only read", *files)
      .text("-o,--out", "TEXT", "A new checkpoint, or one to add to", *out)
      .require("FILE")
      .require("--out")
      .run([=] {
        const auto warn = [](const std::string& text) { write_err("modlane: " + text + "\n"); };
        dlog::merge_point_files(*out, *files, warn);
        return Exit::done;
      });
}

}  // namespace

void add_dlog_command(Command parent) {
  const auto request = std::make_shared<DlogRequest>();
  Command command = parent.add(
      "dlog", "Find discrete logarithms on elliptic curves and modulo a prime",
      "Writes the least k >= 0 with k P = Q, or with g^k = h, or 'none'. An instance is JSON:\n"
      "  p, a, b, P, Q    on y^2 = x^3 + a x + b modulo p\n"
      "  p, A, B, P, Q    on B y^2 = x^3 + A x^2 + x\n"
      "  p, a, d, P, Q    on a x^2 + y^2 = 1 + d x^2 y^2\n"
      "  curve, Q         on a named curve, x25519 and ed25519 too\n"
      "  p, g, h          modulo p\n"
      "It may have n (a multiple of the base's order), an interval [low, high], and a list of\n"
      "targets in place of Q or h. Under mpirun, the ranks work together.\n"
      "Example:\n"
      R"(  echo '{"p": 1000003, "g": 2, "h": 1024}' | modlane dlog    # 10)");
  command
      .text("FILE", "PATH", "JSON, JSON Lines or Kangaroo's file; standard input if absent or -",
            request->file)
      .text("--checkpoint", "FILE", "Keep the work here; the same input carries on from it",
            request->checkpoint)
      .count("--memory", "MiB for points and tables (default 1024; more with a GPU)", 1U << 30,
             request->mebibytes)
      .value("--miss-chance", "X", "Give an interval up at this chance of a miss (default 1e-9)",
             [=](const std::string& text) {
               request->miss_chance = read_positive(text, std::nextafter(1.0, 0.0),
                                                    "a number between 0 and 1, such as 1e-6");
             })
      .flag("--hex", "Write 0x... in place of decimal", request->hex)
      .flag("-v,--verbose", "Write each instance's steps and time to standard error",
            request->verbose)
      .engine(request->engine)
      .run([=] { return run_dlog(*request); });
  add_merge(command);
}

}  // namespace modlane::cli
