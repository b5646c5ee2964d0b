// RFC 9180 in modlane::ecies: contexts in all four modes, set up in batches. The key's curve gives
// the KEM. For one message per context in base mode, ecies.hpp is simpler and faster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modlane/curves.hpp"
#include "modlane/ecies_scheme.hpp"
#include "modlane/wiped.hpp"

namespace modlane::hpke {

using ecies::Aead;
using ecies::Hash;

/// It views the caller's bytes, which only the call that takes it needs.
struct Setup {
  Hash kdf = Hash::sha256;
  Aead aead = Aead::aes128gcm;
  Bytes info{};
  Bytes psk{};  ///< At least 32 bytes and an id, for the two PSK modes; else neither.
  Bytes psk_id{};
};

/// One end of a stream of messages. It cannot be copied, as a copy would repeat nonces.
class Context {
 public:
  struct State;
  explicit Context(std::unique_ptr<State> state);
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// The encapsulated key, which the sender passes to the recipient.
  [[nodiscard]] Bytes enc() const;
  /// The sender's next message.
  [[nodiscard]] std::vector<std::uint8_t> seal(Bytes plaintext, Bytes aad = {});
  /// The recipient's next plaintext. After a failure, the same message is still expected.
  [[nodiscard]] std::optional<WipedBytes> open(Bytes ciphertext, Bytes aad = {});
  /// At most 255 times the length of the KDF's hash.
  [[nodiscard]] WipedBytes export_secret(Bytes context, std::size_t length) const;

 private:
  std::unique_ptr<State> state_;
};

/// A context for each of `ephemerals`, which come from random_scalars() and serve once only.
/// `sender` selects the two authenticated modes. Throws Error for a bad `recipient`.
std::vector<Context> setup_senders(const Engine& engine, const Curve& curve, Bytes recipient,
                                   const Setup& setup, const ByteStrings& ephemerals,
                                   const std::optional<PrivateKey>& sender = {});

/// A context for each of `encs` that is valid. The public key `sender` selects the two
/// authenticated modes. Throws Error if it is bad.
std::vector<std::optional<Context>> setup_recipients(const Engine& engine, const PrivateKey& key,
                                                     const Setup& setup, const ByteStrings& encs,
                                                     std::optional<Bytes> sender = {});

/// DeriveKeyPair. The seed should have as much entropy as a private key.
PrivateKey derive_key(const Curve& curve, Bytes seed);

}  // namespace modlane::hpke
