// modlane::service: the HTTP service of `modlane serve`, which gathers its clients' messages into
// batches and decrypts them. It loads libmicrohttpd when the first server starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "modlane/ecies_keys.hpp"

namespace modlane::service {

/// The most that a config file, a token file or a file for TLS may hold.
inline constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

struct Settings {
  std::string address = "127.0.0.1";         ///< Beyond loopback, TLS is required.
  unsigned port = 8427;                      ///< 0 takes a free one.
  std::string token_file = "modlane.token";  ///< A token is generated if the file is absent.
  std::string tls_certificate{};
  std::string tls_key{};
  unsigned delay_us = 0;    ///< How long an item waits for a fuller batch, though a worker is idle.
  unsigned timeout_s = 30;  ///< How long a client may take to send or to read.
  unsigned queue_bytes = 64U << 20;
  unsigned connections = 1024;  ///< Fewer if the limit on open files demands it.

  bool operator==(const Settings&) const = default;
};

/// The options that set those fields from text: "address", "port" and so on.
std::span<const Setting<Settings>> service_settings();

/// A further token, which opens only some keys.
struct LimitedToken {
  std::string file;  ///< A token is generated if the file is absent.
  std::set<std::string> keys;
};

struct Config {
  Settings settings;
  /// Served at /v1/keys/NAME/decrypt. A name may have several files, newest first.
  std::multimap<std::string, ecies::KeySettings> keys;
  std::map<std::string, LimitedToken> tokens{};  ///< By names that only messages use.
};

/// Reads a JSON config file, whose paths are relative to its own folder. Throws Error with the
/// cause.
Config read_config(const std::string& path);

/// Throws Error for a pipe or a device. A reload must not open one, as that would hold up every
/// request until something writes to it.
void require_regular_file(const std::string& path);

/// One thread makes every call, and steps the server until it is drained. Worker threads decrypt;
/// they take no signals.
class Server {
 public:
  /// Gets a line for events such as a new token or a reload, and never for a request.
  using Log = std::function<void(std::string_view)>;

  /// Reads the keys, the tokens and the certificate, and listens. Throws with the cause if it
  /// cannot.
  explicit Server(const Config& config, const Options& engine = {}, Log log = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Waits for the workers, and closes every connection. Drain first, so that no answer is lost.
  ~Server();

  /// The address, with the port that the server got.
  [[nodiscard]] const std::string& url() const;

  /// Waits at most 100 ms for a client or for the caller's descriptor `other`, and serves the
  /// clients. Returns whether `other` is readable.
  bool step(int other = -1);

  /// Takes the keys, the tokens and the certificate of the config that `load` returns. If anything
  /// fails, nothing changes: the cause is logged, and the result is false.
  bool reload(const std::function<Config()>& load);

  /// Stops listening. Requests that have begun are still answered, and later ones get 503.
  void drain();
  /// True once drain() was called and every answer has reached its client.
  [[nodiscard]] bool drained() const;
  /// How many requests to decrypt were accepted so far.
  [[nodiscard]] std::uint64_t accepted() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modlane::service
