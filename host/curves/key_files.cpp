#include "host/curves/key_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <system_error>

#include "modlane/hex.hpp"
#include "modlane/text.hpp"

namespace modlane::curves {
namespace {

struct File {
  explicit File(int opened) : descriptor(opened) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor >= 0) ::close(descriptor);
  }

  int descriptor;
};

[[noreturn]] void fail(const char* verb, const std::filesystem::path& path, int cause) {
  throw Error(std::string("cannot ") + verb + " " + shown(path) + ": " +
              std::generic_category().message(cause));
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(count);
  }
  return true;
}

// PEM; hex, also with colons or line ends; or base64, which has capitals and no dot.
bool looks_like_key(std::string_view name) {
  const auto is_hex = [](unsigned char c) {
    return std::isxdigit(c) != 0 || std::isspace(c) != 0 || c == ':';
  };
  const auto is_base64 = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::isspace(c) != 0 || c == '+' || c == '/' || c == '=';
  };
  const auto capitals = std::ranges::count_if(name, [](char c) { return c >= 'A' && c <= 'Z'; });
  return name.find("PRIVATE KEY") != std::string_view::npos ||
         (name.size() >= 32 && std::ranges::all_of(without_hex_prefix(name), is_hex)) ||
         (name.size() >= 43 && capitals >= 6 && std::ranges::all_of(name, is_base64));
}

}  // namespace

std::string shown(const std::filesystem::path& path) {
  if (looks_like_key(path.native())) {
    return "the key file (its name looks like a key; give the file that holds it)";
  }
  return "'" + printable(path.native(), 200) + "'";
}

Bytes read_file(const std::filesystem::path& path, std::span<std::uint8_t> room) {
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor < 0) fail("read", path, errno);
  std::size_t filled = 0;
  while (filled < room.size()) {
    const ssize_t count = ::read(file.descriptor, &room[filled], room.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("read", path, errno);
    if (count > 0) filled += count;
  }
  return room.first(filled);
}

void write_new_file(const std::filesystem::path& path, std::string_view text) {
  constexpr mode_t mode = S_IRUSR | S_IWUSR;
  const File file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file.descriptor < 0 && errno == EEXIST) {
    throw Error(shown(path) + " already exists; a key never overwrites a file");
  }
  if (file.descriptor < 0) fail("write", path, errno);
  if (!write_all(file.descriptor, text) || ::fsync(file.descriptor) != 0) {
    const int cause = errno;
    ::unlink(path.c_str());
    fail("write", path, cause);
  }
  // Its name is in the folder, which some file systems and permissions do not let us sync.
  const File folder(::open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.descriptor >= 0) ::fsync(folder.descriptor);
}

}  // namespace modlane::curves
