// modlane::ecies: batches of messages to one recipient, in other libraries' formats. hpke.hpp has
// the rest of RFC 9180. Bad data fails its own item, and misuse throws Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "modlane/curves.hpp"
#include "modlane/ecies_scheme.hpp"
#include "modlane/wiped.hpp"

namespace modlane::ecies {

/// A longer plaintext or AAD fails its item.
inline constexpr std::size_t max_message_bytes = std::size_t{1} << 30;

/// What to tell users about any message that does not open, as no cause is kept.
inline constexpr const char* decryption_failed = "decryption failed";

struct CipherSuite;

/// The named curves that a format is defined on.
std::vector<Curve> curves_of(Format format);

/// eciespy also has Ed25519, with the keys of RFC 8032.
inline Curve ed25519() { return Curve("ed25519"); }
/// Throws Error unless the key has 32 bytes.
inline PrivateKey ed25519_key(Bytes seed) { return {ed25519(), seed}; }

/// An item's own info, which takes the place of its scheme's.
using Info = std::optional<Bytes>;

/// A private key, and the scheme of the messages to it.
struct Key {
  PrivateKey secret;
  Scheme scheme{};
};

/// What a call computed, in input order. It is wiped when it goes.
class Messages {
 public:
  [[nodiscard]] std::size_t size() const { return places_.size(); }
  /// Why an item failed is not kept, so that no sender can learn it.
  [[nodiscard]] bool ok(std::size_t item) const { return places_.at(item).ok; }
  /// Throws Error if the item failed.
  [[nodiscard]] Bytes operator[](std::size_t item) const&;
  void operator[](std::size_t item) && = delete;  // It would outlive its storage.
  /// Which of the decryptor's keys opened the item, if it is ok.
  [[nodiscard]] std::size_t key(std::size_t item) const { return places_.at(item).key; }

 private:
  friend class Decryptor;
  friend class Encryptor;
  struct Place {
    std::size_t offset;
    std::size_t size;
    bool ok;
    std::uint32_t key;
  };

  void add(std::size_t size);
  void allocate();
  [[nodiscard]] std::span<std::uint8_t> output(std::size_t item);

  std::vector<Place> places_;
  std::size_t total_ = 0;
  WipedBytes bytes_;
};

/// A decryptor never changes, so copies are cheap and threads may share one.
class Decryptor {
 public:
  /// Throws Error if the format does not have the key's curve or one of the options.
  Decryptor(const Scheme& scheme, PrivateKey key);
  /// The newest key comes first. A message goes to the keys whose prefix it has, and then to each
  /// key without a prefix, until one opens it. Also throws Error if there is no key.
  explicit Decryptor(std::span<const Key> keys);

  /// AAD is shared or per item, and `info` is empty or per item. An item fails if it comes with
  /// one of them, and its key's format has none.
  [[nodiscard]] Messages decrypt(const Engine& engine, const ByteStrings& messages,
                                 const ByteStrings& aad = Bytes(),
                                 std::span<const Info> info = {}) const;
  /// Whether the format of any key does.
  [[nodiscard]] bool takes_aad() const;
  [[nodiscard]] bool takes_info() const;
  /// Uncompressed. Keys are counted in the order in which they were given.
  [[nodiscard]] Bytes public_key(std::size_t key) const;

 private:
  struct Entry;
  std::shared_ptr<const std::vector<Entry>> entries_;
};

/// An encryptor never changes either. Every message gets an ephemeral key of its own.
class Encryptor {
 public:
  /// Also throws Error if `recipient` is not a public key on the curve.
  Encryptor(const Scheme& scheme, Curve curve, Bytes recipient);

  [[nodiscard]] Messages encrypt(const Engine& engine, const ByteStrings& plaintexts,
                                 const ByteStrings& aad = Bytes(),
                                 std::span<const Info> info = {}) const;
  [[nodiscard]] bool takes_aad() const;
  [[nodiscard]] bool takes_info() const;
  /// The bytes that a message has beyond its plaintext.
  [[nodiscard]] std::size_t overhead() const;

 private:
  Curve curve_;
  std::vector<std::uint8_t> recipient_;
  std::shared_ptr<const CipherSuite> suite_;
};

}  // namespace modlane::ecies
