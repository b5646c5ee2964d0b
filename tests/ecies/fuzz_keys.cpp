// libFuzzer's target for the readers of keys, points and config files. An input's first byte picks
// one. Each may refuse the rest with an Error of one line.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "apps/curves/der.hpp"
#include "modlane/files.hpp"
#include "modlane/key_files.hpp"
#include "modlane/service.hpp"
#include "modlane/support/base64.hpp"
#include "modlane/support/descriptor.hpp"
#include "modlane/support/json_tree.hpp"

namespace modlane {
namespace {

bool same_tree(const JsonNode& a, const JsonNode& b) {
  return a.kind == b.kind && a.name == b.name && a.text == b.text &&
         std::ranges::equal(a.children, b.children, same_tree);
}

// Hiding the strings from the parser may not change them.
void key_file(std::string_view text) {
  if (!text.starts_with('{')) return static_cast<void>(parse_keys(text));
  if (!same_tree(read_secret_json(text), read_json_tree(text, false))) std::abort();
  if (parse_keys(text).empty()) std::abort();
}

// Base64 would keep the fuzzer from seeing inside a key.
void tink_key(std::string_view type, Bytes value) {
  WipedText text = R"({"key":[{"status":"ENABLED","outputPrefixType":"TINK","keyData":{"typeUrl":)";
  text.append(R"("type.googleapis.com/google.crypto.tink.)").append(type).append(R"(","value":")");
  append_base64(value, text);
  text += R"("}}]})";
  if (!main_key(parse_keys(text)).scheme) std::abort();
}

void spki_point(Bytes der) {
  constexpr std::array<std::uint8_t, 5> x25519{6, 3, 0x2b, 0x65, 0x6e};
  const Bytes point = curves::without_spki(der, x25519);
  if (point.data() + point.size() != der.data() + der.size()) std::abort();
}

void config_file(std::string_view text) {
  const Descriptor file(::memfd_create("input", MFD_CLOEXEC), "no memory file");
  if (write_all(file.get(), text) != 0) std::abort();
  const service::Config config =
      service::read_config("/proc/self/fd/" + std::to_string(file.get()));
  if (config.keys.empty()) std::abort();
}

}  // namespace
}  // namespace modlane

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane;
  if (size == 0) return 0;
  const Bytes bytes(data + 1, size - 1);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  try {
    if (data[0] == 'k') key_file(text);
    if (data[0] == 'e') tink_key("EciesAeadHkdfPrivateKey", bytes);
    if (data[0] == 'E') tink_key("EciesAeadHkdfPublicKey", bytes);
    if (data[0] == 'h') tink_key("HpkePrivateKey", bytes);
    if (data[0] == 's') spki_point(bytes);
    if (data[0] == 'c') config_file(text);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find('\n') != std::string_view::npos) std::abort();
  }
  return 0;
}
