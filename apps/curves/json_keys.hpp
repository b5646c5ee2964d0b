// Keys in JSON: those of RFC 7517, and Tink's keysets.
#pragma once

#include "modlane/key_files.hpp"
#include "modlane/support/json_tree.hpp"

namespace modlane::curves {

std::vector<StoredKey> read_jwks(const JsonNode& root);
std::vector<StoredKey> read_tink_keyset(const JsonNode& root);

// Both throw Error unless the object has such a member. The bytes are in base64.
std::string_view text_member(const JsonNode& object, std::string_view name);
WipedBytes bytes_member(const JsonNode& object, std::string_view name);

// Coordinates may have any number of leading zeros. On other than Weierstrass curves, x is the
// whole point.
std::vector<std::uint8_t> join_coordinates(const Curve& curve, Bytes x, Bytes y);
// Throws Error if there is a scalar, and the point is not its public key.
StoredKey key_pair(const Curve& curve, Bytes point, std::optional<Bytes> scalar);

}  // namespace modlane::curves
