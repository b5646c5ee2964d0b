// A batch: the curve work through the engine, and then each message's hashes and cipher.
#include <algorithm>

#include "apps/ecies/ed25519.hpp"
#include "apps/ecies/formats.hpp"
#include "apps/ecies/schedule.hpp"

namespace modlane::ecies {
namespace {

constexpr std::size_t fewest_items_per_thread = 64;

void check_lengths(const ByteStrings& messages, const ByteStrings& aad) {
  if (!aad.shared() && aad.size() != messages.size()) {
    throw Error("there are " + std::to_string(messages.size()) + " messages, but AAD for " +
                std::to_string(aad.size()));
  }
}

bool acceptable(const Recipe& recipe, Bytes body, Bytes aad) {
  return (recipe.takes_aad || aad.empty()) &&
         std::max(body.size(), aad.size()) <= max_message_bytes;
}

/// Calls work(cipher, item) for every item, with a cipher per thread.
template <class Work>
void for_each_item(const Engine& engine, const Envelope& envelope, std::size_t count,
                   const Work& work) {
  const std::size_t team =
      std::clamp<std::size_t>(count / fewest_items_per_thread, 1, engine.threads());
  engine.share_out(team, [&](std::size_t part) {
    Cipher cipher(envelope.aead, envelope.nonce_bytes);
    for (std::size_t i = count * part / team; i < count * (part + 1) / team; ++i) work(cipher, i);
  });
}

/// Each item's keys, from its ephemeral point as sent and its shared point.
class Secrets {
 public:
  Secrets(const Engine& engine, const Curve& curve, const Recipe& recipe, ByteStrings points,
          ByteStrings shared)
      : recipe_(recipe), points_(points), shared_(shared) {
    if (recipe.hashed) recoded_ = decode_points(engine, curve, points, *recipe.hashed);
  }

  [[nodiscard]] bool ok(std::size_t item) const { return !shared_[item].empty(); }
  [[nodiscard]] ShortSecret operator[](std::size_t item) const {
    ShortSecret secret(recipe_.envelope.secret_bytes());
    recipe_.derive(recoded_ ? (*recoded_)[item] : points_[item], shared_[item], secret.room());
    return secret;
  }

 private:
  const Recipe& recipe_;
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
  places_.push_back({total_, size, false});
  total_ += size;
}

void Messages::allocate() { bytes_.resize(total_); }

Room Messages::room(std::size_t item) {
  return Room(bytes_).subspan(places_[item].offset, places_[item].size);
}

Decryptor::Decryptor(const Scheme& scheme, PrivateKey key)
    : key_(std::move(key)),
      recipe_(std::make_shared<Recipe>(make_recipe(scheme, key_.curve(), public_key_of(key_)))) {}

bool Decryptor::takes_aad() const { return recipe_->takes_aad; }

Messages Decryptor::decrypt(const Engine& engine, const ByteStrings& messages,
                            const ByteStrings& aad) const {
  check_lengths(messages, aad);
  const Envelope& envelope = recipe_->envelope;
  Messages plaintexts;
  // A malformed message keeps an empty point, which the engine fails.
  std::vector<Bytes> points(messages.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto parts = envelope.split(messages[i]);
    const bool whole = parts && acceptable(*recipe_, parts->body, aad[i]);
    if (whole) points[i] = parts->point;
    plaintexts.add(whole ? parts->body.size() : 0);
  }
  plaintexts.allocate();
  const Multiples shared(engine, key_.curve(), key_.scalar(), points, recipe_->shared);
  const Secrets secrets(engine, key_.curve(), *recipe_, points, shared.strings());
  for_each_item(engine, envelope, points.size(), [&](Cipher& cipher, std::size_t i) {
    plaintexts.places_[i].ok =
        secrets.ok(i) && envelope.open(cipher, secrets[i].bytes(), *envelope.split(messages[i]),
                                       aad[i], plaintexts.room(i));
  });
  return plaintexts;
}

Encryptor::Encryptor(const Scheme& scheme, Curve curve, Bytes recipient)
    : curve_(std::move(curve)),
      recipient_(checked_public_key(curve_, recipient)),
      recipe_(std::make_shared<Recipe>(make_recipe(scheme, curve_, recipient_))) {}

bool Encryptor::takes_aad() const { return recipe_->takes_aad; }

std::size_t Encryptor::overhead() const { return recipe_->envelope.overhead(); }

Messages Encryptor::encrypt(const Engine& engine, const ByteStrings& plaintexts,
                            const ByteStrings& aad) const {
  check_lengths(plaintexts, aad);
  const Envelope& envelope = recipe_->envelope;
  Messages messages;
  for (std::size_t i = 0; i < plaintexts.size(); ++i) {
    const bool fits = acceptable(*recipe_, plaintexts[i], aad[i]);
    messages.add(fits ? plaintexts[i].size() + envelope.overhead() : 0);
    messages.places_[i].ok = fits;
  }
  messages.allocate();
  const CurveResults scalars = random_scalars(curve_, plaintexts.size());
  const Multiples ephemerals(engine, curve_, scalars, {}, recipe_->sent);
  const Multiples shared(engine, curve_, scalars, recipient_, recipe_->shared);
  const ByteStrings points = ephemerals.strings();
  const Secrets secrets(engine, curve_, *recipe_, points, shared.strings());
  for_each_item(engine, envelope, points.size(), [&](Cipher& cipher, std::size_t i) {
    if (!secrets.ok(i)) throw Error("internal error: there is no shared point");
    if (!messages.ok(i)) return;
    envelope.seal(cipher, secrets[i].bytes(), points[i], plaintexts[i], aad[i], messages.room(i));
  });
  return messages;
}

}  // namespace modlane::ecies
