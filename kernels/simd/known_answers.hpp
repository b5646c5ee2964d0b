// A check on first use, for machine code that the test suite may never have run.
#pragma once

#include "kernels/backend.hpp"

namespace modlane::kernels {

// Whether a CPU back end's products and squares agree with GMP's in every lane, at a size for each
// kind of Montgomery kernel. It does not ask whether the back end is usable.
bool gives_known_answers(const Backend& backend);

}  // namespace modlane::kernels
