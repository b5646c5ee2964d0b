// The work of groups.cpp by other libraries.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace modlane::bench {

using String = std::vector<std::uint8_t>;
using Column = std::vector<String>;
using Columns = std::vector<Column>;

// Fills the results of the first items. That of a valid signature stays empty, and any failure
// throws.
using PeerWork = std::function<void(Column& results)>;

struct GroupPeer {
  const char* name;
  // Null if it is not installed. The inputs outlive the work.
  PeerWork (*prepare)(const Columns& inputs) = nullptr;
};

struct GroupPeers {
  GroupPeer p256_keys{"OpenSSL"};
  GroupPeer recovery{"libsecp256k1"}, bip340{"libsecp256k1"};
  GroupPeer x25519_keys{"libsodium"}, ed25519{"libsodium"}, ristretto255{"libsodium"};
  GroupPeer mb_p256_keys{"crypto_mb"}, mb_x25519_keys{"crypto_mb"};
  GroupPeer mb_p256_signing{"crypto_mb"}, mb_ed25519{"crypto_mb"};
};
GroupPeers group_peers();

// The public keys, the messages and their signatures. It needs libsecp256k1.
Columns bip340_signed(const Column& keys, const Column& messages);

}  // namespace modlane::bench
