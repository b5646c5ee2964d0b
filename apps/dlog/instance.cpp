#include "apps/dlog/instance.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "modlane/dlog_files.hpp"
#include "modlane/prime.hpp"

namespace modlane::dlog {
namespace {

using curves::divide;

void require(bool holds, const std::string& cause) {
  if (!holds) throw Error(cause);
}

void require_bits(const char* name, const Integer& number, std::size_t most) {
  if (bit_length(number) > most) throw Error(fmt::format("{} is longer than {} bits", name, most));
}

// Checking p and n takes longer than a small search, and a thread's next group is often its last.
Instance& last_sound() {
  thread_local Instance instance{2, 0, 0, 0, {}, {}};
  return instance;
}

Instance with_checked_numbers(Instance instance) {
  auto& [p, a, b, n, base, target, interval, form] = instance;
  const bool curve = form != Form::multiplicative;
  const std::size_t most_order_bits = curve ? max_order_bits : max_modulus_bits;
  require_bits("p", p, curve ? max_field_bits : max_modulus_bits);
  require(p == last_sound().p || is_prime(p), "p is not prime");
  a = curve ? mod(a, p) : 0;
  b = curve ? mod(b, p) : 0;
  require(n >= 0, "wrong order: n is negative");
  require_bits("n", n, most_order_bits);
  if (interval) {
    require(interval->low >= 0, "the interval starts below 0");
    require(interval->low <= interval->high, "the interval ends before it starts");
    require_bits("the interval's end", interval->high, most_order_bits);
  }
  target.reset();
  return instance;
}

// A and B of B v^2 = u^3 + A u^2 + u. Bernstein and others, "Twisted Edwards Curves", section 3.
std::pair<Integer, Integer> montgomery_coefficients(const Instance& curve) {
  if (curve.form == Form::montgomery) return {curve.a, curve.b};
  return {divide(2 * (curve.a + curve.b), curve.a - curve.b, curve.p),
          divide(4, curve.a - curve.b, curve.p)};
}

Group group_of(const Instance& instance) {
  const Integer& p = instance.p;
  Group group(p, instance.a, instance.b);
  if (instance.form == Form::multiplicative) return group;
  if (instance.form != Form::weierstrass) {
    require(p > 3, "a Montgomery or Edwards curve needs p > 3");
    require(instance.b != 0 && (instance.form == Form::montgomery || instance.a != instance.b),
            "the curve is singular");
    const auto [a, b] = montgomery_coefficients(instance);
    group = {p, divide(3 - a * a, 3 * b * b, p), divide((2 * a * a - 9) * a, 27 * b * b * b, p)};
  }
  require(!curves::is_singular(group.curve()), "the curve is singular");
  return group;
}

std::string spell(const Point& point) {
  return point ? point->x.get_str() + "," + point->y.get_str() : "O";
}

}  // namespace

CheckedInstance::CheckedInstance(Instance instance)
    : given_(with_checked_numbers(std::move(instance))), group_(group_of(given_)) {
  auto& [p, a, b, n, base, target, interval, form] = given_;
  base = reduced(base, group_.is_curve() ? "P" : "g");
  base_ = map(base);
  require(given_ == last_sound() || !group_.times(n, base_),
          group_.is_curve() ? "wrong order: n times P is not the point at infinity"
                            : "wrong order: g^n is not 1");
  last_sound() = given_;
  constexpr std::array forms{"", "montgomery ", "edwards ", "multiplicative "};
  line_start_ = fmt::format("{}{} {} {} {} {}", forms.at(static_cast<std::size_t>(form)),
                            p.get_str(), a.get_str(), b.get_str(), n.get_str(), spell(base));
}

Point CheckedInstance::reduced(const Target& target) const {
  require(target.failure.empty(), target.failure);
  require(group_.is_curve() || !target.either_sign, "only a point of a curve has two signs");
  return reduced(target.point, group_.is_curve() ? "Q" : "h");
}

Point CheckedInstance::reduced(Point point, const char* name) const {
  if (!point) return {};
  const auto& [p, a, b, n, base, target, interval, form] = given_;
  const Integer x = mod(point->x, p);
  const Integer y = mod(point->y, p);
  const auto require_point = [&](bool holds, const char* otherwise) {
    if (!holds) throw Error(fmt::format("{} is {}", name, otherwise));
  };
  switch (form) {
    case Form::weierstrass:
      require_point(curves::is_on(group_.curve(), {x, y}), "not on the curve");
      break;
    case Form::montgomery:
      require_point(mod(((x + a) * x + 1) * x - b * y * y, p) == 0,
                    "not on the curve B y^2 = x^3 + A x^2 + x");
      break;
    case Form::edwards:
      require_point(mod(a * x * x + y * y - 1 - b * x * x * y * y, p) == 0,
                    "not on the curve a x^2 + y^2 = 1 + d x^2 y^2");
      if (x == 0 && y == 1) return {};
      break;
    case Form::multiplicative:
      require_point(y == 0, "a point, and not a residue");
      require_point(x != 0, "0 modulo p");
      return element(x);
  }
  return Coordinates{x, y};
}

Point CheckedInstance::map(const Point& point) const {
  if (!point || given_.form == Form::weierstrass || !group_.is_curve()) return point;
  const Integer& p = given_.p;
  auto [u, v] = *point;
  if (given_.form == Form::edwards) {
    // Only (0, 1) has y = 1, and (0, -1) goes to (0, 0).
    u = divide(1 + point->y, 1 - point->y, p);
    v = point->x == 0 ? 0 : divide(u, point->x, p);
  }
  const auto [a, b] = montgomery_coefficients(given_);
  return Coordinates{divide(3 * u + a, 3 * b, p), divide(v, b, p)};
}

std::string CheckedInstance::line(const Target& target) const {
  const std::optional<Interval>& interval = given_.interval;
  return fmt::format("{} {}{} {}\n", line_start_, target.either_sign ? "+-" : "",
                     spell(reduced(target)),
                     interval ? spell({{interval->low, interval->high}}) : "all");
}

Instance instance_modulo(Integer p, Integer g, Integer h, std::optional<Interval> interval) {
  return {
      std::move(p),        0, 0, 0, {{std::move(g), 0}}, {{std::move(h), 0}}, std::move(interval),
      Form::multiplicative};
}

Instance checked(Instance instance) {
  const Target target{instance.target};
  const CheckedInstance sound(std::move(instance));
  Instance result = sound.given();
  result.target = sound.reduced(target);
  return result;
}

std::string describe(const Instance& instance) {
  return describe(instance, std::array{Target{instance.target}});
}

std::string describe(const Instance& instance, std::span<const Target> targets) try {
  const CheckedInstance sound(instance);
  std::string lines;
  for (const Target& target : targets) {
    try {
      lines += sound.line(target);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a bad target is no part of the job.
    }
  }
  return lines;
} catch (const Error&) {
  return {};
}

}  // namespace modlane::dlog
