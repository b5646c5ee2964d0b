// The server's life: it reads its keys, listens, runs libmicrohttpd's loop, reloads and drains.
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "apps/service/handler.hpp"
#include "modlane/files.hpp"
#include "modlane/service.hpp"
#include "modlane/text.hpp"

namespace modlane::service {
namespace {

/// Headers have to fit, and a body comes in chunks of half of it.
constexpr std::size_t connection_bytes = std::size_t{64} << 10;
constexpr unsigned longest_poll_ms = 100;

bool is_loopback(const sockaddr& address) {
  if (address.sa_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> 24 == 127;
}

int socket_of(MHD_Connection* connection) {
  return microhttpd()
      .get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
      ->connect_fd;
}

MHD_Result on_request(void* handler, MHD_Connection* connection, const char* path,
                      const char* method, const char* /*version*/, const char* chunk,
                      std::size_t* size, void** state) try {
  if (*state == nullptr) {
    auto* const exchange = new Exchange();
    exchange->connection = connection;
    exchange->socket = socket_of(connection);
    *state = exchange;
  }
  return static_cast<RequestHandler*>(handler)->handle(*static_cast<Exchange*>(*state), method,
                                                       path, {chunk, std::exchange(*size, 0)});
} catch (const std::exception&) {
  return MHD_NO;
}

void on_completion(void* handler, MHD_Connection* /*connection*/, void** state,
                   MHD_RequestTerminationCode /*why*/) {
  const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(std::exchange(*state, nullptr)));
  if (exchange) static_cast<RequestHandler*>(handler)->complete(*exchange);
}

void on_connection(void* handler, MHD_Connection* connection, void** /*state*/,
                   MHD_ConnectionNotificationCode what) {
  RequestHandler& own = *static_cast<RequestHandler*>(handler);
  const int socket = socket_of(connection);
  if (what != MHD_CONNECTION_NOTIFY_STARTED) return own.connections.closed(socket);
  own.connections.opened(socket);
  if (const Credentials& current = own.secrets().credentials) {
    present(own.connections[socket].credentials = current, connection);
  }
}

class ListeningSocket {
 public:
  /// Throws, before it binds, for an address beyond loopback without TLS.
  explicit ListeningSocket(const Settings& settings);

  [[nodiscard]] bool loopback() const { return loopback_; }
  /// The URL has the port that the socket got.
  [[nodiscard]] const std::string& url() const { return url_; }
  int release() { return socket_->release(); }

