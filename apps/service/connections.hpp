// Deadlines and a limit for connections. The HTTP library's own time-out starts anew with every
// byte, and at its limit it would keep the stale connections and shut out the new ones.
#pragma once

#include <poll.h>

#include <list>
#include <unordered_map>
#include <vector>

#include "apps/service/batcher.hpp"
#include "apps/service/tls.hpp"

namespace modlane::service {

struct Connection {
  enum Phase : std::uint8_t { sending, served, reading };

  void enter(Phase next) {
    phase = next;
    since = Clock::now();
  }

  Phase phase = sending;  ///< What the client is doing, or waiting for.
  Clock::time_point since = Clock::now();
  bool authenticated = false;  ///< The client has shown a token.
  bool refused = false;        ///< A request was answered before its body was read.
  bool dropped = false;
  Credentials credentials;  ///< Those that were current when it opened.
};

class Connections {
 public:
  /// This many sockets beyond the limit may be closing, and as many again may linger.
  static constexpr unsigned slack = 64;

  Connections(unsigned limit, std::chrono::seconds timeout) : limit_(limit), timeout_(timeout) {}

  /// Past the limit, this drops the stalest connection that has no accepted request.
  void opened(int socket);
  /// Call this just before the socket is closed.
  void closed(int socket);
  Connection& operator[](int socket) { return connections_[socket]; }
  [[nodiscard]] std::size_t size() const { return connections_.size(); }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
  /// Whether an answer is written, but has not reached its client yet.
  [[nodiscard]] bool delivering() const;

  /// Adds the sockets for which sweep() has work once they are readable.
  void watch(std::vector<pollfd>& sockets) const;
  /// Drops the connections that are late. Call it several times a second.
  void sweep();

 private:
  /// Closing a socket with unread input resets it, and the client may then miss the answer.
  struct Lingering {
    Descriptor socket;
    Clock::time_point until;
    explicit Lingering(int copy);
  };

  void drop(int socket);

  unsigned limit_;
  std::chrono::seconds timeout_;
  std::unordered_map<int, Connection> connections_;
  std::list<Lingering> lingering_;
  Clock::time_point next_sweep_;
  std::uint64_t dropped_ = 0;
};

}  // namespace modlane::service
