// A batch: the curve work through the engine, and then each message's hashes and cipher.
#include <algorithm>

#include "apps/ecies/formats.hpp"
#include "apps/ecies/key_schedule.hpp"

namespace modlane::ecies {
namespace {

constexpr std::size_t fewest_items_per_thread = 64;

void check_lengths(const ByteStrings& messages, const ByteStrings& aad,
                   std::span<const Info> info) {
  const auto require = [&](const char* what, std::size_t count) {
    if (count == messages.size()) return;
    throw Error("there are " + std::to_string(messages.size()) + " messages, but " + what +
                " for " + std::to_string(count));
  };
  if (!aad.shared()) require("AAD", aad.size());
  if (!info.empty()) require("info", info.size());
}

Info info_at(std::span<const Info> info, std::size_t item) {
  return info.empty() ? std::nullopt : info[item];
}

bool acceptable(const CipherSuite& suite, Bytes body, Bytes aad, Info info) {
  return (suite.takes_aad || aad.empty()) && (suite.takes_info || !info || info->empty()) &&
         std::max(body.size(), aad.size()) <= max_message_bytes;
}

/// Calls work(cipher, item) for every item, with a cipher per thread.
template <class Work>
void for_each_item(const Engine& engine, const Envelope& envelope, std::size_t count,
                   const Work& work) {
  const std::size_t threads =
      std::clamp<std::size_t>(count / fewest_items_per_thread, 1, engine.threads());
  engine.share_out(threads, [&](std::size_t part) {
    Cipher cipher(envelope.aead, envelope.nonce_bytes);
    for (std::size_t i = count * part / threads; i < count * (part + 1) / threads; ++i)
      work(cipher, i);
  });
}

/// Each item's keys, from its ephemeral point as sent and its shared point.
class MessageKeys {
 public:
  MessageKeys(const Engine& engine, const Curve& curve, const CipherSuite& suite,
              ByteStrings points, ByteStrings shared)
      : suite_(suite), points_(points), shared_(shared) {
    if (suite.hashed) recoded_ = decode_points(engine, curve, points, *suite.hashed);
  }

  [[nodiscard]] bool ok(std::size_t item) const { return !shared_[item].empty(); }
  /// A bare point lacks the first byte.
  [[nodiscard]] Bytes sent(std::size_t item) const {
    return points_[item].last(suite_.envelope.point_bytes);
  }
  [[nodiscard]] ShortSecret of(std::size_t item, Info info) const {
    ShortSecret secret(suite_.envelope.secret_bytes());
    suite_.derive(recoded_ ? (*recoded_)[item] : sent(item), shared_[item], info,
                  secret.writable());
    return secret;
  }

 private:
  const CipherSuite& suite_;
  ByteStrings points_;
  ByteStrings shared_;
  std::optional<CurveResults> recoded_;
};

}  // namespace

Bytes Messages::operator[](std::size_t item) const& {
  if (!ok(item)) throw Error("item " + std::to_string(item) + " failed");
  return Bytes(bytes_).subspan(places_[item].offset, places_[item].size);
}

void Messages::add(std::size_t size) {
  places_.push_back({total_, size, false, 0});
  total_ += size;
}

void Messages::allocate() { bytes_.resize(total_); }

MutableBytes Messages::output(std::size_t item) {
  return MutableBytes(bytes_).subspan(places_[item].offset, places_[item].size);
}

struct Decryptor::Entry {
  /// Opens those of the messages that are still closed and are for this key.
  void open(const Engine& engine, const ByteStrings& messages, const ByteStrings& aad,
            std::span<const Info> info, Messages& plaintexts) const;

  PrivateKey secret;
  std::vector<std::uint8_t> point;
  CipherSuite suite;
  std::uint32_t number;
};

void Decryptor::Entry::open(const Engine& engine, const ByteStrings& messages,
                            const ByteStrings& aad, std::span<const Info> info,
                            Messages& plaintexts) const {
  const Envelope& envelope = suite.envelope;
  std::vector<std::size_t> items;
  std::vector<Bytes> points;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const auto parts = plaintexts.ok(i) ? std::nullopt : envelope.split(messages[i]);
    if (!parts || !acceptable(suite, parts->body, aad[i], info_at(info, i))) continue;
    plaintexts.places_[i].size = parts->body.size();
    plaintexts.places_[i].key = number;
    items.push_back(i);
    points.push_back(parts->point);
  }
  if (items.empty()) return;
  const CurveResults shared =
      multiply(engine, secret.curve(), secret.scalar(), points, suite.shared);
  const MessageKeys keys(engine, secret.curve(), suite, points, shared);
  for_each_item(engine, envelope, items.size(), [&](Cipher& cipher, std::size_t at) {
    const std::size_t i = items[at];
    plaintexts.places_[i].ok =
        keys.ok(at) && envelope.open(cipher, keys.of(at, info_at(info, i)).bytes(),
                                     *envelope.split(messages[i]), aad[i], plaintexts.output(i));
  });
}

