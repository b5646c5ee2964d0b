#include "apps/curves/der.hpp"

#include <algorithm>

namespace modlane::curves {
namespace {

enum Tag : std::uint8_t { integer = 0x02, bit_string = 0x03, sequence = 0x30 };
constexpr std::uint8_t top_bit = 0x80;

// How many bytes follow the first of a length below 2^16.
constexpr std::size_t extra_bytes(std::size_t length) {
  return (length >= 0x80 ? 1 : 0) + (length >= 0x100 ? 1 : 0);
}

// Takes an element off the front, and gives its contents.
std::optional<Bytes> take(Bytes& bytes, Tag tag) {
  if (bytes.size() < 2 || bytes[0] != tag) return {};
  const std::size_t extra = bytes[1] > top_bit ? bytes[1] - top_bit : 0;
  if (extra > 2 || bytes.size() < 2 + extra) return {};
  std::size_t length = extra == 0 ? bytes[1] : 0;
  for (const std::uint8_t byte : bytes.subspan(2, extra)) length = length << 8 | byte;
  bytes = bytes.subspan(2 + extra);
  if (extra != extra_bytes(length) || length > bytes.size()) return {};
  const Bytes contents = bytes.first(length);
  bytes = bytes.subspan(length);
  return contents;
}

bool has_spare_zero(Bytes number) {
  return number.size() > 1 && number[0] == 0 && number[1] < top_bit;
}

std::optional<Bytes> take_number(Bytes& bytes) {
  const std::optional<Bytes> number = take(bytes, integer);
  if (!number || number->empty() || number->front() >= top_bit || has_spare_zero(*number))
    return {};
  return number;
}

// Puts a header before what `der` holds from `start` on.
void wrap(std::vector<std::uint8_t>& der, std::size_t start, Tag tag) {
  const std::size_t length = der.size() - start;
  const std::size_t extra = extra_bytes(length);
  der.insert(der.begin() + start, 2 + extra, tag);
  der[start + 1] = extra == 0 ? length : top_bit + extra;
  for (std::size_t i = 0; i < extra; ++i) der[start + 1 + extra - i] = length >> 8 * i;
}

}  // namespace

std::optional<SignatureParts> parse_der(Bytes der) {
  std::optional<Bytes> contents = take(der, sequence);
  if (!contents || !der.empty()) return {};
  const std::optional<Bytes> r = take_number(*contents);
  const std::optional<Bytes> s = take_number(*contents);
  if (!r || !s || !contents->empty()) return {};
  return SignatureParts{*r, *s};
}

void write_der(const SignatureParts& parts, std::vector<std::uint8_t>& der) {
  der.clear();
  for (Bytes number : {parts.r, parts.s}) {
    while (has_spare_zero(number)) number = number.subspan(1);
    const std::size_t start = der.size();
    if (number.front() >= top_bit) der.push_back(0);
    der.insert(der.end(), number.begin(), number.end());
    wrap(der, start, integer);
  }
  wrap(der, 0, sequence);
}

CurveStatus misfit_of_raw(Bytes signature) {
  return parse_der(signature) ? CurveStatus::signature_is_der : CurveStatus::bad_signature_encoding;
}

bool is_der_sequence(Bytes der) { return take(der, sequence) && der.empty(); }

Bytes without_spki(Bytes der, Bytes algorithm) {
  Bytes rest = der;
  std::optional<Bytes> contents = take(rest, sequence);
  if (!contents || !rest.empty() || algorithm.empty()) return der;
  const std::optional<Bytes> named = take(*contents, sequence);
  const std::optional<Bytes> bits = take(*contents, bit_string);
  // A bit string starts with the count of its unused bits.
  const bool whole = named && bits && contents->empty() && !bits->empty() && bits->front() == 0;
  return whole && std::ranges::equal(*named, algorithm) ? bits->subspan(1) : der;
}

}  // namespace modlane::curves
