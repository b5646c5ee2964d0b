#pragma once

#include <optional>
#include <string>

#include "commands.hpp"
#include "modlane/curves.hpp"

namespace modlane::cli {

/// What the command line asks of a command on a curve.
struct CurveRequest {
  Options engine;
  std::optional<Curve> curve;
  std::optional<std::string> key;  ///< The file to read, or for keygen to write.
  std::optional<PointForm> form;
  bool raw = false;
  bool low_s = false;
  std::string file = "-";
};

Exit run_ecdh(const CurveRequest& request);
Exit run_sign(const CurveRequest& request);
Exit run_verify(const CurveRequest& request);
Exit run_keygen(const CurveRequest& request);
Exit run_pubkey(const CurveRequest& request);

}  // namespace modlane::cli
