// What sets the formats apart: their envelope, and how keys come from the two points.
#pragma once

#include <functional>

#include "apps/ecies/envelope.hpp"
#include "modlane/ecies.hpp"

namespace modlane::ecies {

struct CipherSuite {
  Envelope envelope;
  bool takes_aad = false;
  bool takes_info = false;
  PointForm sent = PointForm::uncompressed;  ///< The ephemeral point in a message.
  std::optional<PointForm> hashed{};         ///< Its form for `derive`, if that is another.
  PointForm shared = PointForm::x;
  /// Fills `secret`, which has the envelope's secret_bytes() and starts as zeros. An item's `info`
  /// takes the place of the scheme's.
  std::function<void(Bytes ephemeral, Bytes shared, Info info, MutableBytes secret)> derive{};
};

/// `recipient` is uncompressed. Throws Error if the format lacks the curve or an option.
CipherSuite make_suite(const Scheme& scheme, const Curve& curve, Bytes recipient);

}  // namespace modlane::ecies
