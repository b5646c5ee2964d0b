#include "modlane/curves.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "lists.hpp"
#include "modlane/key_memory.hpp"

using namespace modlane;
using namespace modlane::c;

namespace {

ByteStrings strings(const modlane_strings& given) {
  const Bytes bytes(given.bytes, extent(given.bytes, given.count, given.size));
  return given.count == 1 ? ByteStrings(bytes) : ByteStrings(bytes, given.size);
}

modlane_status status_of(CurveStatus status) {
  switch (status) {
    case CurveStatus::ok:
      return MODLANE_OK;
    case CurveStatus::bad_point_encoding:
    case CurveStatus::point_at_infinity:
    case CurveStatus::coordinate_out_of_range:
    case CurveStatus::not_on_curve:
    case CurveStatus::not_in_subgroup:
    case CurveStatus::low_order:
    case CurveStatus::small_order:
    case CurveStatus::bad_uniform_length:
      return MODLANE_BAD_POINT;
    case CurveStatus::bad_scalar_length:
    case CurveStatus::scalar_out_of_range:
      return MODLANE_BAD_SCALAR;
    case CurveStatus::bad_digest_length:
      return MODLANE_BAD_DIGEST;
    case CurveStatus::bad_signature_encoding:
    case CurveStatus::wrong_signature:
    case CurveStatus::no_signature:
    case CurveStatus::signature_is_raw:
    case CurveStatus::signature_is_der:
    case CurveStatus::high_s:
    case CurveStatus::bad_recovery_id:
    case CurveStatus::no_public_key:
      return MODLANE_BAD_SIGNATURE;
  }
  return MODLANE_INTERNAL_ERROR;
}

modlane_status report_items(const CurveResults& results, modlane_status* statuses) {
  return report(
      results.size(), statuses, [&](std::size_t item) { return status_of(results.status(item)); },
      [&](std::size_t item) { return describe(results.status(item)); });
}

template <class Compute>
modlane_status output_items(modlane_output** output, modlane_status* statuses,
                            const Compute& compute) {
  return guard([&] {
    *need(output) = nullptr;
    const auto results = std::make_shared<const CurveResults>(compute());
    auto made = output_of(
        results, [&](std::size_t item) { return results->status(item) == CurveStatus::ok; });
    const modlane_status verdict = report_items(*results, statuses);
    *output = made.release();
    return verdict;
  });
}

modlane_status check_messages(decltype(verify_bip340)& check, const modlane_engine* engine,
                              const std::array<modlane_list, 3>& lists, modlane_status* statuses) {
  return guard([&] {
    return report_items(check(need(engine)->engine, List(lists[0]).shared_if_one(),
                              List(lists[1]).shared_if_one(), List(lists[2]).shared_if_one()),
                        statuses);
  });
}

void allow_flags(unsigned flags, unsigned allowed) {
  if ((flags & ~allowed) != 0) throw Error("a flag is not one of this function's");
}

PointForm point_form(unsigned flags) {
  allow_flags(flags, MODLANE_COMPRESSED);
  return flags != 0 ? PointForm::compressed : PointForm::uncompressed;
}

SignatureForm signature_form(unsigned flags) {
  if ((flags & MODLANE_RECOVERABLE) != 0) return SignatureForm::recoverable;
  return (flags & MODLANE_RAW) != 0 ? SignatureForm::raw : SignatureForm::der;
}

}  // namespace

modlane_status modlane_ecdh(const modlane_engine* engine, const char* curve,
                            modlane_strings scalars, modlane_strings points, uint8_t* secrets,
                            size_t size, modlane_status* statuses) {
  return guard([&] {
    const Curve named(need(curve));
    const std::size_t items = items_of(scalars.count, points.count);
    const std::size_t width = named.field_bytes();
    if (size != extent(secrets, items, width)) {
      throw Error("the secrets have " + std::to_string(items * width) + " bytes in all");
    }
    const CurveResults results =
        multiply(need(engine)->engine, named, strings(scalars), strings(points));
    std::fill_n(secrets, size, 0);
    for (std::size_t item = 0; item < items; ++item) {
      if (results.status(item) != CurveStatus::ok) continue;
      std::ranges::copy(results[item], secrets + item * width);
    }
    return report(items, statuses,
                  [&](std::size_t item) { return status_of(results.status(item)); });
  });
}

