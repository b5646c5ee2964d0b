// Times two contenders in turns, so that a change of clock speed or load falls on both.
#pragma once

#include <functional>
#include <string>

namespace modlane::bench {

struct Contender {
  double operations;  // Done by one call of run.
  std::function<void()> run;
};

struct Comparison {
  double ours_ns;  // Medians, per operation.
  double peer_ns;
  double ratio;  // The median of the rounds' peer / ours, and its quartiles.
  double low;
  double high;
};

Comparison compare(const Contender& ours, const Contender& peer, int rounds = 15);

std::string duration(double ns);

}  // namespace modlane::bench
