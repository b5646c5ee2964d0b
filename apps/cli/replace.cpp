#include "replace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "files.hpp"

namespace modlane::cli {

int replace_file(const std::filesystem::path& path, std::string_view text,
                 const std::function<void(int)>& prepare) {
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = ::mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return errno;
  prepare(descriptor);
  int cause = write_all(descriptor, text);
  if (cause == 0 && ::fsync(descriptor) != 0) cause = errno;
  if (::close(descriptor) != 0 && cause == 0) cause = errno;
  if (cause == 0 && ::rename(temporary.c_str(), path.c_str()) != 0) cause = errno;
  if (cause == 0) {
    sync_folder_of(path);
  } else {
    ::unlink(temporary.c_str());
  }
  return cause;
}

}  // namespace modlane::cli
