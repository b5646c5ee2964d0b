// The steps of hashing to a curve (RFC 9380). Time depends only on the lengths of the messages.
#pragma once

#include <string_view>

#include "apps/curves/chunk.hpp"
#include "modlane/support/hash.hpp"

namespace modlane::curves {

struct HashSuite {
  std::string_view stem;  // Of its ID, which ends in RO_ or NU_.
  std::string_view curve;
  support::Hash hash;
  std::size_t element_bytes;  // The RFC's L.
  int z;                      // The map's non-square. ristretto255 takes none, and has no NU_.
  unsigned elements = 2;

  // By its ID, or for RO_ by its curve's name. Throws Error otherwise.
  static HashSuite named(std::string_view name);
};

// expand_message_xmd.
class MessageExpander {
 public:
  // Throws Error if the tag is empty.
  MessageExpander(support::Hash hash, Bytes dst);

  // Fills at most 255 digests.
  void expand(Bytes message, support::MutableBytes out) const;

 private:
  support::Hash hash_;
  support::Hasher after_zeros_;
  std::vector<std::uint8_t> tag_;  // With its length.
};

// Computes X, Y and Z. Without an expander, the messages are the uniform bytes themselves.
Results hash_to_points(const Chunk& chunk, const HashSuite& suite, const MessageExpander* expander,
                       const ByteStrings& messages);

}  // namespace modlane::curves
