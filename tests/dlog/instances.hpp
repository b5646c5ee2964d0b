// Instances with planted answers, made with the tests' own group law.
#pragma once

#include <map>

#include "apps/dlog/iteration.hpp"
#include "tests/support/affine_curve.hpp"
#include "tests/support/random.hpp"

namespace modlane::test {

dlog::Point as_point(const AffinePoint& point);

// A point of a curve, and its exact order.
struct Subgroup {
  AffineCurve curve;
  Integer b;
  AffinePoint base;
  Integer order;

  [[nodiscard]] dlog::Instance instance(const Integer& k) const;
  // The search of the whole group, or of [0, count).
  [[nodiscard]] dlog::Problem problem(const Integer& k, const Integer& count = 0) const;
};

// The order is a prime of that length, on a curve with p + 1 points, where p has about
// `field_bits`.
Subgroup prime_subgroup(Random& random, unsigned bits, unsigned field_bits = 0);
// A random point of a random curve. Its order is found in about 2^(bits / 4) steps.
Subgroup any_subgroup(Random& random, unsigned bits);

// The same modulo a prime of `field_bits`.
struct Powers {
  Powers(Random& random, unsigned bits, unsigned field_bits);

  [[nodiscard]] dlog::Point power(const Integer& k) const;
  [[nodiscard]] dlog::Instance instance(const Integer& k) const;
  [[nodiscard]] dlog::Problem problem(const Integer& k, const Integer& count = 0) const;

  Integer order, p, g;
};

const Engine& one_thread();
// The logarithm, or "none" if there is certainly none, or "missing".
std::string outcome(const dlog::Answer& answer);
std::string outcome(const dlog::Instance& instance, const dlog::Settings& settings = {.seed = 1},
                    const Engine& engine = one_thread());
dlog::Instance within(dlog::Instance instance, const Integer& low, const Integer& high);

class MemoryJournal : public dlog::Journal {
 public:
  void add(std::string_view search, std::string_view bytes) override;
  void read(std::string_view search, const std::function<void(std::string_view)>& use) override;
  bool drop(std::string_view search) override;

  // The bytes of the searches whose names start so.
  [[nodiscard]] std::size_t bytes(std::string_view start) const;

 private:
  std::map<std::string, std::vector<std::string>> records_;
};

// Two helpers in this process.
class LocalTeam final : public dlog::Team {
 public:
  [[nodiscard]] std::size_t helpers() const override { return 2; }
  void post(std::string_view text) override { request_ = text; }
  std::vector<std::string> collect() override;

  std::size_t answered_bytes = 0;

 private:
  dlog::Helper first_{one_thread()};
  dlog::Helper second_{one_thread()};
  std::string request_;
};

// Draws evenly from [0, limit).
Integer uniform(Random& random, const Integer& limit);

}  // namespace modlane::test
