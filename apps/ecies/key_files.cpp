// Reads a recipient's key from a user's file, and the options that say how to use it.
#include <fmt/core.h>

#include <algorithm>

#include "apps/ecies/formats.hpp"
#include "apps/ecies/key_schedule.hpp"
#include "modlane/ecies_keys.hpp"
#include "modlane/files.hpp"
#include "modlane/key_files.hpp"
#include "modlane/text.hpp"

namespace modlane::ecies {
namespace {

/// Returns nothing unless the text is one word in hex.
WipedBytes only_hex(std::string_view text) {
  const std::string_view digits = without_hex_prefix(only_word(text));
  WipedBytes bytes((digits.size() + 1) / 2);
  return read_hex(digits, bytes) ? bytes : WipedBytes();
}

/// Ethereum's libraries keep their keys in hex, and mean this curve.
std::optional<Curve> curve_for_hex(const KeySettings& key) {
  const Format format = key.scheme.format;
  if (key.curve || (format != Format::eciespy && format != Format::geth)) {
    return key.curve;
  }
  return Curve("secp256k1");
}

PrivateKey parse_private(std::string_view text, const KeySettings& key) {
  const bool bare = !only_hex(text).empty() && parse_keys(text, key.curve).empty();
  return PrivateKey::parse(bytes_of(text), bare ? curve_for_hex(key) : key.curve);
}

/// `own` is the scheme that the file has for the key.
Scheme scheme_for(const KeySettings& key, std::optional<Scheme> own = {}) {
  const Scheme& given = key.scheme;
  if (!own) {
    if (!key.has_format) {
      throw Error(R"(--format is required, or "format" in a config; only a keyset has its own)");
    }
    return given;
  }
  const Format format = given.format == Format::tink ? Format::tink : Format::hpke;
  if (given != Scheme{.format = format, .info = given.info}) {
    throw Error("a Tink keyset has its own format and options, and takes only an info");
  }
  own->info = given.info;
  return *own;
}

std::vector<Key> parse_all_private(std::string_view text, const KeySettings& key) {
  std::vector<Key> keys;
  for (const StoredKey& each : parse_keys(text, key.curve)) {
    keys.push_back({secret_of(each), scheme_for(key, each.scheme)});
  }
  if (!keys.empty()) return keys;
  const Scheme scheme = scheme_for(key);
  return {{parse_private(text, key), scheme}};
}

/// Any string would pass for an x25519 or x448 point, a private key too, and nobody could read what
/// was encrypted to that. A real public key is in the subgroup of order l, and so is fixed by the
/// scalars 5l - 1 and 3l - 1, which clamping leaves alone.
bool is_public_key(const Curve& curve, Bytes point) {
  const Engine engine({.threads = 1});
  if (!curve.montgomery()) return decode_points(engine, curve, point).ok();
  const Integer number = parse_expression(
      curve.name() == "x25519"
          ? "5 * (2^252 + 0x14def9dea2f79cd65812631a5cf5d3ed) - 1"
          : "3 * (2^446 - 0x8335dc163bb124b65129c96fde933d8d723a70aadc873d6d54a7bb0d) - 1");
  std::vector<std::uint8_t> scalar(curve.scalar_bytes());
  mpz_export(scalar.data(), nullptr, -1, 1, 0, 0, number.get_mpz_t());
  const CurveResults image = multiply(engine, curve, scalar, point);
  return image.ok() && std::ranges::equal(image[0], point);
}

/// Returns nothing for hex that can only be a private key.
std::optional<PublicKey> parse_hex_point(WipedBytes point, const KeySettings& key) {
  const std::optional<Curve> given = curve_for_hex(key);
  if (given && given->weierstrass()) {
    if (point.size() <= given->scalar_bytes()) return std::nullopt;
    // Ethereum leaves out the first byte.
    if (point.size() == 2 * given->field_bytes()) point.insert(point.begin(), 4);
  }
  for (const Curve& curve : given ? std::vector{*given} : curves_of(key.scheme.format)) {
    if (is_public_key(curve, Bytes(point))) return PublicKey{curve, {point.begin(), point.end()}};
  }
  throw Error(
      fmt::format("the hex is no public key on {}; give the line that keygen or pubkey prints{}",
                  given ? given->name() : "this format's curves",
                  given && !key.curve ? ", and --curve for another curve" : ""));
}

std::vector<std::uint8_t> public_part(const StoredKey& key, bool is_public) {
  return key.secret && !is_public ? public_key_of(*key.secret) : point_of(key);
}

PublicKey parse_public_hex(std::string_view text, const KeySettings& key, bool is_public) {
  const WipedBytes hex = only_hex(text);
  if (hex.empty()) {
    throw Error("no key was found: expected PEM, DER, JWK, a Tink keyset, or one line of hex");
  }
  // With --curve, such hex is how decrypt takes a private key. Some of those are valid points too.
  if (!is_public && key.curve && (hex.size() == 32 || hex.size() == 56)) {
    throw Error(
        "this hex may be a private key or a public one; give a public key with --to, and get that "
        "of a private key from modlane pubkey");
  }
  // Signatures have rules of their own for keys, and whatever else takes one checks it.
  if (is_public && key.curve && key.curve->name() == "ed25519" && hex.size() == 32) {
    return {*key.curve, {hex.begin(), hex.end()}};
  }
  if (const auto found = parse_hex_point(hex, key)) return *found;
  const PrivateKey secret = parse_private(text, key);
  // Meant as x25519's public key, it would give messages that nobody can read.
  if (!key.curve) {
    throw Error("this is a private key, or a public one that needs --to and --curve x25519");
  }
  return {secret.curve(), public_part({secret.curve(), secret}, is_public)};
}

PublicKey parse_public(std::string_view text, const KeySettings& key, bool is_public) {
  const std::vector<StoredKey> keys = parse_keys(text, key.curve);
  if (keys.empty()) {
    const Scheme scheme = scheme_for(key);
    const PublicKey found = parse_public_hex(text, key, is_public);
    return {found.curve, found.point, scheme};
  }
  const StoredKey& chosen = main_key(keys);
  return {chosen.curve, public_part(chosen, is_public), scheme_for(key, chosen.scheme)};
}

using Text = const std::string&;

/// `names` are in the order of the enumeration.
template <class Choice>
Choice choice(Text text, std::span<const std::string_view> names) {
  return static_cast<Choice>(read_choice(text, {names.begin(), names.end()}));
}

bool flag(Text text) { return read_choice(text, {"false", "true"}) == 1; }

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

constexpr Setting<KeySettings> settings[]{
    {"format", "F", "hpke, eciespy, tink, apple or geth; a Tink keyset needs none",
     [](KeySettings& to, Text text) {
       to.scheme.format = choice<Format>(text, format_names);
       to.has_format = true;
     }},
    {"key", "FILE", "The recipient's key: PEM, DER, JWK, hex or a Tink keyset",
     [](KeySettings& to, Text text) { to.file = text; }},
    {"curve", "NAME", "The curve of a key in hex; eciespy also has ed25519",
     [](KeySettings& to, Text text) { to.curve.emplace(text); }},
    {"kdf", "HASH", "sha256 (default), sha384 or sha512; tink and apple also have sha1 and sha224",
     [](KeySettings& to, Text text) { to.scheme.kdf = choice<Hash>(text, hash_names); }},
    {"aead", "NAME",
     "aes128gcm, aes256gcm, chacha20poly1305, xchacha20poly1305, aes128ctr-hmac or aes256ctr-hmac",
     [](KeySettings& to, Text text) { to.scheme.aead = choice<Aead>(text, aead_names); }},
    {"info", "TEXT", "HPKE's info, Tink's context, or geth's s1", set_info},
    {"info-hex", "HEX", "The same for any bytes",
     [](KeySettings& to, Text text) { set_info(to, from_hex(text)); }},
    {"key-id", "N", "tink, hpke: messages start with Tink's prefix for this key id",
     [](KeySettings& to, Text text) { to.scheme.key_id = read_count(text, 0, 0xffffffff); }},
    {"legacy-prefix", "", "tink, hpke: the prefix is that of a LEGACY or CRUNCHY key",
     [](KeySettings& to, Text text) { to.scheme.legacy_prefix = flag(text); }},
    {"bare-point", "", "tink: the ephemeral point lacks its first byte",
     [](KeySettings& to, Text text) { to.scheme.bare_point = flag(text); }},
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

}  // namespace

std::span<const Setting<KeySettings>> key_settings() { return settings; }

bool KeyOptions::repeats(const Setting<KeySettings>& setting) {
  return setting.name == "key" || setting.name == "key-id";
}

void KeyOptions::add(const Setting<KeySettings>& setting, const std::string& text) {
  setting.set(common_, text);
  if (setting.name == "key") add_file(text);
  if (setting.name == "key-id") ids_.push_back(common_.scheme.key_id);
}

std::vector<KeySettings> KeyOptions::files() const {
  if (!ids_.empty() && !files_.empty() && ids_.size() != files_.size()) {
    throw Error("give one key-id for each key, in the same order");
  }
  std::vector<KeySettings> all(files_.size(), common_);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].file = files_[i];
    if (!ids_.empty()) all[i].scheme.key_id = ids_[i];
  }
  return all;
}

std::vector<Key> read_keys(const KeySettings& key) {
  return parse_secret_file(key.file, max_key_file_bytes,
                           [&](std::string_view text) { return parse_all_private(text, key); });
}

std::vector<Key> read_keys(std::span<const KeySettings> files) {
  std::vector<Key> keys;
  for (const KeySettings& file : files)
    std::ranges::move(read_keys(file), std::back_inserter(keys));
  return keys;
}

PrivateKey read_private_key(const KeySettings& key) {
  return parse_secret_file(key.file, max_key_file_bytes,
                           [&](std::string_view text) { return parse_private(text, key); });
}

PublicKey read_public_key(const KeySettings& key, KeyKind kind) {
  return parse_secret_file(key.file, max_key_file_bytes, [&](std::string_view text) {
    return parse_public(text, key, kind == KeyKind::public_key);
  });
}

}  // namespace modlane::ecies
