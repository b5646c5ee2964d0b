#include "factor/listing.hpp"

#include <utility>

namespace modlane::cli {
namespace {

constexpr std::size_t item_weight = 4;

void append(std::string& text, std::span<const Power> powers, std::string_view before,
            std::string_view after) {
  for (const Power& each : powers) {
    const std::string digits = each.base.get_str();
    for (unsigned i = 0; i < each.exponent; ++i) text.append(before).append(digits).append(after);
  }
}

std::string spell(const Factorization& result) {
  std::string line = result.n.get_str() + ":";
  append(line, result.primes, " ", "");
  append(line, result.composites, " composite(", ")");
  return line;
}

}  // namespace

std::string spell_primes(std::span<const Power> primes) {
  std::string text;
  append(text, primes, " ", "");
  return text;
}

void Listing::add(const Integer& n, Origin origin) {
  if (const std::string_view cause = why_not_factorable(n); !cause.empty()) {
    return add_failure(std::string(cause), origin);
  }
  if (journal_ == nullptr || !journal_->replaying()) {
    factorizer_->add(n);
  } else if (auto saved = journal_->recall(n); auto* line = std::get_if<std::string>(&saved)) {
    return hold(origin, Kind::finished, std::move(*line), mpz_size(n.get_mpz_t()));
  } else {
    factorizer_->add(std::get<Factorizer::Partial>(std::move(saved)));
  }
  hold(origin, Kind::working, {}, mpz_size(n.get_mpz_t()));
}

void Listing::add_failure(std::string cause, Origin origin) {
  hold(origin, Kind::failed, std::move(cause), 0);
}

void Listing::hold(Origin origin, Kind kind, std::string text, std::size_t limbs) {
  items_.push_back({origin, kind, std::move(text), limbs + item_weight});
  weight_ += items_.back().weight;
}

std::size_t Listing::drain(Printer& printer) {
  std::size_t count = 0;
  for (; !items_.empty(); ++count) {
    Item& item = items_.front();
    if (item.kind == Kind::working) {
      const std::optional<Factorization> result = factorizer_->take();
      if (!result) break;
      item.text = spell(*result);
      if (journal_ != nullptr) journal_->record(item.text);
    }
    if (item.kind == Kind::failed) {
      printer.add_failure(item.origin.line, item.text);
    } else {
      printer.add(item.text);
      if (item.text.ends_with(')')) printer.complain(item.origin.line, "gave up on a composite");
    }
    weight_ -= item.weight;
    items_.pop_front();
  }
  return count;
}

}  // namespace modlane::cli
