// The JSON of a request to decrypt, and of its answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "modlane/curve_items.hpp"
#include "modlane/support/base64.hpp"

namespace modlane::service {

inline constexpr std::size_t max_request_bytes = std::size_t{32} << 20;
inline constexpr std::size_t max_request_items = 100'000;

/// A key's name goes into URLs and metrics as it is, so it is plain.
bool is_key_name(std::string_view name);
inline constexpr const char* key_name_rule =
    "a key's name is 1 to 64 letters, digits, '-', '_' or '.'";

/// The items of one request. They view this object's storage.
class RequestItems {
 public:
  struct Item {
    Bytes ciphertext;
    Bytes aad;
    std::optional<Bytes> info;
    std::string_view ref;         ///< The client's reference as JSON, if any.
    const char* fault = nullptr;  ///< Why the item is malformed, if it is.
  };
  struct TooMany {};

  /// Throws TooMany, or Error with the cause if the request as a whole is malformed.
  explicit RequestItems(std::string_view body);
  RequestItems(const RequestItems&) = delete;
  RequestItems& operator=(const RequestItems&) = delete;
  ~RequestItems() = default;

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] const Item& operator[](std::size_t item) const { return items_[item]; }

 private:
  class Reader;

  WipedBytes bytes_;
  std::string refs_;
  std::vector<Item> items_;
};

/// An answer is begun, gets a result for each item in turn, and is ended.
void begin_answer(WipedText& answer);
void add_plaintext(const RequestItems::Item& item, Bytes plaintext, WipedText& answer);
void add_error(const RequestItems::Item& item, std::string_view cause, WipedText& answer);
void end_answer(WipedText& answer);

/// The answer to a request that fails as a whole.
WipedText error_answer(std::string_view cause);

}  // namespace modlane::service
