// Which of the CPU's back ends `auto` takes.
#pragma once

#include "kernels/backend.hpp"

namespace modlane::host {

const kernels::Backend& fastest_on_cpu();

}  // namespace modlane::host
