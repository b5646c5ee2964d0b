#include "options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cctype>
#include <charconv>
#include <sstream>

#include "io/output.hpp"
#include "modlane/key_memory.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {

namespace {

void refuse_surplus(const CLI::App& app) {
  if (app.remaining_size() == 0) return;
  for (const std::string& word : app.remaining()) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.starts_with('-') && !flag.ends_with('-') && flag.size() < 16) {
      throw Error("there is no option " + printable(flag) + "; see --help");
    }
  }
  throw Error("too many arguments: keys and items are read from files; see --help");
}

/// Finds eval's formula if it starts with a minus sign, which would pass for an option.
std::string* dashed_formula(std::vector<std::string>& words, const CLI::App& eval) {
  if (words.empty() || words.front() != eval.get_name()) return nullptr;
  for (std::size_t i = 1; i < words.size() && words[i].starts_with('-') && words[i] != "--"; ++i) {
    const std::string& word = words[i];
    if (const CLI::Option* option = eval.get_option_no_throw(word)) {
      i += option->get_items_expected_min();
      continue;
    }
    const auto is = [&](int (*kind)(int), std::size_t at) {
      return at < word.size() && kind(static_cast<unsigned char>(word[at])) != 0;
    };
    const bool attached_modulus = word.starts_with("-m") && is(::isalnum, 2);
    const bool long_option = word.starts_with("--") && is(::isalpha, 2) && is(::isalpha, 3);
    if (!attached_modulus && !long_option) return &words[i];
  }
  return nullptr;
}

}  // namespace

Command Command::add(const std::string& name, const std::string& summary,
                     const std::string& footer) const {
  CLI::App& app = *app_->add_subcommand(name, summary);
  app.footer(footer);
  if (app_->get_parent() != nullptr) app_->require_subcommand(0, 1);
  return {app, *action_};
}

Command& Command::value(const std::string& names, const std::string& type, const std::string& help,
                        const Use& use) {
  const auto callback = [flag = names.substr(0, names.find(',')), use](const CLI::results_t& text) {
    try {
      for (const std::string& each : text) use(each);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", flag, error.what()));
    }
    return true;
  };
  app_->add_option(names, CLI::callback_t(callback), help)->type_name(type);
  return *this;
}

Command& Command::count(const std::string& names, const std::string& help, unsigned most,
                        unsigned& target) {
  return value(names, "N", help,
               [most, &target](const std::string& text) { target = read_count(text, 1, most); });
}

Command& Command::flag(const std::string& names, const std::string& help, bool& target) {
  app_->add_flag(names, target, help);
  return *this;
}

Command& Command::flag(const std::string& names, const std::string& help,
                       const std::function<void()>& use) {
  app_->add_flag_callback(names, use, help);
  return *this;
}

Command& Command::list(const std::string& name, const std::string& help,
                       std::vector<std::string>& target) {
  app_->add_option(name, target, help);
  return *this;
}

Command& Command::engine(Options& options) {
  value("--backend", "NAME", "auto, cpu, or one that 'modlane info' lists",
        [&](const std::string& text) { options.backend = printable(text); });
  return count("--threads", "At most this many (default: every core, within the CPU quota)",
               max_threads, options.threads);
}

Command& Command::modulus(std::optional<Modulus>& target) {
  return value("-m,--modulus", "M", "A number, an expression such as 2^255-19, or a name: p256",
               [&](const std::string& text) { target.emplace(text); });
}

Command& Command::method(std::optional<Modulus>& target, Options& options) {
  modulus(target);
  choice<Reduction>("--reduction", {all_reductions.begin(), all_reductions.end()},
                    options.reduction);
  choice("--multiplier", {Multiplier::automatic, Multiplier::schoolbook, Multiplier::karatsuba},
         options.multiplier);
  return flag("--complete", "Reduce every step's result to below m, to measure what that costs",
              options.complete_reduction);
}

Command& Command::one_of(const std::string& flag, const std::vector<std::string_view>& names,
                         const std::function<void(std::size_t)>& use) {
  return value(flag, "NAME", fmt::format("One of {}", fmt::join(names, ", ")),
               [=](const std::string& text) { use(read_choice(text, names)); });
}

Command& Command::repeat(const std::string& option) {
  app_->get_option(option)->take_all();
  return *this;
}

Command& Command::require(const std::string& option) {
  app_->get_option(option)->required();
  return *this;
}

Command& Command::exclude(const std::string& option, const std::string& other) {
  app_->get_option(option)->excludes(other);
  return *this;
}

void Command::run(Action action) {
  app_->callback([app = app_, chosen = action_, action = std::move(action)] {
    if (app->get_subcommands().empty()) *chosen = action;
  });
}

void Command::run_with_key(Action action) {
  app_->allow_extras();
  app_->callback([app = app_, chosen = action_, action = std::move(action)] {
    forbid_core_files();
    refuse_surplus(*app);
    *chosen = action;
  });
}

void Command::run_unparsed(const std::function<Exit(const std::vector<std::string>&)>& action) {
  app_->set_help_flag();
  app_->prefix_command();
  app_->callback([app = app_, chosen = action_, action] {
    *chosen = [action, words = app->remaining()] { return action(words); };
  });
}

Action parse_arguments(std::vector<std::string> words) {
  Action action;
  CLI::App app("The same modular arithmetic on many operands at once.", "modlane");
  app.set_version_flag("--version", "modlane " MODLANE_VERSION);
  app.require_subcommand(1);
  const Command program(app, action);
  add_info_command(program);
  add_arithmetic_commands(program);
  add_primes_commands(program);
  add_bench_command(program);
  add_spu_command(program);
  add_isprime_commands(program);
  add_factor_command(program);
  add_ecm_command(program);
  add_dlog_command(program);
  add_curve_commands(program);
  add_ecies_commands(program);
  add_serve_command(program);
  app.footer(
      "Each command has --help, with an example.\n"
      "Exit status: 0 all done, 1 some items failed, 2 bad usage or a failed read or write.");

  if (!words.empty() && !words.front().starts_with('-') &&
      app.get_subcommands([&](CLI::App* each) { return each->check_name(words[0]); }).empty()) {
    throw Error(fmt::format("unknown command '{}'; see modlane --help", printable(words.front())));
  }
  // A space keeps it from the parser of options, and eval takes that off again.
  if (std::string* dashed = dashed_formula(words, *app.get_subcommand("eval"))) {
    dashed->insert(0, " ");
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& answer) {
    std::ostringstream text;
    app.exit(answer, text);
    write_out(text.str());
    return [] { return Exit::done; };
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", printable(error.what(), 120)));
  }
  return action;
}

double read_positive(std::string_view text, double most, std::string_view expected) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const bool whole = std::from_chars(text.data(), text.data() + text.size(), value).ptr == end;
  if (whole && value > 0 && value <= most) return value;
  throw Error(fmt::format("expected {}", expected));
}

}  // namespace modlane::cli
