#include "apps/service/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace modlane::service {

void Metrics::add_latency(double seconds) {
  ++latencies.at(std::ranges::lower_bound(latency_bounds, seconds) - latency_bounds.begin());
  latency_sum += seconds;
}

std::string Metrics::text() const {
  std::string out;
  const char* name = "";
  const auto family = [&](const char* next, const char* type, const char* help) {
    name = next;
    out += fmt::format("# HELP modlane_{0} {1}\n# TYPE modlane_{0} {2}\n", name, help, type);
  };
  const auto sample = [&](std::string_view rest, auto value) {
    out += fmt::format("modlane_{}{} {}\n", name, rest, value);
  };
  family("build_info", "gauge", "The version, the back end, and how many keys are loaded.");
  sample(fmt::format(R"({{version="{}",backend="{}",keys="{}"}})", MODLANE_VERSION, backend, keys),
         1);
  family("requests_total", "counter", "Answers, by HTTP status.");
  for (const auto& [status, count] : requests)
    sample(fmt::format("{{code=\"{}\"}}", status), count);
  family("items_total", "counter", "Items, by key and result.");
  for (const auto& [key, counts] : items) {
    sample(fmt::format(R"({{key="{}",result="ok"}})", key), counts.decrypted);
    sample(fmt::format(R"({{key="{}",result="error"}})", key), counts.failed);
  }
  family("opened_total", "counter", "Items that each loaded key has opened.");
  for (const auto& [key, counts] : items) {
    for (const auto& [fingerprint, count] : counts.opened)
      sample(fmt::format(R"({{key="{}",fingerprint="{}"}})", key, fingerprint), count);
  }
  family("request_seconds", "histogram", "From accepting a request to having its answer.");
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < latencies.size(); ++i) {
    const std::string bound =
        i < latency_bounds.size() ? fmt::format("{}", latency_bounds.at(i)) : "+Inf";
    sample(fmt::format("_bucket{{le=\"{}\"}}", bound), total += latencies.at(i));
  }
  sample("_sum", latency_sum);
  sample("_count", total);
  family("batches_total", "counter", "Batches that the engine ran.");
  sample("", batches);
  family("reloads_total", "counter", "Reloads, by result.");
  sample(R"({result="ok"})", reloads);
  sample(R"({result="error"})", failed_reloads);
  family("dropped_connections_total", "counter", "Connections closed as late or past the limit.");
  sample("", dropped_connections);
  family("connections", "gauge", "Open connections.");
  sample("", connections);
  family("queue_bytes", "gauge", "Accepted requests that have no answer yet.");
  sample("", queue_bytes);
  return out;
}

}  // namespace modlane::service
