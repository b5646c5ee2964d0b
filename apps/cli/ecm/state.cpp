#include "ecm/state.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<modlane::Integer> {
  static void to_json(json& text, const modlane::Integer& value) { text = value.get_str(16); }
  static void from_json(const json& text, modlane::Integer& value) {
    if (value.set_str(text.get<std::string>(), 16) != 0) {
      throw modlane::Error("the checkpoint is damaged");
    }
  }
};

// These names, and the numbers of ecm::Family, are version 2 of the format.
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, first, snapshot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedEcm, jobs_read, fingerprint, state, shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deal, state, shares, fresh)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShareNews, share, count, stage, progress, finds, residues)
// NOLINTEND(misc-use-internal-linkage)

constexpr int version = 2;

std::string describe(const EcmSettings& s) {
  return fmt::format(
      "ecm 1 B1={}-{} B2={}-{} c={} one={} family={} sigma={} resume={} quiet={} save={}",
      s.b1_done, s.b1, s.b2_min, s.b2 ? std::to_string(*s.b2) : "default", s.curves.value_or(1),
      s.one, static_cast<int>(s.family), s.sigma.value_or(0).get_str(), s.resume,
      s.verbosity == Verbosity::quiet, s.save.value_or(""));
}

std::string encode(const SavedEcm& saved) {
  nlohmann::json text = saved;
  text["version"] = version;
  return text.dump() + "\n";
}
std::string encode(const Deal& deal) { return nlohmann::json(deal).dump(); }
std::string encode(const std::vector<ShareNews>& news) { return nlohmann::json(news).dump(); }

SavedEcm decode_ecm(const std::string& text) try {
  nlohmann::json saved = nlohmann::json::parse(text);
  const int found = saved.value("version", 1);
  if (found > version) throw Error("the checkpoint is of a later version of modlane");
  // That has the snapshot of a whole batch.
  if (found == 1) saved["shares"] = std::vector{Share{0, saved.at("snapshot")}};
  return saved;
} catch (const nlohmann::json::exception&) {
  throw Error("the checkpoint is damaged");
}

Deal decode_deal(std::string_view text) { return nlohmann::json::parse(text); }
std::vector<ShareNews> decode_news(std::string_view text) { return nlohmann::json::parse(text); }

}  // namespace modlane::cli
