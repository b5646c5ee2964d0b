// A small JSON document as a tree, for files of keys and of settings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "modlane/support/json.hpp"
#include "modlane/wiped.hpp"

namespace modlane {

struct JsonNode {
  /// The member of that name, or null if it is absent or null. Throws Error if there are two.
  [[nodiscard]] const JsonNode* find(std::string_view member) const;

  JsonValue::Kind kind = JsonValue::null;
  std::string name;  ///< In the object that holds it.
  WipedText text;
  std::vector<JsonNode> children;
};

/// Both throw as read_json does.
JsonNode read_json_tree(std::string_view text, bool allow_comments);
/// Leaves the strings in no memory but the tree's, which is wiped.
JsonNode read_secret_json(std::string_view text);

}  // namespace modlane
