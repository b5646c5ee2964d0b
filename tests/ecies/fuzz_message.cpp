// libFuzzer's target for messages: the first two bytes choose an envelope, and the rest is tried as
// a message, and then as a plaintext.
#include <algorithm>
#include <cstdlib>

#include "apps/ecies/envelope.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane::ecies;
  if (size < 2) return 0;
  const modlane::Bytes input(data + 2, size - 2);
  const auto bit = [&](unsigned place) { return (data[1] >> place & 1U) != 0; };
  const std::size_t aead = data[0] % 7;
  const Envelope envelope{
      .aead = static_cast<Aead>(aead),
      .nonce_bytes = std::array<std::size_t, 7>{12, 16, 12, 24, 16, 16, 16}.at(aead),
      .sends_nonce = bit(0),
      .tag_first = bit(1),
      .point_bytes = bit(2) ? 32U : 65U,
      .prefix = std::vector<std::uint8_t>(bit(3) ? 5 : 0, 1)};
  const std::vector<std::uint8_t> secret(envelope.secret_bytes(), 7);
  const modlane::Bytes aad = bit(4) ? input : modlane::Bytes();
  Cipher cipher(envelope.aead, envelope.nonce_bytes);

  if (const auto parts = envelope.split(input)) {
    std::vector<std::uint8_t> out(parts->body.size());
    const bool forged = envelope.open(cipher, secret, *parts, aad, out);
    if (forged || std::ranges::any_of(out, std::identity())) std::abort();
  }
  std::vector<std::uint8_t> message(input.size() + envelope.overhead());
  std::vector<std::uint8_t> out(input.size());
  envelope.seal(cipher, secret, std::vector<std::uint8_t>(envelope.point_bytes), input, aad,
                message);
  const bool opened = envelope.open(cipher, secret, envelope.split(message).value(), aad, out);
  if (!opened || !std::ranges::equal(out, input)) std::abort();
  return 0;
}
