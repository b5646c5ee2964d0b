#pragma once

#include <string>
#include <string_view>

#include "modlane/status.hpp"
#include "tests/support/catch.hpp"

namespace modlane::test {

inline void check_names(std::string_view message, std::string_view cause) {
  CAPTURE(message, cause);
  CHECK(message.find(cause) != std::string_view::npos);
}

/// Checks that the call throws an Error that names the cause.
template <class Call>
void check_refused(Call call, std::string_view cause) {
  std::string message = "nothing was thrown";
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    message = error.what();
  }
  check_names(message, cause);
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace modlane::test
