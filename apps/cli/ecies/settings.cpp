#include "ecies/settings.hpp"

#include "modlane/text.hpp"
#include "option_values.hpp"

namespace modlane::cli {
namespace {

using Text = const std::string&;

/// `names` are in the order of the enumeration.
template <class Choice>
Choice choice(Text text, std::initializer_list<std::string_view> names) {
  return static_cast<Choice>(read_choice(text, names));
}

bool flag(Text text) { return choice<bool>(text, {"false", "true"}); }

std::string from_hex(Text text) {
  const std::string_view digits = without_hex_prefix(text);
  std::vector<std::uint8_t> bytes(digits.size() / 2);
  if (!read_hex(digits, bytes)) throw Error("expected pairs of hex digits");
  return {bytes.begin(), bytes.end()};
}

void set_info(KeySettings& key, Text info) {
  if (!key.scheme.info.empty()) throw Error("info and info-hex exclude each other");
  key.scheme.info = info;
}

constexpr unsigned most = 0xffffffff;

constexpr Setting<KeySettings> for_keys[]{
    {"format", "F", "hpke, eciespy, tink, apple or geth",
     [](KeySettings& to, Text text) {
       to.scheme.format = choice<ecies::Format>(text, {"hpke", "eciespy", "tink", "apple", "geth"});
       to.has_format = true;
     }},
    {"key", "FILE", "The recipient's key: PEM, DER or hex",
     [](KeySettings& to, Text text) { to.file = text; }},
    {"curve", "NAME", "The curve of a key in hex; eciespy also has ed25519",
     [](KeySettings& to, Text text) {
       to.ed25519 = ::strcasecmp(text.c_str(), "ed25519") == 0;
       if (!to.ed25519) to.curve.emplace(text);
     }},
    {"kdf", "HASH", "sha256 (default), sha384 or sha512; tink and apple also have sha1 and sha224",
     [](KeySettings& to, Text text) {
       to.scheme.kdf = choice<ecies::Hash>(text, {"sha1", "sha224", "sha256", "sha384", "sha512"});
     }},
    {"aead", "NAME", "aes128gcm, aes256gcm, chacha20poly1305 (hpke) or xchacha20poly1305 (eciespy)",
     [](KeySettings& to, Text text) {
       to.scheme.aead = choice<ecies::Aead>(
           text, {"aes128gcm", "aes256gcm", "chacha20poly1305", "xchacha20poly1305"});
     }},
    {"info", "TEXT", "HPKE's info, Tink's context, or geth's s1", set_info},
    {"info-hex", "HEX", "The same for any bytes",
     [](KeySettings& to, Text text) { set_info(to, from_hex(text)); }},
    {"key-id", "N", "tink, hpke: messages start with Tink's prefix for this key id",
     [](KeySettings& to, Text text) { to.scheme.key_id = read_count(text, 0, most); }},
    {"salt-hex", "HEX", "tink: the key's HKDF salt",
     [](KeySettings& to, Text text) { to.scheme.salt = from_hex(text); }},
    {"compressed", "", "eciespy, tink: the ephemeral point is sent compressed",
     [](KeySettings& to, Text text) { to.scheme.compressed = flag(text); }},
    {"compressed-kdf", "", "eciespy: the KDF takes compressed points",
     [](KeySettings& to, Text text) { to.scheme.compressed_kdf = flag(text); }},
    {"short-nonce", "", "eciespy: the GCM nonce has 12 bytes, not 16",
     [](KeySettings& to, Text text) { to.scheme.short_nonce = flag(text); }},
    {"zero-iv", "", "apple: the algorithms without VariableIV in their name",
     [](KeySettings& to, Text text) { to.scheme.zero_iv = flag(text); }},
};

constexpr Setting<ServiceSettings> for_service[]{
    {"address", "IP", "Where to listen (default: 127.0.0.1); beyond loopback, TLS is required",
     [](ServiceSettings& to, Text text) { to.address = text; }},
    {"port", "P", "Default: 8427; 0 takes a free one",
     [](ServiceSettings& to, Text text) { to.port = read_count(text, 0, 65535); }},
    {"token-file", "FILE", "The bearer token; generated if absent (default: modlane.token)",
     [](ServiceSettings& to, Text text) { to.token_file = text; }},
    {"tls-cert", "FILE", "The certificate chain, as PEM",
     [](ServiceSettings& to, Text text) { to.tls_certificate = text; }},
    {"tls-key", "FILE", "Its private key, as PEM",
     [](ServiceSettings& to, Text text) { to.tls_key = text; }},
    {"delay-us", "N", "Microseconds that an item waits for a fuller batch (default: 1000)",
     [](ServiceSettings& to, Text text) { to.delay_us = read_count(text, 0, 10'000'000); }},
    {"timeout", "N", "Seconds for a client to send headers or a body, or to read (default: 30)",
     [](ServiceSettings& to, Text text) { to.timeout_s = read_count(text, 1, 3600); }},
    {"queue-bytes", "N", "Requests that wait, before 429 is answered (default: 67108864)",
     [](ServiceSettings& to, Text text) { to.queue_bytes = read_count(text, 1, most); }},
    {"connections", "N", "Open connections, before the stalest is closed (default: 1024)",
     [](ServiceSettings& to, Text text) { to.connections = read_count(text, 1, 65536); }},
};

}  // namespace

std::span<const Setting<KeySettings>> key_settings() { return for_keys; }
std::span<const Setting<ServiceSettings>> service_settings() { return for_service; }

}  // namespace modlane::cli
