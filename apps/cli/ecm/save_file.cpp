#include "ecm/save_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "files.hpp"
#include "modlane/status.hpp"
#include "output.hpp"

namespace modlane::cli {
namespace {

int open_to_save(const std::string& path, bool append) {
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_EXCL);
  const int descriptor = ::open(path.c_str(), flags, 0666);
  if (descriptor < 0 && errno == EEXIST) {
    throw Error("the save file " + in_quotes(path) + " already exists; -savea appends to it");
  }
  return descriptor;
}

}  // namespace

SaveFile::SaveFile(const std::string& path, bool append)
    : failure_("cannot write " + in_quotes(path)), file_(open_to_save(path, append), failure_) {
  // A line that was cut short must not spoil the next. A pipe is never opened for reading, which
  // would hide that its reader has gone.
  if (::lseek(file_.get(), 0, SEEK_END) <= 0) return;
  std::ifstream file(path, std::ios::binary);
  if (char last = 0; file.seekg(-1, std::ios::end).get(last) && last != '\n') write("\n");
}

void SaveFile::write(std::string_view lines) const {
  if (const int cause = write_all(file_.get(), lines)) fail(cause);
}

void SaveFile::sync() const {
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL) fail(errno);
}

void SaveFile::fail(int cause) const {
  throw std::system_error(cause, std::generic_category(), failure_);
}

}  // namespace modlane::cli
