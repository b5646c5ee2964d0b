#include <csignal>
#include <exception>

#include "arguments.hpp"
#include "modlane/text.hpp"
#include "output.hpp"

int main(int argc, char** argv) {
  using namespace modlane::cli;
  // A closed pipe or a file size limit is then a failed write like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(parse_arguments({argv + 1, argv + argc})());
  } catch (const std::exception& error) {
    write_err("modlane: " + modlane::printable(error.what(), 1000) + "\n");
    return static_cast<int>(Exit::trouble);
  }
}
