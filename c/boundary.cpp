#include "boundary.hpp"

#include <algorithm>
#include <cstdio>
#include <new>
#include <string>

#include "modlane/prime.hpp"
#include "modlane/support/settings.hpp"

namespace modlane::c {
namespace {

// Fixed, so that reporting a lack of memory needs none.
thread_local char last_error[512];

modlane_status fail(modlane_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

std::span<const Limb> all_limbs(const modlane_numbers& numbers, std::size_t items) {
  if (numbers.count != 1 && numbers.count != items) {
    throw Error("an operand has " + std::to_string(numbers.count) + " numbers, for " +
                std::to_string(items) + " items");
  }
  return {numbers.limbs, extent(numbers.limbs, numbers.count, numbers.width)};
}

}  // namespace

modlane_status guard(modlane_status (*work)(const void*), const void* context) noexcept {
  try {
    return work(context);
  } catch (const Error& error) {
    return fail(MODLANE_REFUSED, error.what());
  } catch (const std::bad_alloc&) {
    return fail(MODLANE_NO_MEMORY, modlane_describe(MODLANE_NO_MEMORY));
  } catch (const std::exception& error) {
    return fail(MODLANE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(MODLANE_INTERNAL_ERROR, modlane_describe(MODLANE_INTERNAL_ERROR));
  }
}

std::size_t extent(const void* data, std::size_t count, std::size_t size) {
  constexpr std::size_t most = std::size_t{1} << 48;
  if (count > most / std::max<std::size_t>(size, 1)) throw Error("a count or a width is too large");
  if (count * size != 0) need(data);
  return count * size;
}

Operand operand(const modlane_numbers& numbers, std::size_t items) {
  if (numbers.width == 0) return integers(numbers, items);
  const std::span<const Limb> limbs = all_limbs(numbers, items);
  // A lone item is not shared, so that it may be computed in place.
  if (numbers.count == items) return LimbArray{limbs, numbers.width};
  return Operand::SharedLimbs{limbs};
}

std::vector<Integer> integers(const modlane_numbers& numbers, std::size_t items) {
  const std::span<const Limb> limbs = all_limbs(numbers, items);
  if (numbers.width == 0) return std::vector<Integer>(items);
  std::vector<Integer> values = to_integers({limbs, numbers.width});
  if (numbers.count == 1) values.resize(items, Integer(values[0]));
  return values;
}

Destination destination(const modlane_results& out) {
  if (out.width == 0) throw Error("the results have a width of 0");
  return {{out.limbs, extent(out.limbs, out.count, out.width)}, out.width};
}

void require_room(std::span<const Limb> value, const modlane_results& out) {
  if (value.size() > out.width) {
    throw Error("the results need a width of " + std::to_string(value.size()) + " limbs");
  }
}

void store(std::span<const Limb> value, const modlane_results& out, std::size_t item) {
  const std::span<Limb> room = destination(out).limbs.subspan(item * out.width, out.width);
  require_room(value, out);
  std::fill(std::ranges::copy(value, room.begin()).out, room.end(), 0);
}

std::size_t choose(const char* what, const char* text, const std::vector<std::string_view>& names) {
  return naming(what, [&] { return text == nullptr ? 0 : read_choice(text, names); });
}

modlane_status translate(Status status) {
  switch (status) {
    case Status::ok:
      return MODLANE_OK;
    case Status::no_inverse:
      return MODLANE_NO_INVERSE;
    case Status::modulus_not_positive:
      return MODLANE_MODULUS_IS_ZERO;
    case Status::modulus_too_large:
      return MODLANE_MODULUS_TOO_LARGE;
    case Status::operand_too_large:
      return MODLANE_OPERAND_TOO_LARGE;
    case Status::reduction_does_not_fit:
      return MODLANE_REDUCTION_DOES_NOT_FIT;
    case Status::modulus_even:
      return MODLANE_MODULUS_IS_EVEN;
    case Status::modulus_not_prime:
      return MODLANE_MODULUS_NOT_PRIME;
    case Status::not_a_square:
      return MODLANE_NOT_A_SQUARE;
    case Status::no_solution:
      return MODLANE_NO_SOLUTION;
  }
  return MODLANE_INTERNAL_ERROR;
}

modlane_status translate(std::string_view failure, modlane_status otherwise) {
  for (const Status status :
       {Status::no_inverse, Status::modulus_not_positive, Status::modulus_too_large,
        Status::operand_too_large, Status::reduction_does_not_fit, Status::modulus_even}) {
    if (failure == describe(status)) return translate(status);
  }
  return failure.empty() ? MODLANE_OK : otherwise;
}

modlane_status report(std::size_t items, modlane_status* statuses,
                      const std::function<modlane_status(std::size_t)>& status_of,
                      const std::function<std::string_view(std::size_t)>& cause_of) {
  modlane_status verdict = MODLANE_OK;
  for (std::size_t item = 0; item < items; ++item) {
    const modlane_status status = status_of(item);
    if (statuses != nullptr) statuses[item] = status;
    if (status == MODLANE_OK || verdict != MODLANE_OK) continue;
    std::string_view cause = cause_of ? cause_of(item) : "";
    if (cause.empty()) cause = modlane_describe(status);
    std::snprintf(last_error, sizeof last_error, "item %zu: %.*s", item,
                  static_cast<int>(cause.size()), cause.data());
    verdict = MODLANE_ITEMS_FAILED;
  }
  return verdict;
}

modlane_status report(const Results& results, modlane_status* statuses) {
  if (statuses == nullptr && results.ok()) return MODLANE_OK;
  return report(results.size(), statuses,
                [&](std::size_t item) { return translate(results.status(item)); });
}

modlane_status report_total(const Results& total, modlane_status* status) {
  const modlane_status cause = translate(total.status(0));
  if (status != nullptr) *status = cause;
  return cause == MODLANE_OK ? cause : fail(MODLANE_ITEMS_FAILED, modlane_describe(cause));
}

}  // namespace modlane::c

const char* modlane_version() { return MODLANE_VERSION; }

const char* modlane_last_error() { return modlane::c::last_error; }

const char* modlane_describe(modlane_status status) {
  switch (status) {
    case MODLANE_OK:
      return "ok";
    case MODLANE_ITEMS_FAILED:
      return "some items failed";
    case MODLANE_REFUSED:
      return "the call was refused";
    case MODLANE_NO_MEMORY:
      return "out of memory";
    case MODLANE_INTERNAL_ERROR:
      return "an internal error";
    case MODLANE_NO_INVERSE:
      return "no inverse";
    case MODLANE_MODULUS_IS_ZERO:
      return "the modulus is 0";
    case MODLANE_MODULUS_TOO_LARGE:
      return "the modulus is longer than 8192 bits";
    case MODLANE_OPERAND_TOO_LARGE:
      return "an operand is too long";
    case MODLANE_REDUCTION_DOES_NOT_FIT:
      return "the reduction does not fit the modulus";
    case MODLANE_BAD_EXPONENT:
      return "an exponent is no usable integer";
    case MODLANE_NOT_FACTORED:
      return "not fully factored";
    case MODLANE_BAD_POINT:
      return "not a point of the curve's group";
    case MODLANE_BAD_SCALAR:
      return "not a scalar of the curve";
    case MODLANE_MODULUS_IS_EVEN:
      return "the modulus is even";
    case MODLANE_MODULUS_NOT_PRIME:
      return "the modulus is not prime";
    case MODLANE_NOT_A_SQUARE:
      return "not a square";
    case MODLANE_NO_SOLUTION:
      return "the congruences have no solution";
    case MODLANE_NO_LOGARITHM:
      return "there is no logarithm";
    case MODLANE_LOGARITHM_NOT_FOUND:
      return "no logarithm was found in the interval";
    case MODLANE_OUT_OF_REACH:
      return "the logarithm is out of reach";
    case MODLANE_BAD_DIGEST:
      return "the digest has a wrong length";
    case MODLANE_BAD_SIGNATURE:
      return "not a valid signature";
    case MODLANE_NOT_ENCRYPTED:
      return "too long, or AAD or info in a format that has none";
    case MODLANE_NOT_DECRYPTED:
      return "decryption failed";
  }
  return "unknown status";
}
