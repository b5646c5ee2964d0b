#include "apps/service/messages.hpp"

#include <algorithm>
#include <cctype>

#include "modlane/status.hpp"
#include "modlane/support/encoding.hpp"
#include "modlane/support/json.hpp"

namespace modlane::service {
namespace {

/// Appends UTF-8 text as a JSON string, which is no longer than any other JSON for it.
template <class Text>
void append_quoted(std::string_view text, Text& out) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789abcdef";
  out += '"';
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t at = special.find(c); at != std::string_view::npos) {
      out += {'\\', letters[at]};
    } else {
      out += {'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
    }
  }
  out += '"';
}

void end_result(const RequestItems::Item& item, WipedText& answer) {
  if (!item.ref.empty()) answer.append(R"(,"ref":)").append(item.ref);
  answer += "},";
}

}  // namespace

bool is_key_name(std::string_view name) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= 64 && name[0] != '.' && std::ranges::all_of(name, plain);
}

class RequestItems::Reader {
 public:
  explicit Reader(RequestItems& request) : request_(request) {}

  void take(const JsonValue& value) {
    if (value.depth == 1) {
      if (value.name != "items" || value.kind != JsonValue::array || found_) refuse();
      found_ = true;
    } else if (value.depth == 2) {
      start_item(value);
    } else if (value.depth == 3) {
      take_field(value);
    }
  }

  void finish() {
    if (!found_) refuse();
    end_item();
  }

 private:
  enum Field : std::uint8_t { ciphertext = 1, aad = 2, ref = 4, info = 8 };

  [[noreturn]] static void refuse() {
    throw Error(R"(expected an object whose only member is the array "items")");
  }

  void fail(const char* cause) {
    Item& item = request_.items_.back();
    if (item.fault == nullptr) item.fault = cause;
  }

  void start_item(const JsonValue& value) {
    end_item();
    if (request_.items_.size() == max_request_items) throw TooMany();
    request_.items_.emplace_back();
    seen_ = 0;
    if (value.kind != JsonValue::object) fail("an item is an object");
  }

  void end_item() {
    if (!request_.items_.empty() && (seen_ & ciphertext) == 0) fail("ciphertext is missing");
  }

  void take_field(const JsonValue& value) {
    Item& item = request_.items_.back();
    if (value.name == "ciphertext") {
      if (is_new(ciphertext, value)) item.ciphertext = decode_message(value);
    } else if (value.name == "aad") {
      if (is_new(aad, value)) item.aad = decode(value, "aad is not base64");
    } else if (value.name == "info") {
      if (is_new(info, value)) item.info = decode(value, "info is not base64");
    } else if (value.name != "ref") {
      fail("an item has only ciphertext, aad, info and ref");
    } else if (is_new(ref, value)) {
      if (value.kind >= JsonValue::object) return fail("ref is a string or a number");
      std::string& refs = request_.refs_;
      const std::size_t start = refs.size();
      if (value.kind == JsonValue::string) {
        append_quoted(value.text, refs);
      } else {
        refs += value.text;
      }
      item.ref = std::string_view(refs).substr(start);
    }
  }

  /// A null counts as absent.
  bool is_new(Field field, const JsonValue& value) {
    if (value.kind == JsonValue::null) return false;
    const bool repeated = (seen_ & field) != 0;
    if (repeated) fail("a field is given twice");
    seen_ |= field;
    return !repeated;
  }

  Bytes decode(const JsonValue& value, const char* cause, Encoding encoding = Encoding::base64) {
    const std::size_t start = request_.bytes_.size();
    if (value.kind != JsonValue::string || !read_encoded(value.text, encoding, request_.bytes_)) {
      fail(cause);
    }
    return Bytes(request_.bytes_).subspan(start);
  }

  // Items come from different senders, so no item's spelling may decide how another is read.
  Bytes decode_message(const JsonValue& value) {
    return value.kind == JsonValue::string && looks_like_hex(value.text)
               ? decode(value, "ciphertext has an odd number of hex digits", Encoding::hex)
               : decode(value, "ciphertext is not base64");
  }

  RequestItems& request_;
  bool found_ = false;
  unsigned seen_ = 0;
};

RequestItems::RequestItems(std::string_view body) {
  // Neither buffer outgrows the text that it comes from, so the views stay put.
  bytes_.reserve(body.size() / 4 * 3);
  refs_.reserve(body.size());
  Reader reader(*this);
  read_json(body, false, [&](const JsonValue& value) { reader.take(value); });
  reader.finish();
}

void begin_answer(WipedText& answer) { answer = R"({"results":[)"; }

void add_plaintext(const RequestItems::Item& item, Bytes plaintext, WipedText& answer) {
  answer += R"({"plaintext":")";
  append_base64(plaintext, answer);
  answer += '"';
  end_result(item, answer);
}

void add_error(const RequestItems::Item& item, std::string_view cause, WipedText& answer) {
  answer += R"({"error":)";
  append_quoted(cause, answer);
  end_result(item, answer);
}

void end_answer(WipedText& answer) {
  if (answer.back() == ',') answer.pop_back();
  answer += "]}\n";
}

WipedText error_answer(std::string_view cause) {
  WipedText answer = R"({"error":)";
  append_quoted(cause, answer);
  return answer += "}\n";
}

}  // namespace modlane::service
