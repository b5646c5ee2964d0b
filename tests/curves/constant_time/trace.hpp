// Single-steps a back end's machine code on x86-64, for instructions that Valgrind cannot run.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/backend.hpp"

namespace modlane::test {

struct Trace {
  std::uint64_t steps = 0;
  // Of the instruction pointer, the flags and every general register, after each step.
  std::uint64_t hash = 0;

  bool operator==(const Trace&) const = default;
};

// Runs work(traced, i) for each i < count, where `traced` stands for `backend`. Each runs in a
// child of this process, so all start from the same memory.
std::vector<Trace> trace_each(const kernels::Backend& backend, unsigned count,
                              const std::function<void(const kernels::Backend&, unsigned)>& work);

// Of each instruction of this program that was traced, as objdump shows it.
std::vector<std::uintptr_t> traced_addresses();

}  // namespace modlane::test
