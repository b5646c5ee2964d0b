// The keys that a server holds, and what it may tell about them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "modlane/service.hpp"

namespace modlane::service {

/// All keys of one name, newest first.
struct NamedKeys {
  ecies::Decryptor decryptor;
  /// For each key, the first 16 hex digits of the SHA-256 of its public key.
  std::vector<std::string> fingerprints;
  std::string description;  ///< Its JSON in the answer to GET /v1/keys.
};

/// A request keeps the keys that it began with, whatever is reloaded meanwhile.
using Keyring = std::map<std::string, std::shared_ptr<const NamedKeys>, std::less<>>;

/// Throws Error, with the key's name and the cause.
Keyring read_keyring(const Config& config);

/// Such as "reports (2 keys), wallet (1 key)".
std::string summary(const Keyring& keys);

}  // namespace modlane::service
