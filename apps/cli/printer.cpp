#include "printer.hpp"

#include <fmt/format.h>

#include "output.hpp"

namespace modlane::cli {

void Printer::format(const Evaluation& results, std::span<const std::string> failures,
                     std::span<const Line> lines) {
  used_ = 0;
  complaints_.clear();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view failure = failures[i].empty() ? results.failure(i) : failures[i];
    char* end = nullptr;
    if (failure.empty()) {
      const std::span<const Limb> limbs = results.limbs(i);
      char* const start = room(max_text_size(limbs.size()) + 1);
      end = hex_ ? write_hex(limbs, start) : write_decimal(limbs, start);
    } else {
      end = fmt::format_to(room(failure.size() + sizeof "error: "), "error: {}", failure);
      complaints_ += fmt::format("modlane: line {}: {}\n", lines[i].number, failure);
    }
    *end++ = '\n';
    used_ = static_cast<std::size_t>(end - text_.data());
  }
}

void Printer::write() const {
  write_out({text_.data(), used_});
  write_err(complaints_);
}

char* Printer::room(std::size_t bytes) {
  if (used_ + bytes > text_.size()) text_.resize(used_ + bytes + used_ / 4);
  return text_.data() + used_;
}

}  // namespace modlane::cli