 private:
  std::optional<Descriptor> socket_;
  bool loopback_ = false;
  std::string url_;
};

ListeningSocket::ListeningSocket(const Settings& settings) {
  const bool tls = !settings.tls_key.empty();
  if (tls == settings.tls_certificate.empty()) throw Error("--tls-cert and --tls-key go together");
  if (settings.port > 65535) throw Error("a port is at most 65535");
  const std::string host = settings.address == "localhost" ? "127.0.0.1" : settings.address;
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(settings.port).c_str(), &hints, &found) != 0) {
    throw Error(fmt::format("'{}' is not an IPv4 or IPv6 address", printable(host)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, ::freeaddrinfo);
  loopback_ = is_loopback(*found->ai_addr);
  if (!loopback_ && !tls) {
    throw Error(fmt::format(
        "{} is beyond loopback, and so needs TLS: give --tls-cert and --tls-key", printable(host)));
  }
  const std::string shown = found->ai_family == AF_INET6 ? "[" + host + "]" : host;
  const std::string failure = fmt::format("cannot listen on {}:{}", shown, settings.port);
  socket_.emplace(::socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                  failure);
  const int on = 1;
  if (::setsockopt(socket_->get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket_->get(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::listen(socket_->get(), SOMAXCONN) != 0 ||
      ::getsockname(socket_->get(), found->ai_addr, &found->ai_addrlen) != 0) {
    throw std::system_error(errno, std::generic_category(), failure);
  }
  // The port has the same place in both families.
  url_ = fmt::format("{}://{}:{}", tls ? "https" : "http", shown,
                     ntohs(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_port));
}

/// How many of the wanted connections the limit on open files allows.
unsigned allowed_connections(unsigned wanted) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  constexpr rlim_t others = 3 * Connections::slack;
  return std::min<rlim_t>(wanted, std::max(files.rlim_cur, others + 8) - others);
}

/// Threads that start while this lives inherit its mask, and so leave signals to the program.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&signals, fault);
    ::pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

struct Server::State {
  void note(std::string_view line) const {
    if (log) log(line);
  }
  void note_token(const std::string& file) const {
    note("wrote a new bearer token to " + shown_file(file));
  }
  [[nodiscard]] Secrets read_secrets(const Config& config, Keyring keys) const;
  void start_daemon(ListeningSocket& listener, unsigned connections);

  Log log;
  Settings settings;
  std::string url;
  std::optional<RequestHandler> handler;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon{nullptr, microhttpd().stop_daemon};
  std::vector<pollfd> watched;
};

Secrets Server::State::read_secrets(const Config& config, Keyring keys) const {
  Credentials credentials = settings.tls_key.empty() ? nullptr : read_credentials(config.settings);
  return {std::move(keys), read_grants(config, [&](const std::string& file) { note_token(file); }),
          std::move(credentials)};
}

void Server::State::start_daemon(ListeningSocket& listener, unsigned connections) {
  unsigned flags = static_cast<unsigned>(MHD_USE_EPOLL) | MHD_ALLOW_SUSPEND_RESUME;
  std::string priorities = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
  std::vector<MHD_OptionItem> tls;
  if (!settings.tls_key.empty()) {
    flags |= MHD_USE_TLS;
    tls = {{MHD_OPTION_HTTPS_CERT_CALLBACK, 0, reinterpret_cast<void*>(&no_certificate)},
           {MHD_OPTION_HTTPS_PRIORITIES, 0, priorities.data()}};
  }
  tls.push_back({MHD_OPTION_END, 0, nullptr});
  // clang-format off
  daemon.reset(microhttpd().start_daemon(flags, 0, nullptr, nullptr, on_request, &*handler,
      MHD_OPTION_LISTEN_SOCKET, listener.release(),
      MHD_OPTION_NOTIFY_COMPLETED, on_completion, &*handler,
      MHD_OPTION_NOTIFY_CONNECTION, on_connection, &*handler,
      MHD_OPTION_CONNECTION_LIMIT, connections + Connections::slack,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, connection_bytes,
      MHD_OPTION_ARRAY, tls.data(),
      MHD_OPTION_END));
  // clang-format on
  if (!daemon) throw Error("cannot start the HTTP server");
}

Server::Server(const Config& config, const Options& engine, Log log)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.log = std::move(log);
  state.settings = config.settings;
  Settings settings = config.settings;
  settings.connections = allowed_connections(settings.connections);
  if (settings != config.settings) {
    state.note(fmt::format("the limit on open files allows {} connections", settings.connections));
  }
  Keyring keys = read_keyring(config);
  ListeningSocket listener(settings);
  state.url = listener.url();
  if (Token::generate(settings.token_file)) state.note_token(settings.token_file);
  Secrets secrets = state.read_secrets(config, std::move(keys));
  {
    const BlockedSignals blocked;
    state.handler.emplace(settings, engine, listener.loopback());
  }
  RequestHandler& handler = *state.handler;
  handler.adopt(std::move(secrets));
  state.start_daemon(listener, settings.connections);
  state.note(fmt::format("version {}, back end {}, {} thread(s), serving {}", MODLANE_VERSION,
                         handler.metrics.backend, handler.batcher.threads(),
                         summary(handler.secrets().keys)));
}

// libmicrohttpd aborts the process if it is stopped while a connection is suspended.
Server::~Server() {
  state_->handler->drain();
  while (state_->handler->decrypting()) step();
}

const std::string& Server::url() const { return state_->url; }

bool Server::step(int other) {
  RequestHandler& handler = *state_->handler;
  MHD_Daemon* const daemon = state_->daemon.get();
  std::vector<pollfd>& watched = state_->watched;
  MHD_UNSIGNED_LONG_LONG timeout = longest_poll_ms;
  if (microhttpd().get_timeout(daemon, &timeout) == MHD_NO || timeout > longest_poll_ms) {
    timeout = longest_poll_ms;
  }
  const int events = microhttpd().get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
  watched = {{other, POLLIN, 0}, {events, POLLIN, 0}, {handler.batcher.descriptor(), POLLIN, 0}};
  handler.connections.watch(watched);
  // After a failure nothing is readable, and the steps below do no harm.
  ::poll(watched.data(), watched.size(), static_cast<int>(timeout));
  handler.collect();
  microhttpd().run(daemon);
  handler.connections.sweep();
  return watched[0].revents != 0;
}

bool Server::reload(const std::function<Config()>& load) {
  RequestHandler& handler = *state_->handler;
  const Settings& running = state_->settings;
  const bool tls = !running.tls_key.empty();
  Config config;
  try {
    config = load();
    const Settings& next = config.settings;
    if (tls && (next.tls_key.empty() || next.tls_certificate.empty())) {
      throw Error("tls-cert and tls-key are needed until a restart");
    }
    for (const std::string& file : {next.token_file, next.tls_certificate, next.tls_key}) {
      require_regular_file(file);
    }
    for (const auto& [name, key] : config.keys) require_regular_file(key.file);
    for (const auto& [name, token] : config.tokens) require_regular_file(token.file);
    handler.adopt(state_->read_secrets(config, read_keyring(config)));
  } catch (const std::exception& error) {
    ++handler.metrics.failed_reloads;
    state_->note(fmt::format("reload failed, so nothing changed: {}", error.what()));
    return false;
  }
  ++handler.metrics.reloads;
  config.settings.token_file = running.token_file;
  if (tls) {
    config.settings.tls_certificate = running.tls_certificate;
    config.settings.tls_key = running.tls_key;
  }
  state_->note(fmt::format("reloaded {}{} token(s) and {}{}", tls ? "the certificate, " : "",
                           handler.secrets().grants.size(), summary(handler.secrets().keys),
                           config.settings == running ? "" : "; the other changes need a restart"));
  return true;
}

void Server::drain() {
  // Asked twice, libmicrohttpd 0.9.75 would hand out the socket's number to be closed again.
  if (state_->handler->draining()) return;
  state_->note("stopping once the accepted requests are answered");
  if (const int socket = microhttpd().quiesce_daemon(state_->daemon.get()); socket >= 0)
    ::close(socket);
  state_->handler->drain();
}

bool Server::drained() const { return state_->handler->drained(); }

std::uint64_t Server::accepted() const { return state_->handler->accepted(); }

void require_regular_file(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) throw Error(shown_file(path) + " is not a file");
}

}  // namespace modlane::service
