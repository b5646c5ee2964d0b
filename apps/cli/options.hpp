// The command line: how a command describes its options, and how they are parsed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modlane/engine.hpp"
#include "modlane/support/settings.hpp"
#include "process.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace modlane::cli {

/// A command being described. It stands between the commands and CLI11, which is slow to compile.
/// What an option writes to must outlast the action, so commands keep it in a shared_ptr.
class Command {
 public:
  using Use = std::function<void(const std::string&)>;

  /// Parsing sets `action` to that of the command which the user named.
  Command(CLI::App& app, Action& action) : app_(&app), action_(&action) {}

  /// A subcommand. The footer ends its help, with an example.
  [[nodiscard]] Command add(const std::string& name, const std::string& summary,
                            const std::string& footer = {}) const;

  /// An option with one value, or without a dash a positional. Errors from `use` name it.
  Command& value(const std::string& names, const std::string& type, const std::string& help,
                 const Use& use);
  /// The same for a path or other text, kept in a std::string or a std::optional.
  template <class Text>
  Command& text(const std::string& names, const std::string& type, const std::string& help,
                Text& target) {
    return value(names, type, help, [&target](const std::string& given) { target = given; });
  }
  /// The same for a number from 1 to `most`.
  Command& count(const std::string& names, const std::string& help, unsigned most,
                 unsigned& target);
  Command& flag(const std::string& names, const std::string& help, bool& target);
  Command& flag(const std::string& names, const std::string& help,
                const std::function<void()>& use);
  /// Any number of positionals.
  Command& list(const std::string& name, const std::string& help, std::vector<std::string>& target);
  /// --backend and --threads.
  Command& engine(Options& options);
  /// -m alone, and -m with the options that choose how to compute modulo it.
  Command& modulus(std::optional<Modulus>& target);
  Command& method(std::optional<Modulus>& target, Options& options);
  /// One of the choices, by its name().
  template <class Choice>
  Command& choice(const std::string& flag, const std::vector<Choice>& choices, Choice& target) {
    std::vector<std::string_view> names;
    names.reserve(choices.size());
    for (const Choice each : choices) names.push_back(name(each));
    return one_of(flag, names, [choices, &target](std::size_t place) { target = choices[place]; });
  }
  /// Lets an option with a value come several times.
  Command& repeat(const std::string& option);
  Command& require(const std::string& option);
  Command& exclude(const std::string& option, const std::string& other);

  /// What the command does, unless one of its subcommands is named.
  void run(Action action);
  /// The same for a command that holds a key. No message repeats a surplus argument, as that may be
  /// a key that belongs in a file.
  void run_with_key(Action action);
  /// For a command with a syntax of its own, which gets its words as they are, --help included.
  void run_unparsed(const std::function<Exit(const std::vector<std::string>&)>& action);

 private:
  Command& one_of(const std::string& flag, const std::vector<std::string_view>& names,
                  const std::function<void(std::size_t)>& use);

  CLI::App* app_;
  Action* action_;
};

// Each adds its commands to the program.
void add_info_command(Command parent);
void add_arithmetic_commands(Command parent);
void add_primes_commands(Command parent);
void add_bench_command(Command parent);
void add_spu_command(Command parent);
void add_isprime_commands(Command parent);
void add_factor_command(Command parent);
void add_ecm_command(Command parent);
void add_dlog_command(Command parent);
void add_curve_commands(Command parent);
void add_ecies_commands(Command parent);
void add_serve_command(Command parent);

/// Takes the words after the program's name. Answers --help and --version itself, and throws for
/// bad usage.
Action parse_arguments(std::vector<std::string> words);

/// A number above 0 and up to `most`, such as 1.5 or 1e-6. `expected` says so in the user's terms.
double read_positive(std::string_view text, double most, std::string_view expected);

}  // namespace modlane::cli
