#include "apps/dlog/iteration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

namespace modlane::dlog {
namespace {

// Modulo a prime, a jump may have 8,192 bits, and more jumps would gain under 1%.
constexpr unsigned index_bits_modulo_prime = 6;

// Fibonacci hashing: consecutive indices cover [0, span) evenly, with few distinct differences.
Integer fibonacci_hash(std::uint64_t index, const Integer& span) {
  return to_integer(index * 0x9e3779b97f4a7c15U) * span >> 64;
}

std::string spell_problem(const Problem& problem) {
  const auto& [group, base, target, order, count, role, tame_steps] = problem;
  const Weierstrass& curve = group.curve();
  std::string line;
  for (const Integer& number :
       {curve.p, curve.a, curve.b, base->x, base->y, target->x, target->y, order, count}) {
    line += (line.empty() ? "" : " ") + number.get_str();
  }
  return line;
}

}  // namespace

// In an interval, half the tame points have the wild ones' parity, and wild walks have 17/32 count
// places. On a curve, each tame point stands for two.
double Problem::meeting_odds() const {
  return count.get_d() * (interval() ? 17.0 / 16 : 1) / (group.is_curve() ? 2 : 1);
}

double Problem::steps_to_collision() const {
  if (role != Role::alone) return meeting_odds() / tame_steps;
  return std::sqrt(count.get_d() * (group.is_curve() ? 1 : 2)) *
         (interval() ? 1.12 : std::sqrt(std::numbers::pi / 4));
}

double Problem::expected_steps() const {
  return role == Role::tame ? tame_steps : steps_to_collision();
}

std::string Problem::name() const {
  constexpr std::array prefixes{"", "tame ", "wild "};
  return prefixes.at(static_cast<std::size_t>(role)) + spell_problem(*this);
}

std::string Problem::text() const {
  return fmt::format("{} {} {}", spell_problem(*this), static_cast<int>(role), tame_steps);
}

Problem Problem::read(std::istream& text) {
  const auto next = [&]<class T>(T number) {
    if (!(text >> number)) throw Error("not a request from a solver of this version");
    return number;
  };
  const auto integer = [&] { return next(Integer()); };
  // Braces evaluate from left to right.
  return {Group{integer(), integer(), integer()},
          Coordinates{integer(), integer()},
          Coordinates{integer(), integer()},
          integer(),
          integer(),
          static_cast<Role>(next(0)),
          next(0.0)};
}

IterationFunction::IterationFunction(Problem problem, const IterationFunction* like)
    : problem_(std::move(problem)),
      middle_(problem_.interval() ? Integer(problem_.count / 2) : 0),
      centred_(problem_.group.add(problem_.target, problem_.group.times(-middle_, problem_.base))),
      tame_span_(problem_.count / 32),
      wild_radius_((middle_ + tame_span_) / 2 * 2),
      hash_factor_(problem_.group.hash_factor()),
      index_bits_(problem_.group.is_curve()
                      ? std::clamp<unsigned>(bit_length(problem_.count) / 4, 6, 11) - 1
                      : index_bits_modulo_prime),
      jumps_(like != nullptr ? like->jumps_ : std::make_shared<std::vector<Jump>>(draw_jumps())) {}

// In an interval, jumps are even, which doubles the density of wild walks. They are long enough
// that a walk does not cross its own trail, and short enough that it stays near its start. Without
// the negation map all jumps go one way, so they must be shorter.
std::vector<Jump> IterationFunction::draw_jumps() const {
  const bool curve = problem_.group.is_curve();
  const Integer root = sqrt(problem_.count);
  const unsigned unit = problem_.interval() ? 2 : 1;
  Integer longest = problem_.order - 1;
  if (problem_.interval()) longest = curve ? Integer(root * sqrt(root) / 16) : Integer(root / 4);
  const Comb comb(problem_.group, problem_.base, bit_length(unit * longest), 4);
  std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed): saved points need the same jumps.
  const std::size_t ordinary = std::size_t{1} << index_bits_;
  std::vector<Jump> jumps;
  while (jumps.size() < ordinary + (curve ? escapes : 0)) {
    Integer distance = unit * (1 + random_below(random, longest));
    const Point point = comb.times(distance);
    if (!point || jump_index(hash(point->x), jumps.size() >= ordinary) == jumps.size()) continue;
    jumps.push_back({std::move(distance), *point});
  }
  return jumps;
}

Integer IterationFunction::hash(const Integer& coordinate) const {
  return coordinate * hash_factor_ % problem_.group.p();
}

std::size_t IterationFunction::jump_index(const Integer& hash, bool escape) const {
  const std::size_t ordinary = std::size_t{1} << index_bits_;
  return escape ? ordinary + hash.get_ui() % escapes : hash.get_ui() % ordinary;
}

bool IterationFunction::tame(std::uint64_t seed) const {
  return problem_.interval() ? seed % 3 == 0 : problem_.role == Role::tame;
}

bool IterationFunction::runs(std::uint64_t seed) const {
  return problem_.role == Role::alone || tame(seed) == (problem_.role == Role::tame);
}

// Where there is no negation map, half of the wild walks start from the target's inverse instead.
Coefficients IterationFunction::start(std::uint64_t seed) const {
  if (!problem_.interval()) return {0, to_integer(seed)};
  if (tame(seed)) return {2 * fibonacci_hash(seed / 3, tame_span_ / 2) + seed / 3 % 2, 0};
  return {2 * fibonacci_hash(seed - seed / 3, wild_radius_) - wild_radius_,
          problem_.group.is_curve() || seed % 3 == 1 ? 1 : -1};
}

Coefficients IterationFunction::tame_start(std::uint64_t seed) const {
  return problem_.interval() ? start(seed) : Coefficients{to_integer(seed), 0};
}

Point IterationFunction::point(const Coefficients& coefficients) const {
  const Group& group = problem_.group;
  return group.add(group.times(coefficients.a, problem_.base),
                   group.times(coefficients.b, centred_));
}

std::optional<Integer> IterationFunction::solve(const Coefficients& one,
                                                const Coefficients& other) const {
  const Integer& order = problem_.order;
  const Integer da = other.a - one.a;
  if (order == 0) {
    if (one.b == other.b) return {};
    const Integer t = da / (one.b - other.b) + middle_;
    return t >= 0 && t < problem_.count && problem_.solved_by(t) ? std::optional(t) : std::nullopt;
  }
  const Integer db = mod(one.b - other.b, order);
  // The order is a prime, or else db is 1 or 2 up to its sign.
  const Integer common = gcd(db, order);
  if (db == 0 || da % common != 0) return {};
  const Integer period = order / common;
  for (Integer t = curves::divide(da / common, db / common, period); t < order; t += period) {
    if (problem_.solved_by(t + middle_)) return mod(t + middle_, order);
  }
  return {};
}

// A fifth is taken off for the walks that stray from their ranges.
double IterationFunction::miss_chance(double tame_steps, double wild_steps) const {
  return std::exp(-0.8 * tame_steps * (wild_steps / problem_.meeting_odds()));
}

}  // namespace modlane::dlog
