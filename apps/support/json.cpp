#include "modlane/support/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "modlane/status.hpp"

namespace modlane {
namespace {

/// The parser refuses a number that overflows its floating-point type, and a double ends at 309
/// digits.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, long double>;
constexpr int number_overflow = 406;

constexpr std::size_t max_json_depth = 32;
/// For its own error text, the parser spells each out in eight characters, several times over.
/// The longest request, indented with tabs, has fewer.
constexpr std::ptrdiff_t max_control_characters = 4'000'000;

[[noreturn]] void refuse_at(std::string_view text, std::size_t position, const std::string& cause) {
  if (position >= text.size()) throw Error("not JSON: it ends too soon");
  const std::string_view before = text.substr(0, position);
  throw Error(cause + " at line " + std::to_string(1 + std::ranges::count(before, '\n')) +
              ", column " + std::to_string(position - before.rfind('\n')));
}

/// Tells the end of the text from a token or comment that it cuts short.
bool ends_well(const Json::exception& error) {
  return std::string_view(error.what()).find("unexpected end of input") != std::string_view::npos;
}

/// The members that Json::sax_parse calls.
struct Events {
  bool emit(JsonValue::Kind kind, std::string_view value = {}) {
    visit({kind, depth, name, value});
    name.clear();
    may_end = false;
    if (kind >= JsonValue::object && ++depth > max_json_depth) throw Error("nested too deeply");
    return true;
  }
  bool close() {
    --depth;
    return true;
  }

  bool null() { return emit(JsonValue::null); }
  bool boolean(bool value) { return emit(JsonValue::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return emit(JsonValue::number, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) {
    return emit(JsonValue::number, std::to_string(value));
  }
  bool number_float(long double /*value*/, const std::string& digits) {
    return emit(JsonValue::number, digits);
  }
  bool string(const std::string& value) { return emit(JsonValue::string, value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return emit(JsonValue::object); }
  bool start_array(std::size_t /*size*/) { return emit(JsonValue::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& value) {
    name = value;
    return true;
  }
  [[nodiscard]] bool parse_error(std::size_t read, const std::string& /*token*/,
                                 const Json::exception& error) const {
    if (may_end && start + read > text.size() && ends_well(error)) return false;
    if (start != 0 && start + read > text.size()) {
      refuse_at(text, text.find_first_not_of(" \t\r\n", start),
                "not JSON: it ends too soon, in the value");
    }
    refuse_at(text, start + read - 1,
              error.id == number_overflow ? "a number without quotes is too large" : "not JSON");
  }

  std::string_view text;
  const std::function<void(const JsonValue&)>& visit;
  std::size_t depth = 0;
  std::string name{};
  std::size_t start = 0;  ///< Of this document in the text.
  bool may_end = false;   ///< The text may end here, between the documents of a sequence.
};

void require_parsable(std::string_view text) {
  // The parser would take it for the end.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    if (nul < 4) throw Error("not JSON in UTF-8; is it UTF-16?");
    refuse_at(text, nul, "not JSON");
  }
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (std::ssize(text) > max_control_characters &&
      std::ranges::count_if(text, is_control) > max_control_characters) {
    throw Error("there are more than 4000000 tabs and line ends");
  }
}

}  // namespace

void read_json(std::string_view text, bool allow_comments,
               const std::function<void(const JsonValue&)>& visit) {
  require_parsable(text);
  Events events{text, visit};
  Json::sax_parse(text.data(), text.data() + text.size(), &events, Json::input_format_t::json, true,
                  allow_comments);
}

void read_json_sequence(std::string_view text, const std::function<void(const JsonValue&)>& visit) {
  require_parsable(text);
  // The parser leaves a stream just after a document's last bracket.
  std::istringstream stream{std::string(text)};
  Events events{text, visit};
  do {
    events.start = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    events.may_end = true;
  } while (Json::sax_parse(stream, &events, Json::input_format_t::json, false, true));
}

}  // namespace modlane
