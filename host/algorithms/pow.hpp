#pragma once

#include "host/schedule/call.hpp"

namespace modlane::host {

// The call's operands are base and exponent; its formula is chosen here.
Results run_pow(Call call, bool vartime);

}  // namespace modlane::host
