#pragma once

#include "host/schedule/call.hpp"

namespace modlane::host {

// The call has one operand, and BasicFormulas::inv as its formula.
Results run_inv(Call call);

}  // namespace modlane::host