int modlane_wipe_what_openssl_frees() { return wipe_what_openssl_frees() ? 1 : 0; }

modlane_status modlane_read_private_key(const char* path, const char* curve, modlane_output** key) {
  return create(key, [&] {
    const auto secret =
        std::make_shared<const PrivateKey>(PrivateKey::read(need(path), Curve(need(curve))));
    return modlane_output{secret, {{secret->scalar().data(), secret->scalar().size()}}};
  });
}

modlane_status modlane_public_keys(const modlane_engine* engine, const char* curve,
                                   modlane_list keys, unsigned flags, modlane_status* statuses,
                                   modlane_output** points) {
  return output_items(points, statuses, [&] {
    return multiply_base(need(engine)->engine, Curve(need(curve)), List(keys).shared_if_one(),
                         point_form(flags));
  });
}

modlane_status modlane_sign(const modlane_engine* engine, const char* curve, modlane_list keys,
                            modlane_list digests, unsigned flags, modlane_status* statuses,
                            modlane_output** signatures) {
  return output_items(signatures, statuses, [&] {
    allow_flags(flags, MODLANE_RAW | MODLANE_RECOVERABLE | MODLANE_LOW_S);
    return sign(need(engine)->engine, Curve(need(curve)), List(keys).shared_if_one(),
                List(digests).shared_if_one(),
                {signature_form(flags), (flags & MODLANE_LOW_S) != 0});
  });
}

modlane_status modlane_verify(const modlane_engine* engine, const char* curve, modlane_list points,
                              modlane_list digests, modlane_list signatures, unsigned flags,
                              modlane_status* statuses) {
  return guard([&] {
    allow_flags(flags, MODLANE_RAW | MODLANE_LOW_S);
    return report_items(
        verify(need(engine)->engine, Curve(need(curve)), List(points).shared_if_one(),
               List(digests).shared_if_one(), List(signatures).shared_if_one(),
               {signature_form(flags), (flags & MODLANE_LOW_S) != 0}),
        statuses);
  });
}

modlane_status modlane_recover(const modlane_engine* engine, const char* curve,
                               modlane_list digests, modlane_list signatures, unsigned flags,
                               modlane_status* statuses, modlane_output** points) {
  return output_items(points, statuses, [&] {
    return recover(need(engine)->engine, Curve(need(curve)), List(digests).shared_if_one(),
                   List(signatures).shared_if_one(), point_form(flags));
  });
}

modlane_status modlane_verify_bip340(const modlane_engine* engine, modlane_list keys,
                                     modlane_list messages, modlane_list signatures,
                                     modlane_status* statuses) {
  return check_messages(verify_bip340, engine, {keys, messages, signatures}, statuses);
}

modlane_status modlane_verify_ed25519(const modlane_engine* engine, modlane_list keys,
                                      modlane_list messages, modlane_list signatures,
                                      modlane_status* statuses) {
  return check_messages(verify_ed25519, engine, {keys, messages, signatures}, statuses);
}

modlane_status modlane_hash_to_curve(const modlane_engine* engine, const char* suite,
                                     modlane_bytes dst, modlane_list messages, unsigned flags,
                                     modlane_status* statuses, modlane_output** points) {
  return output_items(points, statuses, [&] {
    return hash_to_curve(need(engine)->engine, need(suite),
                         {dst.bytes, extent(dst.bytes, 1, dst.size)},
                         List(messages).shared_if_one(), point_form(flags));
  });
}
