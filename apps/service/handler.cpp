#include "apps/service/handler.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>

namespace modlane::service {
namespace {

/// A body or an answer up to this size is bounded by the number of connections alone, so clients
/// that stall in the middle of large ones cannot shut out the small ones.
constexpr std::size_t small_body_bytes = std::size_t{256} << 10;
constexpr const char* too_large = "a request has at most 32 MiB";
constexpr const char* too_busy = "the queue is full; try again later";

std::string_view header_of(const Exchange& exchange, const char* name) {
  const char* value =
      microhttpd().lookup_connection_value(exchange.connection, MHD_HEADER_KIND, name);
  return value == nullptr ? "" : value;
}

/// Returns NAME from /v1/keys/NAME/decrypt, and nothing for any other path.
std::string_view key_name_in(std::string_view path) {
  constexpr std::string_view start = "/v1/keys/";
  constexpr std::string_view end = "/decrypt";
  if (!path.starts_with(start) || !path.substr(start.size()).ends_with(end)) return {};
  return path.substr(start.size(), path.size() - start.size() - end.size());
}

bool is_report(std::string_view path) {
  return path == "/healthz" || path == "/metrics" || path == "/v1/keys";
}

void set_error(Exchange& exchange, unsigned status, std::string_view cause) {
  exchange.status = status;
  exchange.answer = error_answer(cause);
  std::string().swap(exchange.body);
}

void count_items(const DecryptJob& job, Metrics::Items& items) {
  items.failed += job.next;
  for (std::size_t key = 0; key < job.decrypted.size(); ++key) {
    items.failed -= job.decrypted[key];
    items.decrypted += job.decrypted[key];
    // The key may have been retired meanwhile.
    const auto loaded = items.opened.find(job.key->fingerprints[key]);
    if (loaded != items.opened.end()) loaded->second += job.decrypted[key];
  }
}

}  // namespace

RequestHandler::RequestHandler(const Settings& settings, const Options& engine, bool loopback)
    : connections(settings.connections, std::chrono::seconds(settings.timeout_s)),
      batcher(engine, std::chrono::microseconds(settings.delay_us)),
      loopback_(loopback),
      queue_limit_(settings.queue_bytes) {
  metrics.backend = batcher.backend();
}

void RequestHandler::adopt(Secrets secrets) {
  secrets_ = std::move(secrets);
  // A key that stays keeps its count.
  std::map<std::string, Metrics::Items> before = metrics.items;
  for (auto& [name, items] : metrics.items) items.opened.clear();
  metrics.keys = 0;
  for (const auto& [name, keys] : secrets_.keys) {
    metrics.keys += keys->fingerprints.size();
    for (const std::string& each : keys->fingerprints) {
      metrics.items[name].opened[each] = before[name].opened[each];
    }
  }
}

MHD_Result RequestHandler::handle(Exchange& exchange, std::string_view method,
                                  std::string_view path, std::string_view chunk) {
  if (!std::exchange(exchange.begun, true)) return begin(exchange, method, path);
  if (!chunk.empty()) {
    if (exchange.key) receive(exchange, chunk);
    return MHD_YES;
  }
  if (exchange.status != 0) return answer(exchange);
  if (!exchange.key) return report(exchange, path);
  // Suspended at the first call, libmicrohttpd 0.9.75 would read again when resumed, and drop the
  // answer if the client has closed its own half. It calls again at once, done with reading.
  return std::exchange(exchange.ended, true) ? accept(exchange) : MHD_YES;
}

// A refusal goes out before any of the body is read, and closes the connection.
MHD_Result RequestHandler::begin(Exchange& exchange, std::string_view method,
                                 std::string_view path) {
  Connection& connection = connections[exchange.socket];
  const auto refuse = [&](unsigned status, std::string_view cause) {
    connection.refused = true;
    set_error(exchange, status, cause);
    return answer(exchange);
  };
  if (draining_) return refuse(503, "the service is shutting down");
  const bool open = path == "/healthz" || (path == "/metrics" && loopback_);
  const Grant* const grant = open ? nullptr : authorize(exchange);
  if (!open && grant == nullptr) return refuse(401, "a valid bearer token is required");
  if (is_report(path)) {
    exchange.key_name = path;
    if (method != "GET" && method != "HEAD") return refuse(405, "use GET");
    if (grant == nullptr) return MHD_YES;
    if (path == "/metrics" && grant->keys) return refuse(403, "the metrics need the main token");
    if (path == "/v1/keys") exchange.answer = list_keys(*grant);
    return MHD_YES;
  }
  const std::string_view name = key_name_in(path);
  // This comes first, so that a limited token cannot find out the other names.
  if (!name.empty() && grant != nullptr && !grant->allows(name)) {
    return refuse(403, "this token is not for this key");
  }
  const auto key = secrets_.keys.find(name);
  if (key == secrets_.keys.end()) return refuse(404, name.empty() ? "no such path" : "no such key");
  if (method != "POST") return refuse(405, "use POST");
  const std::string_view length = header_of(exchange, "Content-Length");
  std::uint64_t size = 0;
  std::from_chars(length.data(), length.data() + length.size(), size);
  if (size > max_request_bytes) return refuse(413, too_large);
  exchange.body.reserve(std::min<std::size_t>(size, small_body_bytes));
  exchange.key = key->second;
  exchange.key_name = name;
  ++under_way_;
  connection.enter(Connection::sending);
  return MHD_YES;
}

const Grant* RequestHandler::authorize(const Exchange& exchange) {
  std::string_view text = header_of(exchange, "Authorization");
  const std::string scheme(text.substr(0, text.find(' ')));
  if (::strcasecmp(scheme.c_str(), "Bearer") != 0) return nullptr;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', scheme.size())));
  const Token shown(text.substr(0, text.find_last_not_of(" \t") + 1));
  const auto grant = std::ranges::find(secrets_.grants, shown, &Grant::token);
  if (grant == secrets_.grants.end()) return nullptr;
  connections[exchange.socket].authenticated = true;
  return &*grant;
}

WipedText RequestHandler::list_keys(const Grant& grant) const {
  WipedText list = R"({"keys":[)";
  for (const auto& [name, keys] : secrets_.keys) {
    if (grant.allows(name)) list.append(keys->description).append(",");
  }
  end_answer(list);
  return list;
}

MHD_Result RequestHandler::report(Exchange& exchange, std::string_view path) {
  exchange.status = 200;
  if (path == "/v1/keys") return answer(exchange);
  if (path == "/healthz") {
    exchange.answer = "{\"status\":\"ok\"}\n";
    return answer(exchange);
  }
  metrics.batches = batcher.batches();
  metrics.connections = connections.size();
  metrics.dropped_connections = connections.dropped();
  exchange.answer = metrics.text();
  return answer(exchange, "text/plain; version=0.0.4; charset=utf-8");
}

// No answer can be given in the middle of a body, so after a refusal the rest is dropped.
void RequestHandler::receive(Exchange& exchange, std::string_view chunk) {
  exchange.received += chunk.size();
  if (exchange.status != 0) return;
  if (exchange.received > max_request_bytes) {
    set_error(exchange, 413, too_large);
  } else if (!reserve_transit(exchange, exchange.received)) {
    set_error(exchange, 429, too_busy);
  } else {
    try {
      exchange.body += chunk;
      return;
    } catch (const std::bad_alloc&) {
      set_error(exchange, 500, out_of_memory);
    }
  }
  reserve_transit(exchange, 0);
}

// An empty queue takes any request, so that a small limit does not refuse it for ever.
MHD_Result RequestHandler::accept(Exchange& exchange) {
  reserve_transit(exchange, 0);
  // An item takes memory however short its text is. No real message is this short.
  const auto commas = static_cast<std::size_t>(std::ranges::count(exchange.body, ','));
  exchange.queued = std::max(exchange.received, 32 * std::min(commas, max_request_items));
  if (metrics.queue_bytes != 0 && metrics.queue_bytes + exchange.queued > queue_limit_) {
    set_error(exchange, 429, too_busy);
    return answer(exchange);
  }
  exchange.accepted = Clock::now();
  batcher.submit(exchange);
  ++accepted_;
  metrics.queue_bytes += exchange.queued;
  connections[exchange.socket].enter(Connection::served);
  ++suspended_;
  microhttpd().suspend_connection(exchange.connection);
  return MHD_YES;
}

void RequestHandler::collect() {
  for (DecryptJob* job : batcher.take_finished()) {
    auto& exchange = static_cast<Exchange&>(*job);
    metrics.queue_bytes -= exchange.queued;
    const std::size_t size = exchange.answer.size();
    // Only a flood of malformed items makes an answer longer than its request.
    if (!reserve_transit(exchange, size, size <= exchange.received)) {
      set_error(exchange, 429, too_busy);
    }
    if (exchange.status == 200) count_items(exchange, metrics.items[exchange.key_name]);
    metrics.add_latency(std::chrono::duration<double>(Clock::now() - exchange.accepted).count());
    connections[exchange.socket].enter(Connection::reading);
    --suspended_;
    microhttpd().resume_connection(exchange.connection);
  }
}

bool RequestHandler::reserve_transit(Exchange& exchange, std::size_t bytes, bool force) {
  const std::size_t share = bytes > small_body_bytes ? bytes : 0;
  const std::size_t total = in_transit_ - exchange.in_transit + share;
  if (share != 0 && !force && total > 2 * std::max(queue_limit_, max_request_bytes)) return false;
  in_transit_ = total;
  exchange.in_transit = share;
  return true;
}

MHD_Result RequestHandler::answer(Exchange& exchange, const char* type) {
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(
      microhttpd().create_response_from_buffer(exchange.answer.size(), exchange.answer.data(),
                                               MHD_RESPMEM_PERSISTENT),
      microhttpd().destroy_response);
  if (!response) return MHD_NO;
  const auto add = [&](const char* name, const char* value) {
    microhttpd().add_response_header(response.get(), name, value);
  };
  add("Content-Type", type);
  add("Cache-Control", "no-store");
  if (exchange.status == 401) add("WWW-Authenticate", "Bearer");
  if (exchange.status == 405) add("Allow", is_report(exchange.key_name) ? "GET, HEAD" : "POST");
  if (exchange.status == 429 || exchange.status == 503) add("Retry-After", "1");
  if (draining_) add("Connection", "close");
  ++metrics.requests[exchange.status];
  connections[exchange.socket].enter(Connection::reading);
  return microhttpd().queue_response(exchange.connection, exchange.status, response.get());
}

void RequestHandler::complete(Exchange& exchange) {
  reserve_transit(exchange, 0);
  if (exchange.key) --under_way_;
  connections[exchange.socket].enter(Connection::sending);
}

}  // namespace modlane::service
