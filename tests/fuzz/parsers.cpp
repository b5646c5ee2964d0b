// libFuzzer's target for the project's own parsers. An input's first byte, from '0' up, picks one.
// Each may refuse the rest with an Error; what it accepts must mean the same when written out and
// read again.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "apps/dlog/point_file.hpp"
#include "apps/ecm/checkpoint_format.hpp"
#include "apps/factor/records.hpp"
#include "apps/paillier/stored.hpp"
#include "io/numbers.hpp"
#include "modlane/engine.hpp"
#include "modlane/files.hpp"
#include "modlane/support/descriptor.hpp"
#include "modlane/text.hpp"

namespace modlane::cli {
namespace {

// Reading back what was just written may not be refused either.
template <class Check>
void require(const Check& check) noexcept {
  if (!check()) std::abort();
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text) {
    require([&] { return write_all(file_.get(), text) == 0; });
  }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_{::memfd_create("input", MFD_CLOEXEC), "no memory file"};
};

const Engine& engine() {
  static const Engine portable({.backend = "portable", .threads = 1});
  return portable;
}

bool is_one_line(const std::string& cause) {
  return std::ranges::all_of(cause, [](char c) { return c >= ' ' && c <= '~'; });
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
  const TextFormula formula(text);
  const std::vector<Integer> column{3};
  const std::vector<std::span<const Integer>> columns(formula.variables().size(), column);
  const Evaluation result = formula.run(engine(), columns, 1000003);
  if (!columns.empty() || text.find('/') != std::string_view::npos) return;
  const Integer value = parse_expression(text);
  require([&] { return (result[0] - value) % 1000003 == 0; });
}

void expression(std::string_view text) { static_cast<void>(parse_expression(text)); }

void ecm_line(std::string_view text) {
  require([&] { return is_one_line(ecm::ambiguity(text)); });
  for (const std::string& each : split_ecm_line(ecm::without_comment(text))) {
    const ecm::Expression n = ecm::Expression::read(each);
    require([&] { return parse_ecm_expression(n.text) == n.value; });
  }
}

void saved_residue(std::string_view text) {
  if (!ecm::is_save_line(text)) return;
  const ecm::SavedCurve curve = ecm::read_save_line(text);
  require([&] {
    std::string line = save_line(curve);
    line.pop_back();
    const ecm::SavedCurve again = ecm::read_save_line(line);
    return again.n.value == curve.n.value && (again.x - curve.x) % curve.n.value == 0 &&
           again.sigma == curve.sigma && again.family == curve.family &&
           again.b1 == std::max<std::uint64_t>(curve.b1, 1);
  });
}

void ecm_checkpoint(std::string_view text) {
  const std::string written = ecm::encode(ecm::decode_search(std::string(text)));
  require([&] { return ecm::encode(ecm::decode_search(written)) == written; });
  const std::string line = ecm::encode(ecm::decode_result(ecm::decode_search(written).log.lines));
  require([&] { return ecm::encode(ecm::decode_result(line)) == line; });
}

void dlog_checkpoint(std::string_view text) {
  const MemoryFile file(text);
  dlog::LineIndex index;
  const auto check = [&](std::uint64_t offset, const std::string& line) {
    require([&] { return text.substr(offset).starts_with(line); });
    index.note(offset, line);
  };
  const std::uint64_t whole = dlog::PointReader(file.path()).scan(check, {});
  require([&] { return whole <= text.size() && index.live_bytes() + index.dead_bytes() <= whole; });
}

void instances(std::string_view text) {
  dlog::read_instances(text, [&](const dlog::Item& item) {
    require([&] { return item.instance.has_value() == item.failure.empty(); });
    require([&] { return is_one_line(item.failure); });
    for (const dlog::Target& target : item.targets)
      require([&] { return is_one_line(target.failure); });
    const std::string lines = item.instance ? dlog::describe(*item.instance, item.targets) : "";
    require([&] { return std::ranges::count(lines, '\n') <= std::ssize(item.targets); });
  });
}

// The factorizer must also refuse whatever is read, or carry on from it.
void factor_checkpoint(std::string_view text) {
  using namespace factoring;
  const std::optional<SavedFactoring> saved = decode_factoring(std::string(text));
  if (!saved) return;
  std::istringstream lines(saved->lines);
  for (std::string line; std::getline(lines, line);) {
    const std::optional<Factorizer::Partial> work = decode_record(line);
    if (!work) continue;
    const std::string record = open_record(*work);
    require([&] { return number_of(record) == work->known.n.get_str(); });
    require([&] { return open_record(decode_record(record).value()) == record; });
  }
  const std::string written = encode(*saved);
  require([&] { return encode(decode_factoring(written).value()) == written; });
  Factorizer factorizer(engine(), {.digits = 1, .seed = 1});
  for (const Factorizer::Partial& each : saved->open) factorizer.add(each);
  require([&] { return factorizer.snapshot().size() == saved->open.size(); });
  const auto is_short = [](const auto& each) { return bit_length(each.known.n) <= 128; };
  if (!std::ranges::all_of(saved->open, is_short)) return;
  for (int steps = 0; steps < 3; ++steps) factorizer.step();
  while (const std::optional<Factorization> result = factorizer.take()) {
    require([&] {
      return std::ranges::all_of(result->primes,
                                 [&](const Power& each) { return result->n % each.base == 0; });
    });
  }
}

// Each item as its line number, and its numbers or its failure.
std::string items_of(std::string_view text, const TableLayout& layout, std::size_t block_lines) {
  const MemoryFile file(text);
  LineReader reader(file.path());
  TableReader table(layout);
  Numbers numbers;
  std::string items;
  for (Block block; !block.last && table.stop().empty();) {
    reader.read({block_lines, max_line_bytes}, block);
    table.open(block);
    while (numbers.load(table, block_lines)) {
      for (std::size_t i = 0; i < numbers.lines().size(); ++i) {
        require([&] { return is_one_line(numbers.failures()[i]); });
        items += std::to_string(numbers.lines()[i]) + " " + numbers.failures()[i];
        for (const auto& column : numbers.columns()) items += " " + column[i].get_str(16);
        items += "\n";
      }
    }
  }
  require([&] { return is_one_line(table.stop()); });
  return items + table.stop();
}

// Neither the size of blocks nor a last line end changes the items.
void table(std::string_view text) {
  text = text.substr(0, 160);  // Longer tables take many times longer, and have no more cases.
  const TableLayout layout =
      text.size() % 2 == 0 ? number_layout({{"a"}, {"b"}}, {{"m"}}) : list_layout();
  const std::string items = items_of(text, layout, 1000);
  if (text.size() < 4) return;  // Too short to tell UTF-16.
  // After a backslash, a further line would be the rest of the item.
  const bool goes_on = text.substr(text.size() - 3).find('\\') != std::string_view::npos;
  require(
      [&] { return items_of(std::string(text) + (goes_on ? "" : "\r\n"), layout, 1) == items; });
}

void paillier_text(std::string_view text) {
  using paillier::Stored;
  const Stored stored = Stored::parse(text);
  const std::vector<std::span<const Limb>> numbers(stored.numbers.begin(), stored.numbers.end());
  require(
      [&] { return Stored::parse(Stored::text(stored.kind, numbers)).numbers == stored.numbers; });
}

}  // namespace
}  // namespace modlane::cli

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace modlane::cli;
  constexpr std::array parsers{
      number,          formula,   expression,        ecm_line, saved_residue, ecm_checkpoint,
      dlog_checkpoint, instances, factor_checkpoint, table,    paillier_text};
  if (size == 0) return 0;
  try {
    parsers.at(static_cast<std::uint8_t>(data[0] - '0') %
               parsers.size())({reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const modlane::Error&) {
    return 0;
  }
  return 0;
}
