// X25519 and X448 (RFC 7748).
#pragma once

#include "apps/curves/chunk.hpp"

namespace modlane::curves {

void run_ladders(const Chunk& chunk, const ByteStrings& scalars, const ByteStrings& points);

// These come from the tables of edwards25519, in place of a ladder.
void x25519_public_keys(const Chunk& chunk, const ByteStrings& scalars);

// Writes each u in [0, p).
void decode_u(const Chunk& chunk, const ByteStrings& points);

}  // namespace modlane::curves
