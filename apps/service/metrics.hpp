// Counts in Prometheus's text format. No label comes from a client.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace modlane::service {

struct Metrics {
  struct Items {
    std::uint64_t decrypted = 0;
    std::uint64_t failed = 0;
    std::map<std::string, std::uint64_t> opened;  ///< By the fingerprint of a key that is loaded.
  };
  static constexpr std::array latency_bounds{0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025,
                                             0.005,   0.01,   0.025,   0.05,   0.1,   0.25,
                                             0.5,     1.0,    2.5,     10.0};

  void add_latency(double seconds);
  [[nodiscard]] std::string text() const;

  std::string backend;
  std::size_t keys = 0;
  std::map<unsigned, std::uint64_t> requests;  ///< By status.
  std::map<std::string, Items> items;          ///< By the keys' name.
  std::array<std::uint64_t, latency_bounds.size() + 1> latencies{};
  double latency_sum = 0;
  std::uint64_t batches = 0;
  std::uint64_t reloads = 0;
  std::uint64_t failed_reloads = 0;
  std::uint64_t dropped_connections = 0;
  std::size_t connections = 0;
  std::size_t queue_bytes = 0;
};

}  // namespace modlane::service
