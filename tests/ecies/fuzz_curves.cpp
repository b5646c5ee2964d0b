// libFuzzer's target for the readers of points and signatures. An input's first byte is the length
// of a point, and the rest is that point and then a signature. No data may make a call throw.
#include <algorithm>
#include <cstdlib>

#include "modlane/curves.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane;
  if (size == 0) return 0;
  static const Engine engine({.threads = 1});
  const Bytes all(data, size);
  const Bytes point = all.subspan(1, std::min<std::size_t>(data[0], size - 1));
  const Bytes signature = all.subspan(1 + point.size());

  // These have one encoding for each point.
  for (const char* name : {"ed25519", "ristretto255"}) {
    const CurveResults read = decode_points(engine, Curve(name), point);
    if (read.ok() && !std::ranges::equal(read[0], point.last(32))) std::abort();
  }
  // The message holds the signature, so none is valid.
  const Curve curve("secp256k1");
  if (verify_ed25519(engine, point, all, signature).ok() ||
      verify_bip340(engine, point, all, signature).ok()) {
    std::abort();
  }
  static_cast<void>(verify(engine, curve, point, all, signature));
  const CurveResults key = recover(engine, curve, all, signature);
  if (key.ok() && !verify(engine, curve, key, all, signature, SignatureForm::raw).ok())
    std::abort();
  return 0;
}
