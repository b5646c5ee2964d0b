// Routes, checks and answers requests. One thread makes every call, so nothing here is locked.
#pragma once

#include "apps/service/connections.hpp"
#include "apps/service/metrics.hpp"
#include "apps/service/microhttpd.hpp"
#include "apps/service/token.hpp"
#include "modlane/service.hpp"

namespace modlane::service {

/// All that a reload replaces.
struct Secrets {
  Keyring keys;
  std::vector<Grant> grants;
  Credentials credentials;  ///< None without TLS.
};

/// A request, from its headers until its answer is sent.
struct Exchange : DecryptJob {
  MHD_Connection* connection = nullptr;
  int socket = -1;
  std::string key_name;
  std::size_t received = 0;
  std::size_t queued = 0;
  std::size_t in_transit = 0;  ///< Its share of the bytes on their way in or out.
  bool begun = false;
  bool ended = false;
};

class RequestHandler {
 public:
  RequestHandler(const Settings& settings, const Options& engine, bool loopback);

  /// Requests that have begun keep their keys, and connections their certificate.
  void adopt(Secrets secrets);
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }

  /// The HTTP library calls this for the headers, for each chunk of the body, at its end, and again
  /// once a suspended request is resumed.
  MHD_Result handle(Exchange& exchange, std::string_view method, std::string_view path,
                    std::string_view chunk);
  /// The answer is sent, or the connection is lost.
  void complete(Exchange& exchange);
  /// Resumes the requests whose answers are ready.
  void collect();

  /// From now on new requests get 503.
  void drain() {
    draining_ = true;
    batcher.flush();
  }
  [[nodiscard]] bool draining() const { return draining_; }
  [[nodiscard]] bool drained() const {
    return draining_ && under_way_ == 0 && !connections.delivering();
  }
  /// Whether the workers hold a request, whose connection is then suspended.
  [[nodiscard]] bool decrypting() const { return suspended_ != 0; }
  [[nodiscard]] std::uint64_t accepted() const { return accepted_; }

  Metrics metrics;
  Connections connections;
  RequestBatcher batcher;

 private:
  MHD_Result begin(Exchange& exchange, std::string_view method, std::string_view path);
  MHD_Result report(Exchange& exchange, std::string_view path);
  void receive(Exchange& exchange, std::string_view chunk);
  MHD_Result accept(Exchange& exchange);
  const Grant* authorize(const Exchange& exchange);
  [[nodiscard]] WipedText list_keys(const Grant& grant) const;
  bool reserve_transit(Exchange& exchange, std::size_t bytes, bool force = false);
  MHD_Result answer(Exchange& exchange, const char* type = "application/json");

  Secrets secrets_;
  bool loopback_;
  std::size_t queue_limit_;
  std::size_t in_transit_ = 0;
  std::size_t under_way_ = 0;
  std::size_t suspended_ = 0;
  std::uint64_t accepted_ = 0;
  bool draining_ = false;
};

}  // namespace modlane::service
