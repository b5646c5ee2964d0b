#include <modlane/engine.hpp>

int main() {
  using modlane::Integer;
  const std::vector<Integer> bases{2, 3, 5};
  return modlane::Engine().pow(bases, 10, 1000).values() == std::vector<Integer>{24, 49, 625} ? 0
                                                                                              : 1;
}
