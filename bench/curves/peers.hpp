// ECDH by other libraries. Each gets its inputs in its own form beforehand, unless reading them is
// how it validates a point.
#pragma once

#include <functional>
#include <vector>

#include "modlane/curves.hpp"

namespace modlane::bench {

// Writes the secret of each scalar and uncompressed point, back to back, to fill `secrets`.
using Agreement = std::function<void(std::vector<std::uint8_t>& secrets)>;

struct EcdhPeer {
  const char* name;
  Agreement (*prepare)(const Curve& curve, const CurveResults& scalars,
                       const CurveResults& points);  // Null if it is not installed.
};

EcdhPeer crypto_mb();
EcdhPeer libsecp256k1();

}  // namespace modlane::bench
