// Which reduction a modulus gets.
#pragma once

#include <gmp.h>

#include <string>

#include "kernels/backend.hpp"
#include "modlane/engine.hpp"

namespace modlane::host {

struct Analysis {
  Status status = Status::ok;
  kernels::Request request{};
};

Analysis analyse(mpz_srcptr m, const Options& options);

// The reason behind Status::reduction_does_not_fit.
std::string why_unfit(Reduction reduction);

}  // namespace modlane::host
