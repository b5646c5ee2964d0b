// Tink's keysets for hybrid encryption. The JSON lists the keys, and each key is a Protocol Buffers
// message in base64. Field numbers are those of ecies_aead_hkdf.proto and hpke.proto.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "apps/curves/json_keys.hpp"
#include "modlane/status.hpp"

namespace modlane::curves {
namespace {

using ecies::Aead;
using ecies::Scheme;
using support::Hash;

// A message's fields, as views. One that is absent is 0 or empty.
class Proto {
 public:
  explicit Proto(Bytes rest) {
    while (!rest.empty()) {
      const std::uint64_t tag = take_varint(rest);
      const bool has_length = tag % 8 == 2;
      // Tink's keys have only these two wire types, and no repeated field.
      if ((!has_length && tag % 8 != 0) || fields_.contains(tag / 8)) damaged();
      const std::uint64_t value = take_varint(rest);
      if (has_length && value > rest.size()) damaged();
      fields_[tag / 8] = has_length ? Field{0, rest.first(value)} : Field{value, {}};
      if (has_length) rest = rest.subspan(value);
    }
  }

  [[nodiscard]] std::uint64_t number(unsigned field) const { return at(field).number; }
  [[nodiscard]] Bytes bytes(unsigned field) const { return at(field).bytes; }
  [[nodiscard]] std::string text(unsigned field) const {
    return {bytes(field).begin(), bytes(field).end()};
  }
  [[nodiscard]] Proto message(unsigned field) const { return Proto(bytes(field)); }

 private:
  struct Field {
    std::uint64_t number = 0;
    Bytes bytes;
  };

  [[noreturn]] static void damaged() { throw Error("its value is damaged"); }

  static std::uint64_t take_varint(Bytes& rest) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const std::uint64_t byte = rest.front();
      rest = rest.subspan(1);
      value |= (byte & 0x7fU) << shift;
      if (byte < 0x80) return value;
    }
    damaged();
  }

  [[nodiscard]] Field at(unsigned field) const {
    const auto found = fields_.find(field);
    return found == fields_.end() ? Field() : found->second;
  }

  std::map<std::uint64_t, Field> fields_;
};

[[noreturn]] void lacks(std::string_view what) {
  throw Error(fmt::format("modlane does not have its {}; disable the key to use the others", what));
}

// The meaning of an enumeration's value, where `known` are those of the values from `first` on.
template <class Meaning>
Meaning meaning_of(std::uint64_t value, unsigned first, std::initializer_list<Meaning> known,
                   std::string_view what) {
  if (value < first || value - first >= known.size()) lacks(what);
  return known.begin()[value - first];
}

bool is_tink_type(std::string_view url, std::string_view name) {
  return url == fmt::format("type.googleapis.com/google.crypto.tink.{}", name);
}

// From the template of the body's cipher.
Aead body_cipher(const Proto& dem) {
  const std::string type = dem.text(1);
  const Proto format = dem.message(2);
  if (is_tink_type(type, "XChaCha20Poly1305Key")) return Aead::xchacha20poly1305;
  if (is_tink_type(type, "AesGcmKey") && format.number(2) == 16) return Aead::aes128gcm;
  if (is_tink_type(type, "AesGcmKey") && format.number(2) == 32) return Aead::aes256gcm;
  if (is_tink_type(type, "AesCtrHmacAeadKey")) {
    const Proto ctr = format.message(1);
    const Proto mac = format.message(2);
    // The sizes of the AES key, the IV, the MAC's key and the tag, and then 3 for SHA-256.
    using Shape = std::array<std::uint64_t, 5>;
    const Shape shape{ctr.number(2), ctr.message(1).number(1), mac.number(2),
                      mac.message(1).number(2), mac.message(1).number(1)};
    if (shape == Shape{16, 16, 32, 16, 3}) return Aead::tink_aes128ctr_hmac;
    if (shape == Shape{32, 16, 32, 32, 3}) return Aead::tink_aes256ctr_hmac;
  }
  lacks("cipher");
}

StoredKey ecies_key(const Proto& key, std::optional<Bytes> scalar) {
  const Proto parameters = key.message(2);
  const Proto kem = parameters.message(1);
  const Curve curve(meaning_of(kem.number(1), 2, {"p256", "p384", "p521", "x25519"}, "curve"));
  const std::uint64_t form = parameters.number(3);
  if (form < 1 || form > 3) lacks("form of points");
  const std::initializer_list<Hash> hashes{Hash::sha1, Hash::sha384, Hash::sha256, Hash::sha512,
                                           Hash::sha224};
  StoredKey stored = key_pair(curve, join_coordinates(curve, key.bytes(3), key.bytes(4)), scalar);
  stored.scheme = Scheme{.format = ecies::Format::tink,
                         .kdf = meaning_of(kem.number(2), 1, hashes, "hash"),
                         .aead = body_cipher(parameters.message(2).message(2)),
                         .salt = kem.text(11),
                         .compressed = form == 2,
                         .bare_point = form == 3};
  return stored;
}

