#include "ecm/job.hpp"

#include <fmt/format.h>

#include "ecm/save_line.hpp"
#include "files.hpp"
#include "modlane/text.hpp"
#include "reach.hpp"

namespace modlane::cli {
namespace {

bool is_decimal(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Number Number::read(const std::string& expression) {
  const Integer value = parse_ecm_expression(expression);
  if (value < 1) throw Error("the number is not positive");
  if (bit_length(value) > max_modulus_bits) {
    throw Error(fmt::format("the number is longer than {} bits", max_modulus_bits));
  }
  return {value, is_decimal(expression) ? value.get_str() : expression};
}

void Number::divide(const Integer& factor) {
  // Past some length, the nested quotients say less than the digits, and no reader takes them.
  constexpr std::size_t longest = 400;
  value /= factor;
  const bool digits = is_decimal(text) || text.size() > longest;
  text = digits ? value.get_str() : fmt::format("({})/{}", text, factor.get_str());
}

std::optional<EcmJob> JobReader::next(bool patient) {
  constexpr BlockLimits one_line{1, max_line_bytes};
  while (texts_.empty()) {
    if (!(patient ? lines_.read(one_line, block_) : lines_.read_ready(one_line, block_))) return {};
    share_done_ = block_.share_done.value_or(1);
    const Line& line = block_.lines.front();
    if (line.too_long) {
      texts_.emplace_back();
    } else if (!settings_.resume) {
      for (std::string& text : split_ecm_line(block_[line])) texts_.push_back(std::move(text));
    } else if (holds_residue(block_[line])) {
      texts_.emplace_back(block_[line]);
    }
  }
  EcmJob job = make(texts_.front());
  job.id = count_++;
  if (settings_.checkpoint) fingerprint_ = digest(fingerprint_ + texts_.front());
  texts_.pop_front();
  return job;
}

EcmJob JobReader::make(const std::string& text) const {
  EcmJob job;
  job.line = block_.lines.front().number;
  job.family = settings_.family;
  job.sigma = settings_.sigma.value_or(0);
  job.b1_done = settings_.b1_done;
  try {
    if (block_.lines.front().too_long) throw Error("the line is longer than 1 MiB");
    if (settings_.resume) {
      read_save_line(text, job);
    } else {
      job.input = Number::read(text);
    }
    job.failure = why_too_long(engine_, job.input.value);
  } catch (const Error& error) {
    job.failure = error.what();
  }
  job.rest = job.input;
  job.settled = !job.failure.empty() || job.input.value == 1;
  return job;
}

double JobReader::jobs_left() const { return count_ * (1 / share_done_ - 1); }

}  // namespace modlane::cli
