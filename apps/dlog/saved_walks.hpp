// Walks that are on no lane: in a journal, on their way to another process, or waiting for a lane.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/dlog/group.hpp"

namespace modlane::dlog {

// As bytes, a walk is 64-bit little-endian words: its seed, its age, the steps since its last
// distinguished point, and then x and y, each as wide as p. Modulo a prime it has no y.
class SavedWalks {
 public:
  static constexpr std::uint64_t most_age = std::uint64_t{1} << 61;

  struct Walk {
    std::uint64_t seed, age, trail;
    std::span<const Limb> x, y;
  };

  explicit SavedWalks(const Group& group);

  [[nodiscard]] std::size_t size() const { return words_.size() / words_each_; }
  // It lasts until the next add().
  [[nodiscard]] Walk operator[](std::size_t i) const;
  void pop_back() { words_.resize(words_.size() - words_each_); }

  void add(const Walk& walk);
  // Throws Error unless these are the bytes of whole walks.
  void add(std::string_view bytes);
  // The bytes of `count` walks from `first` on, or of as many as there are.
  [[nodiscard]] std::string bytes(std::size_t first = 0, std::size_t count = SIZE_MAX) const;

  // A walk may have been saved several times. This keeps the state that has come furthest.
  void keep_latest();

 private:
  std::size_t width_;
  std::size_t words_each_;
  std::vector<Limb> words_;
};

}  // namespace modlane::dlog
