#include "lists.hpp"

modlane::c::List::List(const modlane_list& list) {
  const std::span<const modlane_bytes> items = entries(list.items, list.count);
  views_.reserve(items.size());
  for (const modlane_bytes& each : items) views_.push_back(entries(each.bytes, each.size));
}

modlane_list modlane_output_list(const modlane_output* output) {
  if (output == nullptr) return {};
  return {output->items.data(), output->items.size()};
}

void modlane_output_free(modlane_output* output) { delete output; }
