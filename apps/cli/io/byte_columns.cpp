#include "io/byte_columns.hpp"

namespace modlane::cli {

ByteColumns::Part ByteColumns::read(TableReader& table, const Decode& decode, const Check& check) {
  Part part;
  part.columns = table.layout().columns().size();
  while (table.next()) {
    const std::size_t first = part.sizes.size();
    const std::size_t used = part.bytes.size();
    std::string failure = table.failure();
    for (std::size_t i = 0; i < part.columns && failure.empty(); ++i) {
      const std::size_t start = part.bytes.size();
      const std::string_view fault = decode(table, i, part.bytes);
      if (!fault.empty()) failure = table.blame(i, fault);
      part.sizes.push_back(part.bytes.size() - start);
    }
    if (failure.empty() && check) failure = check(std::span(part.sizes).subspan(first));
    if (!failure.empty()) {
      part.sizes.resize(first);
      part.bytes.resize(used);
    }
    part.lines.push_back(table.line());
    part.failures.push_back(std::move(failure));
  }
  return part;
}

ByteColumns::ByteColumns(Parts& parts, const Decode& decode, const Check& check)
    : parts_(parts.size()) {
  parts.read([&](std::size_t i, TableReader& table, Printer& /*printer*/) {
    parts_[i] = read(table, decode, check);
  });
  views_.resize(parts_.front().columns);
  for (Part& part : parts_) {
    part.first = views_.front().size();
    for (std::size_t i = 0, start = 0; i < part.sizes.size(); start += part.sizes[i++]) {
      views_[i % views_.size()].push_back(Bytes(part.bytes).subspan(start, part.sizes[i]));
    }
  }
}

void ByteColumns::print(
    Parts& parts, const std::function<void(std::size_t, std::uint64_t, Printer&)>& print) const {
  parts.print([&](std::size_t index, Printer& printer) {
    const Part& part = parts_[index];
    const auto own = print;  // NOLINT(performance-unnecessary-copy-initialization): it has state.
    for (std::size_t i = 0, item = part.first; i < part.lines.size(); ++i) {
      if (part.failures[i].empty()) {
        own(item++, part.lines[i], printer);
      } else {
        printer.add_failure(part.lines[i], part.failures[i]);
      }
    }
  });
}

}  // namespace modlane::cli
