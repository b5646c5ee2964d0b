// The recipient's key, from a user's file.
#pragma once

#include "ecies/settings.hpp"

namespace modlane::cli {

ecies::Decryptor load_decryptor(const KeySettings& key);
/// From a public key, or from a private one that cannot be taken for a public one.
ecies::Encryptor load_encryptor(const KeySettings& key);

}  // namespace modlane::cli
