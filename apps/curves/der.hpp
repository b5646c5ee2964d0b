// The DER that comes with each item, where OpenSSL's decoders would cost more than the arithmetic.
// An ECDSA signature is a SEQUENCE of the INTEGERs r and s, here as big-endian strings.
#pragma once

#include <optional>

#include "modlane/curve_items.hpp"

namespace modlane::curves {

struct SignatureParts {
  Bytes r, s;
};

// Returns nothing unless this is the canonical encoding of two non-negative numbers.
std::optional<SignatureParts> parse_der(Bytes der);

// A header has at most four bytes, and a number may need one for its sign.
constexpr std::size_t longest_der(std::size_t scalar_bytes) { return 2 * scalar_bytes + 14; }

// Replaces what `der` holds.
void write_der(const SignatureParts& parts, std::vector<std::uint8_t>& der);

// The cause for a signature that should be raw, and has the wrong length.
CurveStatus misfit_of_raw(Bytes signature);

bool is_der_sequence(Bytes der);

// The point in a SubjectPublicKeyInfo whose AlgorithmIdentifier has these contents. Any other
// string comes back as it is.
Bytes without_spki(Bytes der, Bytes algorithm);

}  // namespace modlane::curves
