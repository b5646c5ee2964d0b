// JSON as a stream of values, without a tree in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace modlane {

/// An object or an array comes before its members.
struct JsonValue {
  enum Kind : std::uint8_t { null, boolean, number, string, object, array };

  Kind kind;
  std::size_t depth;      ///< 0 for the whole document.
  std::string_view name;  ///< In the object that holds it.
  std::string_view text;  ///< Of a boolean, a number or a string, without its escapes.
};

/// Throws Error, which gives the place but repeats no text, unless this is JSON.
void read_json(std::string_view text, bool allow_comments,
               const std::function<void(const JsonValue&)>& visit);
/// The same for any number of documents in a row, as in JSON Lines. Comments are allowed.
void read_json_sequence(std::string_view text, const std::function<void(const JsonValue&)>& visit);

}  // namespace modlane
