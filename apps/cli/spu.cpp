#include "modlane/spu.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <system_error>

#include "commands.hpp"
#include "descriptor.hpp"
#include "files.hpp"
#include "output.hpp"
#include "replace.hpp"

namespace modlane::cli {
namespace {

// A failure leaves what the file held. A device, a pipe and a new file hold nothing.
void write_file(const std::string& path, std::string_view bytes) {
  const std::string failure = "cannot write " + in_quotes(path);
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666), failure);
  struct stat old{};
  ::fstat(file.get(), &old);
  const auto keep_mode = [&](int fresh) { ::fchmod(fresh, old.st_mode & 0777); };
  const int cause = S_ISREG(old.st_mode) && old.st_size != 0
                        ? replace_file(std::filesystem::canonical(path), bytes, keep_mode)
                        : write_all(file.get(), bytes);
  if (cause != 0) throw std::system_error(cause, std::generic_category(), failure);
}

}  // namespace

Exit run_spu_emit(const Request& request) {
  const SpuImage image = spu_image(TextFormula(request.formula), *request.modulus, request.engine);
  const std::string& bytes = request.elf ? image.elf : image.listing;
  if (request.file.value_or("-") == "-") {
    write_out(bytes);
  } else {
    write_file(*request.file, bytes);
  }
  return Exit::done;
}

}  // namespace modlane::cli
