#include "ecm/state.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<modlane::Integer> {
  static void to_json(json& text, const modlane::Integer& value) { text = value.get_str(16); }
  static void from_json(const json& text, modlane::Integer& value) {
    value = modlane::Integer(text.get<std::string>(), 16);
  }
};

// These names, and the numbers of ecm::Family, are version 1 of the format.
// NOLINTBEGIN(misc-use-internal-linkage): the library finds them by their arguments' namespace.
namespace modlane::ecm {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Find, curve, stage, factor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Snapshot, stage, bound, bits, residues, finds)
}  // namespace modlane::ecm

namespace modlane::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Number, value, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EcmJob, id, line, failure, input, family, sigma, x, b1_done,
                                   rest, findings, curves_done, settled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lane, job, n, sigma, x, reported)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EcmState, status, jobs, previous, lanes, family, b1_done,
                                   seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedEcm, jobs_read, fingerprint, state, snapshot)
// NOLINTEND(misc-use-internal-linkage)

std::string describe(const EcmSettings& s) {
  return fmt::format(
      "ecm 1 B1={}-{} B2={}-{} c={} one={} family={} sigma={} resume={} quiet={} save={}",
      s.b1_done, s.b1, s.b2_min, s.b2 ? std::to_string(*s.b2) : "default", s.curves.value_or(1),
      s.one, static_cast<int>(s.family), s.sigma.value_or(0).get_str(), s.resume,
      s.verbosity == Verbosity::quiet, s.save.value_or(""));
}

std::string encode(const SavedEcm& saved) { return nlohmann::json(saved).dump() + "\n"; }

SavedEcm decode_ecm(const std::string& text) { return nlohmann::json::parse(text).get<SavedEcm>(); }

}  // namespace modlane::cli
