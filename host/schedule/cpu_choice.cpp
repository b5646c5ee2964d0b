#include "host/schedule/cpu_choice.hpp"

namespace modlane::host {

const kernels::Backend& fastest_on_cpu() {
  const kernels::Backend* fastest = kernels::all_backends().front();
  for (const kernels::Backend* each : kernels::all_backends()) {
    if (!each->offloads() && each->why_unusable().empty()) fastest = each;
  }
  return *fastest;
}

}  // namespace modlane::host
