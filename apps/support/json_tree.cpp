#include "modlane/support/json_tree.hpp"

#include "modlane/status.hpp"

namespace modlane {
namespace {

constexpr char stand_in = '\x7f';

/// Moves the ASCII characters of all strings to `hidden`, in order. Escapes stay, and so does the
/// place of everything else.
WipedText hide_strings(std::string_view text, WipedText& hidden) {
  WipedText rest(text);
  bool inside = false;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      inside = !inside;
    } else if (rest[at] == '\\') {
      at += text.substr(at + 1).starts_with('u') ? 5 : 1;
    } else if (const auto c = static_cast<unsigned char>(rest[at]); inside && c >= ' ' && c < 128) {
      hidden += rest[at];
      rest[at] = stand_in;
    }
  }
  return rest;
}

void restore_strings(JsonNode& node, std::string_view& hidden) {
  const auto restore = [&](auto& text) {
    for (char& c : text) {
      if (c != stand_in) continue;
      if (hidden.empty()) throw Error("a string holds an escaped control character");
      c = hidden.front();
      hidden.remove_prefix(1);
    }
  };
  restore(node.name);
  restore(node.text);
  for (JsonNode& child : node.children) restore_strings(child, hidden);
}

}  // namespace

const JsonNode* JsonNode::find(std::string_view member) const {
  const JsonNode* found = nullptr;
  for (const JsonNode& child : children) {
    if (child.name != member || child.kind == JsonValue::null) continue;
    if (found != nullptr) throw Error("\"" + child.name + "\" is given twice");
    found = &child;
  }
  return found;
}

JsonNode read_json_tree(std::string_view text, bool allow_comments) {
  JsonNode root;
  read_json(text, allow_comments, [&](const JsonValue& value) {
    JsonNode* node = &root;
    for (std::size_t depth = 1; depth < value.depth; ++depth) node = &node->children.back();
    if (value.depth != 0) node = &node->children.emplace_back();
    node->kind = value.kind;
    node->name = value.name;
    node->text = value.text;
  });
  return root;
}

// The parser does not wipe its buffers, so it is never shown the strings.
JsonNode read_secret_json(std::string_view text) {
  WipedText hidden;
  hidden.reserve(text.size());
  JsonNode root = read_json_tree(hide_strings(text, hidden), false);
  std::string_view left = hidden;
  restore_strings(root, left);
  return root;
}

}  // namespace modlane
