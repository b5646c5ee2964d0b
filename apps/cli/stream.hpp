// The loop of the commands that answer each line: read a block, compute it, write it.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "commands.hpp"
#include "lines.hpp"
#include "printer.hpp"

namespace modlane::cli {

struct Handled {
  std::chrono::steady_clock::duration arithmetic{};  ///< Spent in calls that use the threads.
  bool past_header = true;  ///< A copy of the handler can now take any later block.
};

/// Adds a line to the printer for each item of the block, and drops the other lines from the block.
/// Threads may each get a copy, made just after an empty block, so it holds its storage by value.
using Handler = std::function<Handled(const Engine&, Block&, Printer&)>;

/// `item_bytes` is the most that the handler holds for an item, beside a few times its text.
Exit stream_lines(const Engine& engine, const std::string& file, std::size_t item_bytes,
                  const Handler& handler, std::size_t longest_line = max_line_bytes);

}  // namespace modlane::cli
