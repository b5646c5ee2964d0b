#include "factor/state.hpp"

#include <sstream>
#include <string_view>
#include <utility>

namespace modlane::cli {
namespace {

using Partial = Factorizer::Partial;
using Cofactor = Factorizer::Cofactor;

constexpr std::string_view open_mark = "open ";

void write(std::ostream& out, const Power& each) {
  out << ' ' << each.base << ' ' << each.exponent;
}
void read(std::istream& in, Power& each) { in >> each.base >> each.exponent; }

void write(std::ostream& out, const Cofactor& each) {
  write(out, each.power);
  out << ' ' << each.level << ' ' << each.curves << ' ' << each.sigma;
}
void read(std::istream& in, Cofactor& each) {
  read(in, each.power);
  in >> each.level >> each.curves >> each.sigma;
}

template <class T>
void write(std::ostream& out, const std::vector<T>& list) {
  out << ' ' << list.size();
  for (const T& each : list) write(out, each);
}
template <class T>
void read(std::istream& in, std::vector<T>& list) {
  std::size_t count = 0;
  for (in >> count; in && count != 0; --count) read(in, list.emplace_back());
}

}  // namespace

std::string encode(const SavedFactoring& saved) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);  // Or a lack of memory would cut the text short.
  out << saved.parts << '\n' << saved.lines;
  for (const Partial& each : saved.open) {
    out << open_mark << each.known.n << ' ' << each.seconds;
    write(out, each.known.primes);
    write(out, each.known.composites);
    write(out, each.open);
    out << '\n';
  }
  return std::move(out).str();
}

std::optional<SavedFactoring> decode_factoring(const std::string& text) {
  SavedFactoring saved;
  std::istringstream state(text);
  state.exceptions(std::ios::badbit);
  if (!(state >> saved.parts) || state.get() != '\n') return {};
  for (std::string line; std::getline(state, line);) {
    if (!line.starts_with(open_mark)) {
      saved.lines.append(line).push_back('\n');
      continue;
    }
    std::istringstream in(line.substr(open_mark.size()));
    Partial& partial = saved.open.emplace_back();
    in >> partial.known.n >> partial.seconds;
    read(in, partial.known.primes);
    read(in, partial.known.composites);
    read(in, partial.open);
    if (!in) return {};
  }
  return saved;
}

}  // namespace modlane::cli
