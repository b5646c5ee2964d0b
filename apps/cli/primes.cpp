#include <fmt/format.h>

#include "commands.hpp"
#include "modlane/prime_search.hpp"
#include "output.hpp"

namespace modlane::cli {

Exit run_primes(const Request& request) {
  const Engine engine(request.engine);
  bool any = false;
  for (const Reduction form : prime_forms) {
    if (request.form != Reduction::automatic && request.form != form) continue;
    unsigned found = 0;
    find_primes(engine, form, request.bits, [&](const std::string& prime) {
      write_out(prime + "\n");
      any = true;
      return ++found < request.count;
    });
  }
  if (!any) write_err(fmt::format("modlane: there is no such prime of {} bits\n", request.bits));
  return any ? Exit::done : Exit::items_failed;
}

}  // namespace modlane::cli
