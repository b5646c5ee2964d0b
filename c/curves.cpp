#include "modlane/curves.hpp"

#include <algorithm>
#include <string>

#include "boundary.hpp"

using namespace modlane;
using namespace modlane::c;

namespace {

ByteStrings strings(const modlane_strings& given) {
  const Bytes bytes(given.bytes, extent(given.bytes, given.count, given.size));
  return given.count == 1 ? ByteStrings(bytes) : ByteStrings(bytes, given.size);
}

modlane_status status_of(CurveStatus status) {
  if (status == CurveStatus::ok) return MODLANE_OK;
  const bool scalar =
      status == CurveStatus::bad_scalar_length || status == CurveStatus::scalar_out_of_range;
  return scalar ? MODLANE_BAD_SCALAR : MODLANE_BAD_POINT;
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
