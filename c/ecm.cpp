#include <array>

#include "boundary.hpp"
#include "modlane/ecm_search.hpp"

using namespace modlane;
using namespace modlane::c;

namespace {

modlane_status output_divisors(const modlane_engine* engine, const modlane_numbers& n,
                               const ecm::SearchOptions& options, const modlane_results& out) {
  destination(out);
  const std::vector<Integer> numbers = integers(n, out.count);
  // The width is checked first, so that no work is lost to it.
  if (out.count != 0 && out.width < n.width) throw Error("the results are narrower than n");
  const auto divisors = ecm::find_divisors(need(engine)->engine, numbers, options);
  return report(out.count, out.statuses, [&](std::size_t item) {
    const bool failed = !divisors.failure(item).empty();
    const Integer divisor = failed ? Integer(0) : divisors[item].value_or(0);
    store(limbs_of(divisor), out, item);
    if (failed && numbers[item] != 0) return MODLANE_OPERAND_TOO_LARGE;
    return divisor != 0 ? MODLANE_OK : MODLANE_NOT_FACTORED;
  });
}

ecm::SearchOptions search_options(const modlane_ecm_options& given) {
  constexpr std::array families{ecm::Family::edwards, ecm::Family::p_minus_one,
                                ecm::Family::p_plus_one};
  constexpr std::array<std::uint64_t, 3> default_curves{1000, 1, 3};
  const std::size_t method = choose("method", given.method, {"ecm", "p-1", "p+1"});
  if (given.t_level == 0 ? given.b1 == 0 : given.b1 != 0 || given.curves != 0) {
    throw Error("give b1, or else t_level without b1 and curves");
  }
  ecm::SearchOptions options{.b1 = given.b1,
                             .curves = given.curves != 0 ? given.curves : default_curves[method],
                             .family = families[method],
                             .t_level = given.t_level};
  if (given.b2 != 0) options.b2 = given.b2;
  if (given.sigma != 0) options.sigma = to_integer(given.sigma);
  return options;
}

}  // namespace

modlane_status modlane_ecm(const modlane_engine* engine, modlane_numbers n, uint64_t b1,
                           uint64_t curves, modlane_results out) {
  return guard([&] {
    if (curves == 0) throw Error("curves must be at least 1");
    return output_divisors(engine, n, {.b1 = b1, .curves = curves}, out);
  });
}

modlane_status modlane_ecm_search(const modlane_engine* engine, modlane_numbers n,
                                  const modlane_ecm_options* options, modlane_results out) {
  return guard([&] { return output_divisors(engine, n, search_options(*need(options)), out); });
}
