#include "apps/service/keyring.hpp"

#include <fmt/format.h>

#include "apps/service/messages.hpp"

namespace modlane::service {
namespace {

std::string in_hex(Bytes bytes) {
  std::string text;
  append_hex(bytes, text);
  return text;
}

// No text here needs an escape in JSON.
NamedKeys describe_keys(const std::string& name, const std::vector<ecies::Key>& keys) {
  NamedKeys named{ecies::Decryptor(keys), {}, {}};
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto& [secret, scheme] = keys[i];
    const Bytes point = named.decryptor.public_key(i);
    named.fingerprints.push_back(in_hex(support::sha256({point}).bytes().first(8)));
    entries.push_back(
        fmt::format(R"({{"format":"{}","curve":"{}","public_key":"{}","fingerprint":"{}"{}}})",
                    ecies::format_names.at(static_cast<std::size_t>(scheme.format)),
                    secret.curve().name(), in_hex(point), named.fingerprints.back(),
                    scheme.key_id ? fmt::format(R"(,"key_id":{})", *scheme.key_id) : ""));
  }
  named.description = fmt::format(R"({{"name":"{}","keys":[{}]}})", name, fmt::join(entries, ","));
  return named;
}

}  // namespace

Keyring read_keyring(const Config& config) {
  std::map<std::string, std::vector<ecies::KeySettings>> files;
  for (const auto& [name, file] : config.keys) files[name].push_back(file);
  Keyring keys;
  for (const auto& [name, own] : files) {
    if (!is_key_name(name)) throw Error(key_name_rule);
    try {
      keys[name] = std::make_shared<const NamedKeys>(describe_keys(name, ecies::read_keys(own)));
    } catch (const Error& error) {
      throw Error(fmt::format("key {}: {}", name, error.what()));
    }
  }
  return keys;
}

std::string summary(const Keyring& keys) {
  std::string text;
  for (const auto& [name, named] : keys) {
    const std::size_t count = named->fingerprints.size();
    text += fmt::format("{}{} ({} key{})", text.empty() ? "" : ", ", name, count,
                        count == 1 ? "" : "s");
  }
  return text;
}

}  // namespace modlane::service
