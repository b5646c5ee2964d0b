// The service's options, and its config file. That holds the options, under "keys" the options of
// each name's keys, and under "tokens" the tokens that open only some names.
#include <algorithm>
#include <filesystem>
#include <set>

#include "apps/service/messages.hpp"
#include "modlane/files.hpp"
#include "modlane/service.hpp"
#include "modlane/support/json_tree.hpp"
#include "modlane/text.hpp"

namespace modlane::service {
namespace {

using Text = const std::string&;

constexpr Setting<Settings> all_settings[]{
    {"address", "IP", "Where to listen (default: 127.0.0.1); beyond loopback, TLS is required",
     [](Settings& to, Text text) { to.address = text; }},
    {"port", "P", "Default: 8427; 0 takes a free one",
     [](Settings& to, Text text) { to.port = read_count(text, 0, 65535); }},
    {"token-file", "FILE", "The bearer token; generated if absent (default: modlane.token)",
     [](Settings& to, Text text) { to.token_file = text; }},
    {"tls-cert", "FILE", "The certificate chain, as PEM",
     [](Settings& to, Text text) { to.tls_certificate = text; }},
    {"tls-key", "FILE", "Its private key, as PEM",
     [](Settings& to, Text text) { to.tls_key = text; }},
    {"delay-us", "N", "Microseconds that an item waits for a fuller batch (default: 0)",
     [](Settings& to, Text text) { to.delay_us = read_count(text, 0, 10'000'000); }},
    {"timeout", "N", "Seconds for a client to send headers or a body, or to read (default: 30)",
     [](Settings& to, Text text) { to.timeout_s = read_count(text, 1, 3600); }},
    {"queue-bytes", "N", "Requests that wait, before 429 is answered (default: 67108864)",
     [](Settings& to, Text text) { to.queue_bytes = read_count(text, 1, 0xffffffff); }},
    {"connections", "N", "Open connections, before the stalest is closed (default: 1024)",
     [](Settings& to, Text text) { to.connections = read_count(text, 1, 65536); }},
};

class ConfigReader {
 public:
  explicit ConfigReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Config read(const JsonNode& root) {
    Config config;
    config.settings.token_file = folder_ / config.settings.token_file;
    for_options(root, [&](Text option, const JsonNode& value) {
      if (option == "keys") {
        for_names(value, [&](Text name, const JsonNode& keys) { read_name(name, keys, config); });
      } else if (option == "tokens") {
        for_names(value, [&](Text name, const JsonNode& token) {
          config.tokens[name] = read_token(token);
        });
      } else {
        const Setting<Settings>& setting = find_setting(service_settings(), option);
        use(value, setting.type, [&](Text text) { setting.set(config.settings, text); });
      }
    });
    if (config.keys.empty()) throw Error(R"(there is no key under "keys")");
    return config;
  }

 private:
  using Visit = std::function<void(Text name, const JsonNode& value)>;

  /// A list stands for its elements, and any other value for itself.
  static std::span<const JsonNode> one_or_more(const JsonNode& value) {
    return value.kind == JsonValue::array ? std::span(value.children) : std::span(&value, 1);
  }

  void read_name(Text name, const JsonNode& keys, Config& config) {
    if (!is_key_name(name)) fail(key_name_rule);
    if (one_or_more(keys).empty()) fail("the list has no key");
    for (const JsonNode& entry : one_or_more(keys)) {
      ecies::KeyOptions options;
      for_options(entry, [&](Text option, const JsonNode& value) {
        const auto& setting = find_setting(ecies::key_settings(), option);
        const bool repeats = ecies::KeyOptions::repeats(setting);
        for (const JsonNode& each : repeats ? one_or_more(value) : std::span(&value, 1)) {
          use(each, setting.type, [&](Text text) { options.add(setting, text); });
        }
      });
      std::vector<ecies::KeySettings> files;
      here([&] { files = options.files(); });
      if (files.empty()) fail(R"("key" is required)");
      for (const ecies::KeySettings& file : files) config.keys.emplace(name, file);
    }
  }

  LimitedToken read_token(const JsonNode& object) {
    LimitedToken token;
    for_options(object, [&](Text option, const JsonNode& value) {
      if (option == "token-file") return use(value, "FILE", [&](Text text) { token.file = text; });
      if (option != "keys") fail("a token has only token-file and keys");
      for (const JsonNode& each : one_or_more(value)) {
        use(each, "", [&](Text text) { token.keys.insert(text); });
      }
    });
    if (token.file.empty() || token.keys.empty()) fail("both token-file and keys are required");
    return token;
  }

  /// An option's name may have _ for -.
  void for_options(const JsonNode& object, const Visit& visit) { for_each(object, '-', visit); }
  void for_names(const JsonNode& object, const Visit& visit) { for_each(object, '_', visit); }

  void for_each(const JsonNode& object, char underscore, const Visit& visit) {
    if (object.kind != JsonValue::object) fail("expected an object in { }");
    std::set<std::string> seen;
    for (const JsonNode& member : object.children) {
      std::string name = member.name;
      std::ranges::replace(name, '_', underscore);
      path_.push_back(name);
      if (!seen.insert(name).second) fail("it is given twice");
      visit(name, member);
      path_.pop_back();
    }
  }

  template <class Target>
  const Setting<Target>& find_setting(std::span<const Setting<Target>> settings, Text name) const {
    const auto setting = std::ranges::find(settings, name, &Setting<Target>::name);
    if (setting == settings.end()) fail("there is no such option here; see modlane serve --help");
    return *setting;
  }

  /// A null counts as absent.
  void use(const JsonNode& value, std::string_view type, const std::function<void(Text)>& set) {
    if (value.kind == JsonValue::null) return;
    if (value.kind >= JsonValue::object) fail("expected a single value");
    const std::string text(value.text);
    here([&] { set(type == "FILE" ? (folder_ / text).string() : text); });
  }

  /// Adds the place in the file to an Error.
  void here(const std::function<void()>& step) const {
    try {
      step();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    std::string place;
    for (const std::string& name : path_) place += (place.empty() ? "" : ".") + printable(name);
    throw Error(place.empty() ? cause : place + ": " + cause);
  }

  std::filesystem::path folder_;
  std::vector<std::string> path_;
};

}  // namespace

std::span<const Setting<Settings>> service_settings() { return all_settings; }

Config read_config(const std::string& path) {
  return parse_secret_file(path, max_file_bytes, [&](std::string_view text) {
    return ConfigReader(std::filesystem::path(path).parent_path()).read(read_json_tree(text, true));
  });
}

}  // namespace modlane::service
