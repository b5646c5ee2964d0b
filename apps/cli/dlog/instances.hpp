// Instances as JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/dlog.hpp"

namespace modlane::cli {

inline constexpr std::size_t max_instance_file_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_instances = 100'000;

struct DlogItem {
  std::optional<dlog::Instance> instance;  ///< As written: the solver checks it.
  std::string failure;                     ///< Why there is none.
};

/// Throws Error unless the text is one JSON object or an array.
std::vector<DlogItem> read_instances(std::string_view text);

/// The same for any spelling of the same sound instances, in the same order.
std::string describe(const std::vector<DlogItem>& items);

}  // namespace modlane::cli
