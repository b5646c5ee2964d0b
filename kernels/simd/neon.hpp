#pragma once

#include "kernels/backend.hpp"

namespace modlane::kernels {

const Backend& neon_backend();

}  // namespace modlane::kernels
