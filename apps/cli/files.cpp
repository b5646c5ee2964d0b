#include "files.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "modlane/status.hpp"

namespace modlane::cli {

std::string digest(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data()) ==
      nullptr) {
    throw Error("OpenSSL has no SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

void checkpoint_failed(int cause, const char* verb, const std::string& name) {
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("cannot {} the checkpoint {}", verb, name));
}

bool is_open_as(const std::filesystem::path& path, int descriptor) {
  struct stat named{};
  struct stat open{};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &open) == 0 &&
         named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

bool lock(int descriptor) {
  return ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace modlane::cli
