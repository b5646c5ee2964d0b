#include "ecies/token.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>

#include "ecies/settings.hpp"
#include "modlane/files.hpp"
#include "modlane/hex.hpp"

namespace modlane::cli {

constexpr std::size_t shortest_token = 16;

Token::Token(std::string_view text) {
  if (EVP_Digest(text.data(), text.size(), hash_.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw Error("OpenSSL could not hash the token");
  }
}

Token Token::read(const std::string& path) {
  return parse_secret_file(path, max_service_file_bytes, [](std::string_view text) {
    const std::string_view word = only_word(text);
    const auto allowed = [](unsigned char c) { return c > ' ' && c < 0x7f; };
    // What follows a # without a space before it may be part of the token.
    const bool cut_short = !word.empty() && text.substr(word.end() - text.begin()).starts_with('#');
    if (word.empty() || cut_short || !std::ranges::all_of(word, allowed)) {
      throw Error("expected one token of printable ASCII, without spaces, ',', ';' or '#'");
    }
    if (word.size() < shortest_token) {
      throw Error("a token has at least 16 characters; delete the file to have one generated");
    }
    return Token(word);
  });
}

bool Token::generate(const std::string& path) {
  WipedBytes random(32);
  if (RAND_priv_bytes(random.data(), 32) != 1) throw Error("OpenSSL could not give random bytes");
  WipedText text(2 * random.size() + 1, '\n');
  write_hex_digits(random, text.data());
  return create_secret_file(path, text);
}

bool Token::matches(std::string_view text) const {
  return CRYPTO_memcmp(Token(text).hash_.data(), hash_.data(), hash_.size()) == 0;
}

}  // namespace modlane::cli