StoredKey hpke_key(const Proto& key, std::optional<Bytes> scalar) {
  const Proto suite = key.message(2);
  const Curve curve(meaning_of(suite.number(1), 1, {"x25519", "p256", "p384", "p521"}, "KEM"));
  StoredKey stored = key_pair(curve, key.bytes(3), scalar);
  stored.scheme = Scheme{
      .kdf = meaning_of(suite.number(2), 1, {Hash::sha256, Hash::sha384, Hash::sha512}, "hash"),
      .aead = meaning_of(suite.number(3), 1,
                         {Aead::aes128gcm, Aead::aes256gcm, Aead::chacha20poly1305}, "cipher")};
  return stored;
}

// Protocol Buffers' JSON allows both spellings of a name.
std::string_view spelling(const JsonNode& object, std::string_view usual, std::string_view other) {
  return object.find(other) == nullptr ? usual : other;
}

// An id of 0 is left out, and Tink for Java has written those from 2^31 on as negative numbers.
std::uint32_t id_member(const JsonNode& object, std::string_view name) {
  if (object.find(name) == nullptr) return 0;
  const std::string_view text = text_member(object, name);
  std::int64_t id = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), id);
  if (failure != std::errc() || end != text.end() || id < INT32_MIN || id > UINT32_MAX) {
    throw Error(fmt::format(R"("{}" is no id of 32 bits)", name));
  }
  return static_cast<std::uint32_t>(id);
}

StoredKey read_key_data(const JsonNode& data) {
  const std::string_view type = text_member(data, spelling(data, "typeUrl", "type_url"));
  const bool is_hpke = is_tink_type(type, "HpkePrivateKey") || is_tink_type(type, "HpkePublicKey");
  if (!is_hpke && !is_tink_type(type, "EciesAeadHkdfPrivateKey") &&
      !is_tink_type(type, "EciesAeadHkdfPublicKey")) {
    throw Error("it is no key for ECIES or HPKE");
  }
  const WipedBytes value = bytes_member(data, "value");
  const Proto whole(value);
  const bool is_private = type.ends_with("PrivateKey");
  const Proto key = is_private ? whole.message(2) : whole;
  if (whole.number(1) != 0 || key.number(1) != 0) lacks("version");
  const auto scalar = is_private ? std::optional(whole.bytes(3)) : std::nullopt;
  return is_hpke ? hpke_key(key, scalar) : ecies_key(key, scalar);
}

std::optional<StoredKey> read_entry(const JsonNode& entry, std::uint32_t id) {
  const std::string_view status = text_member(entry, "status");
  if (status == "DISABLED" || status == "DESTROYED") return std::nullopt;
  if (status != "ENABLED") throw Error("its status is not ENABLED, DISABLED or DESTROYED");
  const JsonNode* const data = entry.find(spelling(entry, "keyData", "key_data"));
  if (data == nullptr) throw Error(R"(the key has no "keyData")");
  StoredKey key = read_key_data(*data);
  const std::string_view prefix =
      text_member(entry, spelling(entry, "outputPrefixType", "output_prefix_type"));
  key.scheme->legacy_prefix = prefix == "LEGACY" || prefix == "CRUNCHY";
  if (key.scheme->legacy_prefix || prefix == "TINK") {
    key.scheme->key_id = id;
  } else if (prefix != "RAW") {
    lacks("kind of prefix");
  }
  return key;
}

}  // namespace

std::vector<StoredKey> read_tink_keyset(const JsonNode& root) {
  const JsonNode* const entries = root.find("key");
  if (entries == nullptr || entries->kind != JsonValue::array) {
    throw Error(
        root.find(spelling(root, "encryptedKeyset", "encrypted_keyset")) != nullptr
            ? "the Tink keyset is encrypted; write it in the clear with 'tinkey convert-keyset'"
            : "this JSON is no JWK and no Tink keyset");
  }
  const std::uint32_t primary = id_member(root, spelling(root, "primaryKeyId", "primary_key_id"));
  std::vector<StoredKey> keys;
  for (const JsonNode& entry : entries->children) {
    const std::uint32_t id = id_member(entry, spelling(entry, "keyId", "key_id"));
    try {
      if (std::optional<StoredKey> key = read_entry(entry, id)) {
        key->primary = id == primary;
        keys.push_back(std::move(*key));
      }
    } catch (const Error& error) {
      throw Error(fmt::format("Tink key {}: {}", id, error.what()));
    }
  }
  if (keys.empty()) throw Error("the Tink keyset has no enabled key");
  std::ranges::reverse(keys);  // Tink adds keys at the end.
  return keys;
}

}  // namespace modlane::curves
