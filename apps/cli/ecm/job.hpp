// One number of the input, or one save line.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "ecm/settings.hpp"
#include "lines.hpp"
#include "modlane/engine.hpp"

namespace modlane::cli {

/// A value, and an expression for it in GMP-ECM's syntax.
struct Number {
  Integer value;
  std::string text;

  /// Throws Error unless it is from 1 to the engine's limit.
  static Number read(const std::string& expression);
  void divide(const Integer& factor);
};

struct EcmJob {
  std::uint64_t id = 0;  ///< Its place in the input, from 0.
  std::uint64_t line = 0;
  std::string failure;  ///< Why it cannot be run; else empty.
  Number input;

  ecm::Family family = ecm::Family::edwards;
  Integer sigma;  ///< That of the next curve, if the user chose it.
  Integer x;      ///< Of a save line.
  std::uint64_t b1_done = 1;

  Number rest;
  std::string findings;  ///< What has been written about its factors.
  std::uint64_t curves_done = 0;
  bool settled = false;  ///< No more factors are wanted.
};

class JobReader {
 public:
  JobReader(const EcmSettings& settings, Engine engine)
      : settings_(settings), engine_(std::move(engine)), lines_(settings.input) {}

  /// None at the end of the input, or if it would have to wait and is not `patient`.
  std::optional<EcmJob> next(bool patient);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// Of all the jobs so far.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  /// An estimate, or 0 if the input's size is unknown.
  [[nodiscard]] double jobs_left() const;

 private:
  [[nodiscard]] EcmJob make(const std::string& text) const;

  const EcmSettings& settings_;
  Engine engine_;
  LineReader lines_;
  Block block_;
  std::deque<std::string> texts_;  // The rest of the line.
  std::uint64_t count_ = 0;
  std::string fingerprint_;
  double share_done_ = 1;
};

}  // namespace modlane::cli
