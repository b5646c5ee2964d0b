// serve runs the service's library, reloads on SIGHUP, and drains on SIGINT or SIGTERM.
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>
#include <memory>

#include "io/output.hpp"
#include "keys.hpp"
#include "modlane/service.hpp"
#include "modlane/support/descriptor.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {

#if MODLANE_HAS_SERVICE
namespace {

struct ServeRequest {
  Options engine;
  ecies::KeyOptions keys;
  bool has_key_options = false;
  std::optional<std::string> config;
  /// These take the place of the config file's settings.
  std::vector<std::pair<const Setting<service::Settings>*, std::string>> overrides;
};

void log_line(std::string_view text) { write_err("modlane: " + printable(text, 1000) + "\n"); }

service::Config load_config(const ServeRequest& request) {
  if (request.config && request.has_key_options) {
    throw Error("with --config, keys and their options go in that file");
  }
  service::Config config =
      request.config ? service::read_config(*request.config) : service::Config();
  for (const ecies::KeySettings& file : request.keys.files()) config.keys.emplace("default", file);
  if (config.keys.empty()) throw Error("--format and --key, or --config, are required; see --help");
  for (const auto& [setting, text] : request.overrides) setting->set(config.settings, text);
  return config;
}

void raise_limit_on_open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

Descriptor catch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int each : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, each);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot catch signals"};
}

Exit run_serve(const ServeRequest& request) {
  raise_limit_on_open_files();
  service::Server server(load_config(request), request.engine, log_line);
  const Descriptor signals = catch_signals();
  log_line("listening on " + server.url());
  while (!server.drained()) {
    signalfd_siginfo caught{};
    if (!server.step(signals.get()) || ::read(signals.get(), &caught, sizeof caught) < 0) continue;
    if (caught.ssi_signo == SIGHUP) {
      server.reload([&] {
        if (request.config) service::require_regular_file(*request.config);
        return load_config(request);
      });
    } else {
      server.drain();
    }
  }
  log_line("stopped after accepting " + std::to_string(server.accepted()) + " requests");
  return Exit::done;
}

}  // namespace

void add_serve_command(Command parent) {
  Command command = parent.add(
      "serve", "Decrypt messages for HTTP clients",
      "POST /v1/keys/NAME/decrypt with a bearer token. GET /v1/keys lists the keys.\n"
      "The name of --key is 'default'. Repeat it for several keys, newest first.\n"
      "SIGHUP reloads the keys, tokens and certificate. SIGTERM finishes accepted requests.\n"
      "Example:\n  modlane serve --format hpke --key key.pem --token-file token --port 8427");
  const auto request = std::make_shared<ServeRequest>();
  add_key_options(command, [request](const auto& setting, const std::string& text) {
    request->keys.add(setting, text);
    request->has_key_options = true;
  });
  command.text("--config", "FILE", "Named keys and these options, as JSON", request->config);
  add_settings(command, service::service_settings(),
               [request](const auto& setting, const std::string& text) {
                 service::Settings trial;
                 setting.set(trial, text);
                 request->overrides.emplace_back(&setting, text);
               });
  command.engine(request->engine).run_with_key([request] { return run_serve(*request); });
}

#else

void add_serve_command(Command parent) {
  parent.add("serve", "Decrypt messages for HTTP clients (not in this build)")
      .run_unparsed([](const std::vector<std::string>& words) {
        constexpr const char* absent =
            "this build has no service; build it with -DMODLANE_BUILD_SERVICE=ON";
        if (words != std::vector<std::string>{"--help"}) throw Error(absent);
        write_out(std::string(absent) + "\n");
        return Exit::done;
      });
}

#endif

}  // namespace modlane::cli
