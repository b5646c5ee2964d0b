// A recipient's key file and the options of its scheme, in modlane::ecies. The command, the service
// and Python all read keys through this. No Error repeats any part of a key.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "modlane/ecies.hpp"
#include "modlane/support/settings.hpp"

namespace modlane::ecies {

struct KeySettings {
  std::string file;  ///< A file or a pipe: one line of hex, or any form of key_files.hpp.
  Scheme scheme{};   ///< A Tink keyset has its own, and takes only the info from here.
  /// The curve of a key in hex, if the format does not imply it. A key on another is refused.
  std::optional<Curve> curve{};
  /// If not, only a keyset is taken. KeyOptions assumes no format.
  bool has_format = true;
};

/// The options that set those fields from text: "format", "key", "curve", "kdf" and so on.
std::span<const Setting<KeySettings>> key_settings();

/// Gathers those options for one or more files. "key" may come several times, newest first, and
/// "key-id" once for each. The others hold for all files.
class KeyOptions {
 public:
  static bool repeats(const Setting<KeySettings>& setting);

  void add(const Setting<KeySettings>& setting, const std::string& text);
  void add_file(const std::string& path) { files_.push_back(path); }
  /// Throws Error if there are ids, but not as many as files.
  [[nodiscard]] std::vector<KeySettings> files() const;

 private:
  KeySettings common_{.file = {}, .has_format = false};
  std::vector<std::string> files_;
  std::vector<std::optional<std::uint32_t>> ids_;
};

struct PublicKey {
  Curve curve;
  std::vector<std::uint8_t> point;
  Scheme scheme{};  ///< That of the settings, or of a keyset's primary key.
};

/// What the user says that a file holds.
enum class KeyKind : std::uint8_t {
  public_key,
  either,  ///< A private key gives its public one. Hex that may be both kinds is refused.
};

// These throw Error, which names the file and the cause.
/// Every key of the file, for a Decryptor. The newest of a Tink keyset comes first.
std::vector<Key> read_keys(const KeySettings& key);
/// The same for several files, in their order.
std::vector<Key> read_keys(std::span<const KeySettings> files);
/// The only key, or the primary one.
PrivateKey read_private_key(const KeySettings& key);
PublicKey read_public_key(const KeySettings& key, KeyKind kind = KeyKind::public_key);

}  // namespace modlane::ecies
