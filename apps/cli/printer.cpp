#include "printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "output.hpp"
#include "table.hpp"

namespace modlane::cli {

char* Printer::Part::room(std::size_t bytes) {
  if (used + bytes > text.size()) text.resize(used + bytes + used / 4);
  return text.data() + used;
}

void Printer::format(const Evaluation& results, std::span<const std::string> failures,
                     std::span<const Line> lines) {
  const std::size_t items = lines.size();
  const std::size_t count = parts_.size();
#pragma omp parallel for schedule(static) num_threads(count) if (items >= min_parallel_items)
  for (std::size_t p = 0; p < count; ++p) {
    Part& part = parts_[p];
    part.used = 0;
    part.complaints.clear();
    const std::size_t stop = items * (p + 1) / count;
    for (std::size_t i = items * p / count; i < stop; ++i) {
      const std::string_view failure = failures[i].empty() ? results.failure(i) : failures[i];
      char* end = nullptr;
      if (failure.empty()) {
        const std::span<const Limb> limbs = results.limbs(i);
        char* const start = part.room(max_text_size(limbs.size()) + 1);
        end = hex_ ? write_hex(limbs, start) : write_decimal(limbs, start);
      } else {
        end = fmt::format_to(part.room(failure.size() + sizeof "error: "), "error: {}", failure);
        part.complaints += fmt::format("modlane: line {}: {}\n", lines[i].number, failure);
      }
      *end++ = '\n';
      part.used = static_cast<std::size_t>(end - part.text.data());
    }
  }
}

bool Printer::any_failed() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return !part.complaints.empty(); });
}

void Printer::write() const {
  for (const Part& part : parts_) {
    write_out({part.text.data(), part.used});
    write_err(part.complaints);
  }
}

}  // namespace modlane::cli
