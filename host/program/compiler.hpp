#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "host/program/passes.hpp"

namespace modlane::host {

// A recorded program, with the code made from it so far. Safe to use from several threads.
class Compiler {
 public:
  explicit Compiler(Program program) : program_(std::move(program)) {}

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] Allocation compile(const Target& target) const;
  [[nodiscard]] std::shared_ptr<const kernels::Code> code(const Target& target) const;

 private:
  Program program_;
  mutable std::mutex mutex_;
  mutable std::map<Target, std::shared_ptr<const kernels::Code>> cache_;
  mutable std::size_t cached_instructions_ = 0;
};

}  // namespace modlane::host
