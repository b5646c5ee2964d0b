#include "apps/curves/json_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modlane/curves.hpp"
#include "modlane/support/encoding.hpp"

namespace modlane::curves {
namespace {

// RFC 7518, section 6.2, and RFC 8037.
StoredKey read_jwk(const JsonNode& jwk) {
  const std::string_view type = text_member(jwk, "kty");
  if (type != "EC" && type != "OKP") throw Error(R"(the JWK's "kty" is neither EC nor OKP)");
  const Curve curve(text_member(jwk, "crv"));
  const WipedBytes y = !curve.weierstrass() ? WipedBytes() : bytes_member(jwk, "y");
  const std::vector<std::uint8_t> point = join_coordinates(curve, bytes_member(jwk, "x"), y);
  if (jwk.find("d") == nullptr) return key_pair(curve, point, {});
  return key_pair(curve, point, bytes_member(jwk, "d"));
}

}  // namespace

std::vector<StoredKey> read_jwks(const JsonNode& root) {
  const JsonNode* const set = root.find("keys");
  if (set == nullptr) return {read_jwk(root)};
  if (set->kind != JsonValue::array || set->children.empty()) {
    throw Error(R"("keys" holds no list of JWKs)");
  }
  std::vector<StoredKey> keys;
  std::ranges::transform(set->children, std::back_inserter(keys), read_jwk);
  return keys;
}

std::string_view text_member(const JsonNode& object, std::string_view name) {
  const JsonNode* const member = object.find(name);
  if (member == nullptr || member->kind >= JsonValue::object) {
    throw Error(fmt::format(R"(the key has no "{}")", name));
  }
  return member->text;
}

WipedBytes bytes_member(const JsonNode& object, std::string_view name) {
  WipedBytes bytes;
  if (!read_encoded(text_member(object, name), Encoding::base64, bytes)) {
    throw Error(fmt::format(R"(the key's "{}" is not base64)", name));
  }
  return bytes;
}

std::vector<std::uint8_t> join_coordinates(const Curve& curve, Bytes x, Bytes y) {
  if (!curve.weierstrass()) return {x.begin(), x.end()};
  std::vector<std::uint8_t> point{4};
  for (Bytes each : {x, y}) {
    while (!each.empty() && each.front() == 0) each = each.subspan(1);
    if (each.size() > curve.field_bytes()) throw Error("the key is too long for " + curve.name());
    point.resize(point.size() + curve.field_bytes());
    std::ranges::copy_backward(each, point.end());
  }
  return point;
}

StoredKey key_pair(const Curve& curve, Bytes point, std::optional<Bytes> scalar) {
  if (!scalar) return {.curve = curve, .point = {point.begin(), point.end()}};
  const PrivateKey secret(curve, *scalar);
  const CurveResults own = multiply_base(Engine({.threads = 1}), curve, secret.scalar());
  if (!std::ranges::equal(own[0], point)) {
    throw Error("the key is damaged: its private and public parts do not match");
  }
  return {curve, secret};
}

}  // namespace modlane::curves
