// Instances as JSON.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "modlane/dlog.hpp"

namespace modlane::cli {

inline constexpr std::size_t max_instance_file_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_instances = 100'000;

struct DlogItem {
  std::optional<dlog::Instance> instance;  ///< As written: the solver checks it.
  std::string failure;                     ///< Why there is none.
};

/// Holds one item at a time, as a short expression can have a long value. Throws Error, before the
/// first, unless the text is one JSON object or an array.
void read_instances(std::string_view text, const std::function<void(const DlogItem&)>& use);

/// The same for any spelling of the same sound instances, in the same order.
std::string describe_instances(std::string_view text);

}  // namespace modlane::cli
