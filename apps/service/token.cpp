#include "apps/service/token.hpp"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "modlane/files.hpp"
#include "modlane/hex.hpp"
#include "modlane/support/openssl.hpp"
#include "modlane/text.hpp"

namespace modlane::service {
namespace {

constexpr std::size_t shortest_token = 16;

/// Whoever can write the file can choose the token, and so have any message decrypted.
void refuse_if_others_can_write(const std::filesystem::path& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return;
  if ((file.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Error("others can write the token file " + shown_file(path) + "; run chmod 600 on it");
  }
  // In a folder such as /tmp, anyone could have put it there.
  struct stat folder{};
  if (file.st_uid != 0 && file.st_uid != ::geteuid() &&
      ::stat((path.parent_path() / ".").c_str(), &folder) == 0 && (folder.st_mode & S_IWOTH) != 0) {
    throw Error("the token file " + shown_file(path) + " is another user's, in a shared folder");
  }
}

/// Lower-case words after a folder, as in /run/service_bearer_token, are a name however long.
bool may_be_token(const std::filesystem::path& path) {
  const bool words = std::ranges::none_of(path.filename().string(), [](unsigned char c) {
    return std::isdigit(c) != 0 || std::isupper(c) != 0;
  });
  return looks_like_secret(path.native()) && !(words && path.has_parent_path());
}

}  // namespace

Token::Token(std::string_view text) : hash_(support::sha256({support::bytes_of(text)})) {}

Token Token::read(const std::string& path) {
  refuse_if_others_can_write(path);
  return parse_secret_file(path, max_file_bytes, [](std::string_view text) {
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
  if (may_be_token(path)) {
    throw Error(
        "there is no such token file, and its name looks like a token; put the token in a file, or "
        "give a name such as modlane.token to have one generated");
  }
  WipedBytes random(32);
  require_openssl(RAND_priv_bytes(random.data(), 32) == 1);
  WipedText text(2 * random.size() + 1, '\n');
  write_hex_digits(random, text.data());
  return create_secret_file(path, text);
}

bool Token::operator==(const Token& other) const {
  const Bytes hash = hash_.bytes();
  return CRYPTO_memcmp(other.hash_.bytes().data(), hash.data(), hash.size()) == 0;
}

std::vector<Grant> read_grants(const Config& config,
                               const std::function<void(const std::string&)>& generated) {
  std::vector<Grant> grants{{Token::read(config.settings.token_file)}};
  for (const auto& [name, limited] : config.tokens) {
    const std::string place = "token " + printable(name) + ": ";
    for (const std::string& key : limited.keys) {
      if (!config.keys.contains(key)) throw Error(place + "there is no key " + printable(key));
    }
    if (Token::generate(limited.file)) generated(limited.file);
    const Token token = Token::read(limited.file);
    if (std::ranges::count(grants, token, &Grant::token) != 0) {
      throw Error(place + "it is the same as another token, so its limit would not hold");
    }
    grants.push_back({token, limited.keys});
  }
  return grants;
}

}  // namespace modlane::service
