// The checkpoint of `factor`. A run that carries on writes the earlier results again, so its output
// is whole whenever the last one was cut off.
//
// So that neither memory nor a save grows with the list, older output lines move to parts FILE.1,
// FILE.2, ..., each a checkpoint of its own.
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <variant>

#include "checkpoint.hpp"
#include "modlane/factor.hpp"

namespace modlane::cli {

class Journal {
 public:
  /// Throws as Checkpoint does.
  Journal(const std::string& path, const Effort& effort);

  /// Whether saved numbers are still to be met in the input. Nothing is saved until they all are.
  [[nodiscard]] bool replaying() const { return !replay_.empty() || !open_.empty(); }
  /// While replaying: the output line of the input's next number, or the work on it so far. Throws
  /// if the next saved number is another.
  std::variant<std::string, Factorizer::Partial> recall(const Integer& n);
  [[noreturn]] void refuse_input() const;

  /// The output line of the number that the factorizer has just given.
  void record(std::string_view line) { lines_.append(line).push_back('\n'); }
  /// As Checkpoint::due, but it also counts the time that the state takes to spell.
  [[nodiscard]] bool due() const { return file_.due() && Clock::now() >= next_; }
  /// Gives a warning or nothing, as Checkpoint::try_save does.
  [[nodiscard]] std::string try_save(const Factorizer& factorizer);
  void save(const Factorizer& factorizer);
  void remove() const;

  [[nodiscard]] const std::string& name() const { return file_.name(); }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Checkpoint part(std::size_t index) const;
  void load_next();
  void start_part();
  std::string state(const Factorizer& factorizer);

  std::string path_;
  std::string job_;
  Checkpoint file_;
  std::size_t parts_ = 0;
  std::string lines_;
  Clock::time_point next_;

  std::size_t loaded_ = 0;  // Parts, and then 1 for lines_.
  std::deque<std::string> replay_;
  std::deque<Factorizer::Partial> open_;
};

}  // namespace modlane::cli
