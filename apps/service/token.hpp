#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/service.hpp"
#include "modlane/support/hash.hpp"

namespace modlane::service {

/// A bearer token. Only its hash is kept.
class Token {
 public:
  explicit Token(std::string_view text);
  /// Throws if others can write the file.
  static Token read(const std::string& path);
  /// Writes a new token that only its owner can read, or returns false if the file exists. Throws
  /// if the name may be a token itself.
  static bool generate(const std::string& path);

  /// Compares in constant time.
  bool operator==(const Token& other) const;

 private:
  support::ShortSecret hash_;
};

/// What the holder of a token may use.
struct Grant {
  [[nodiscard]] bool allows(std::string_view name) const {
    return !keys || keys->contains(std::string(name));
  }

  Token token;
  std::optional<std::set<std::string>> keys{};  ///< The main token has all, and the metrics.
};

/// The main token, which must exist, and then the limited ones. `generated` is told of each file
/// that was made for those. Throws Error if two are the same, or one names an unknown key.
std::vector<Grant> read_grants(const Config& config,
                               const std::function<void(const std::string&)>& generated);

}  // namespace modlane::service
