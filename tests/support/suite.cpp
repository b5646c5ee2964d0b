#include "tests/support/suite.hpp"

#include <cstdlib>

#include "tests/support/encodings.hpp"
#include "tests/support/models.hpp"

namespace modlane::test {
namespace {

std::vector<const kernels::Backend*> selected;

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value == nullptr ? "" : value;
}

std::vector<const kernels::Backend*> known_backends() {
  std::vector<const kernels::Backend*> all = backends_and_encodings();
  all.insert(all.end(), {&model_32_bits(), &model_52_bits(), &model_64_bits()});
  return all;
}

bool select_backends(std::string_view name) {
  for (const kernels::Backend* backend : known_backends()) {
    if (!name.empty() && backend->name() != name) continue;
    if (backend->why_unusable().empty()) {
      selected.push_back(backend);
    } else {
      skipped().insert(std::string(backend->name()).append(": ").append(backend->why_unusable()));
    }
  }
  if (selected.empty() && skipped().empty()) {
    skipped().insert(std::string(name) + ": not in this build");
  }
  return !selected.empty();
}

const std::vector<const kernels::Backend*>& selected_backends() { return selected; }

bool& emulated() {
  static bool on = false;
  return on;
}

std::set<std::string>& skipped() {
  static std::set<std::string> reasons;
  return reasons;
}

}  // namespace modlane::test
