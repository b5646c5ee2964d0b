#include "modlane/spu.hpp"

#include <fstream>
#include <system_error>

#include "commands.hpp"
#include "output.hpp"

namespace modlane::cli {

Exit run_spu_emit(const Request& request) {
  const SpuImage image = spu_image(TextFormula(request.formula), *request.modulus, request.engine);
  const std::string& bytes = request.elf ? image.elf : image.listing;
  if (request.file.value_or("-") == "-") {
    write_out(bytes);
  } else if (!(std::ofstream(*request.file, std::ios::binary) << bytes << std::flush)) {
    const std::string cause = std::generic_category().message(errno);
    throw Error("cannot write " + printable(*request.file, 200) + ": " + cause);
  }
  return Exit::done;
}

}  // namespace modlane::cli
