// libFuzzer's target for the service's requests, and for the spellings of messages.
#include <cstdlib>
#include <optional>

#include "apps/service/messages.hpp"
#include "modlane/status.hpp"
#include "modlane/support/encoding.hpp"
#include "modlane/support/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane;
  using namespace modlane::service;
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  WipedText text;
  if (WipedBytes bytes; read_base64(body, bytes)) {
    append_base64(bytes, text);
    if (text != body) std::abort();
  }
  for (const Encoding encoding : {Encoding::base64, Encoding::base64url, Encoding::hex}) {
    WipedBytes bytes;
    if (!read_encoded(body, encoding, bytes) && !bytes.empty()) std::abort();
    bytes.assign(data, data + size);
    text.clear();
    append_encoded(bytes, encoding, text);
    WipedBytes again;
    if (!read_encoded(text, encoding, again) || again != bytes) std::abort();
  }

  std::optional<RequestItems> items;
  try {
    items.emplace(body);
  } catch (const Error&) {
    return 0;
  }
  begin_answer(text);
  for (std::size_t i = 0; i < items->size(); ++i) {
    const RequestItems::Item& item = (*items)[i];
    if (item.fault != nullptr) {
      add_error(item, item.fault, text);
    } else {
      add_plaintext(item, i % 2 == 0 ? item.ciphertext : item.info.value_or(item.aad), text);
    }
  }
  end_answer(text);
  // No ref may break out of its result.
  std::size_t results = 0;
  read_json(text, false, [&](const JsonValue& value) { results += value.depth == 2 ? 1 : 0; });
  if (results != items->size()) std::abort();
  return 0;
}