Decryptor::Decryptor(const Scheme& scheme, PrivateKey key)
    : Decryptor(std::array{Key{std::move(key), scheme}}) {}

Decryptor::Decryptor(std::span<const Key> keys) {
  if (keys.empty()) throw Error("there is no key to decrypt with");
  std::vector<Entry> entries;
  for (const auto& [secret, scheme] : keys) {
    const std::vector<std::uint8_t> point = public_key_of(secret);
    entries.push_back({secret, point, make_suite(scheme, secret.curve(), point),
                       static_cast<std::uint32_t>(entries.size())});
  }
  entries_ = std::make_shared<const std::vector<Entry>>(std::move(entries));
}

bool Decryptor::takes_aad() const {
  return std::ranges::any_of(*entries_, [](const Entry& each) { return each.suite.takes_aad; });
}

bool Decryptor::takes_info() const {
  return std::ranges::any_of(*entries_, [](const Entry& each) { return each.suite.takes_info; });
}

Bytes Decryptor::public_key(std::size_t key) const { return entries_->at(key).point; }

Messages Decryptor::decrypt(const Engine& engine, const ByteStrings& messages,
                            const ByteStrings& aad, std::span<const Info> info) const {
  check_lengths(messages, aad, info);
  std::size_t overhead = SIZE_MAX;
  for (const Entry& each : *entries_) overhead = std::min(overhead, each.suite.envelope.overhead());
  // Each item has room for the longest plaintext that any key could give.
  Messages plaintexts;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::size_t size = messages[i].size();
    plaintexts.add(std::min(size - std::min(size, overhead), max_message_bytes));
  }
  plaintexts.allocate();
  for (const bool prefixed : {true, false}) {
    for (const Entry& each : *entries_) {
      if (each.suite.envelope.prefix.empty() != prefixed) {
        each.open(engine, messages, aad, info, plaintexts);
      }
    }
  }
  return plaintexts;
}

Encryptor::Encryptor(const Scheme& scheme, Curve curve, Bytes recipient)
    : curve_(std::move(curve)),
      recipient_(checked_public_key(curve_, recipient)),
      suite_(std::make_shared<CipherSuite>(make_suite(scheme, curve_, recipient_))) {}

bool Encryptor::takes_aad() const { return suite_->takes_aad; }

bool Encryptor::takes_info() const { return suite_->takes_info; }

std::size_t Encryptor::overhead() const { return suite_->envelope.overhead(); }

Messages Encryptor::encrypt(const Engine& engine, const ByteStrings& plaintexts,
                            const ByteStrings& aad, std::span<const Info> info) const {
  check_lengths(plaintexts, aad, info);
  const Envelope& envelope = suite_->envelope;
  Messages messages;
  for (std::size_t i = 0; i < plaintexts.size(); ++i) {
    const bool fits = acceptable(*suite_, plaintexts[i], aad[i], info_at(info, i));
    messages.add(fits ? plaintexts[i].size() + envelope.overhead() : 0);
    messages.places_[i].ok = fits;
  }
  messages.allocate();
  const CurveResults scalars = random_scalars(curve_, plaintexts.size());
  const CurveResults ephemerals = multiply_base(engine, curve_, scalars, suite_->sent);
  const CurveResults shared = multiply(engine, curve_, scalars, recipient_, suite_->shared);
  const ByteStrings points(ephemerals);
  const MessageKeys keys(engine, curve_, *suite_, points, shared);
  for_each_item(engine, envelope, points.size(), [&](Cipher& cipher, std::size_t i) {
    if (!keys.ok(i)) throw Error("internal error: there is no shared point");
    if (!messages.ok(i)) return;
    envelope.seal(cipher, keys.of(i, info_at(info, i)).bytes(), keys.sent(i), plaintexts[i], aad[i],
                  messages.output(i));
  });
  return messages;
}

}  // namespace modlane::ecies
