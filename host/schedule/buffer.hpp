#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

#include "kernels/backend.hpp"
#include "modlane/integer.hpp"

namespace modlane::host {

// Uninitialised limbs, aligned for any vector. They may hold secrets, so they are wiped when freed.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : limbs_(static_cast<Limb*>(::operator new(size * sizeof(Limb), alignment)), Wipe{size}) {}

  [[nodiscard]] Limb* data() const { return limbs_.get(); }
  [[nodiscard]] std::size_t size() const { return limbs_ ? limbs_.get_deleter().size : 0; }

 private:
  static constexpr std::align_val_t alignment{kernels::vector_alignment};

  struct Wipe {
    std::size_t size;
    void operator()(Limb* limbs) const {
      explicit_bzero(limbs, size * sizeof(Limb));
      ::operator delete(limbs, alignment);
    }
  };

  std::unique_ptr<Limb, Wipe> limbs_;
};

}  // namespace modlane::host
