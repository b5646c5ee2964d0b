#include "modlane/interrupt.hpp"

#include <utility>

namespace modlane {
namespace {

thread_local const Interrupter* newest = nullptr;

}  // namespace

Interrupter::Interrupter(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(newest, this)) {}

Interrupter::~Interrupter() { newest = outer_; }

void Interrupter::poll() {
  if (newest != nullptr) newest->check_();
}

}  // namespace modlane
