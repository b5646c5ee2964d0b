// libFuzzer's target for the project's own parsers. An input's first byte picks one. Each may
// refuse the rest with an Error; what it accepts must mean the same when written out and read
// again.
#include <sys/mman.h>

#include <array>
#include <cstdlib>

#include "descriptor.hpp"
#include "dlog/instances.hpp"
#include "dlog/point_file.hpp"
#include "ecm/save_line.hpp"
#include "ecm/state.hpp"
#include "files.hpp"
#include "modlane/engine.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

// Reading back what was just written may not be refused either.
template <class Check>
void require(
    const Check& check) noexcept {  // NOLINT(bugprone-exception-escape): that is a finding.
  if (!check()) std::abort();
}

void number(std::string_view text) {
  Integer value;
  if (!read_integer(text, value).empty()) return;
  const std::span<const Limb> limbs(mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t()));
  std::string digits(max_text_size(limbs.size()), '\0');
  digits.resize(write_decimal(limbs, digits.data()) - digits.data());
  require([&] { return Integer(digits, 10) == abs(value) && parse_expression(text) == value; });
}

// Without a division or a variable, a formula is its expression modulo m.
void formula(std::string_view text) {
  static const Engine engine({.backend = "portable", .threads = 1});
  const TextFormula formula(text);
  const std::vector<Integer> column{3};
  const std::vector<std::span<const Integer>> columns(formula.variables().size(), column);
  const Evaluation result = formula.run(engine, columns, 1000003);
  if (!columns.empty() || text.find('/') != std::string_view::npos) return;
  const Integer value = parse_expression(text);
  require([&] { return (result[0] - value) % 1000003 == 0; });
}

void expression(std::string_view text) { static_cast<void>(parse_expression(text)); }

void ecm_line(std::string_view text) {
  for (const std::string& each : split_ecm_line(text)) {
    const Number n = Number::read(each);
    require([&] { return parse_ecm_expression(n.text) == n.value; });
  }
}

void saved_residue(std::string_view text) {
  EcmJob job;
  if (!holds_residue(text)) return;
  read_save_line(text, job);
  require([&] {
    EcmJob again;
    job.x = curves::mod(job.x, job.input.value);
    std::string line = save_line(job.family, job.sigma, job.b1_done, job.input, job.x);
    line.pop_back();
    read_save_line(line, again);
    return again.input.value == job.input.value && (again.x - job.x) % job.input.value == 0 &&
           again.sigma == job.sigma && again.family == job.family && again.b1_done == job.b1_done;
  });
}

void ecm_checkpoint(std::string_view text) {
  const std::string written = encode(decode_ecm(std::string(text)));
  require([&] { return encode(decode_ecm(written)) == written; });
}

void dlog_checkpoint(std::string_view text) {
  const Descriptor file(::memfd_create("points", MFD_CLOEXEC), "no memory file");
  require([&] { return write_all(file.get(), text) == 0; });
  PointReader reader("/proc/self/fd/" + std::to_string(file.get()));
  const std::uint64_t whole = reader.scan([&](std::uint64_t offset, const std::string& line) {
    require([&] { return text.substr(offset).starts_with(line); });
  });
  require([&] { return whole <= text.size(); });
}

void instances(std::string_view text) {
  for (const DlogItem& item : read_instances(text)) {
    require([&] { return item.instance.has_value() == item.failure.empty(); });
    require([&] { return item.failure.find_first_of("\n\x1b") == std::string::npos; });
  }
}

}  // namespace
}  // namespace modlane::cli

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane::cli;
  constexpr std::array parsers{number,        formula,        expression,      ecm_line,
                               saved_residue, ecm_checkpoint, dlog_checkpoint, instances};
  if (size == 0) return 0;
  try {
    parsers.at(data[0] % parsers.size())({reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const modlane::Error&) {
    return 0;
  }
  return 0;
}
