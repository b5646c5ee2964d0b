#include "tests/dlog/instances.hpp"

#include <algorithm>
#include <map>

namespace modlane::test {
namespace {

bool probably_prime(const Integer& n) { return mpz_probab_prime_p(n.get_mpz_t(), 20) != 0; }

Integer random_prime(Random& random, unsigned bits) {
  for (;;) {
    Integer n = two_to(bits - 1) + uniform(random, two_to(bits - 1));
    if (probably_prime(n)) return n;
  }
}

// By Hasse's bound, the curve's order is within 2 sqrt(p) of p + 1.
Integer multiple_of_order(const AffineCurve& curve, const AffinePoint& point) {
  const Integer reach = 2 * sqrt(curve.p) + 2;
  const long stride = Integer(sqrt(2 * reach) + 1).get_si();
  std::map<std::pair<Integer, Integer>, long> babies;
  AffinePoint baby = point;
  for (long i = 1; i <= stride; ++i, baby = curve.add(baby, point)) {
    if (baby.infinite) return i;
    babies.emplace(std::pair(baby.x, baby.y), i);
  }
  const AffinePoint step = curve.times(stride, point);
  Integer n = curve.p + 1 - reach;
  for (AffinePoint giant = curve.times(n, point); !giant.infinite; giant = curve.add(giant, step)) {
    const auto found = babies.find({giant.x, giant.y});
    if (found != babies.end()) return n - found->second;
    n += stride;
  }
  return n;
}

}  // namespace

Integer uniform(Random& random, const Integer& limit) {
  Integer number;
  for (unsigned bits = 0; bits < bit_length(limit) + 32; bits += 32) {
    number = (number << 32) + random.below(std::size_t{1} << 32);
  }
  return number % limit;
}

dlog::Point as_point(const AffinePoint& point) {
  return point.infinite ? dlog::Point() : dlog::Point{{point.x, point.y}};
}

dlog::Instance Subgroup::instance(const Integer& k) const {
  return {curve.p, curve.a4, b, order, as_point(base), as_point(curve.times(k, base))};
}

dlog::Problem Subgroup::problem(const Integer& k, const Integer& count) const {
  return {dlog::Group(curve.p, curve.a4, b), as_point(base), as_point(curve.times(k, base)), order,
          count == 0 ? order : count};
}

// y^2 = x^3 + a x is supersingular if p is 3 modulo 4.
Subgroup prime_subgroup(Random& random, unsigned bits, unsigned field_bits) {
  const Integer order = random_prime(random, bits);
  Integer cofactor = (two_to(std::max(field_bits, bits + 3) - 1) / order / 4 + 1) * 4;
  while (!probably_prime(cofactor * order - 1)) cofactor += 4;
  const Integer p = cofactor * order - 1;
  for (;;) {
    const AffinePoint any{1 + uniform(random, p - 1), uniform(random, p)};
    const AffineCurve curve{p, 0, mod(any.y * any.y * inverse(any.x, p).value - any.x * any.x, p)};
    const AffinePoint base = curve.times(cofactor, any);
    if (curve.a4 != 0 && !base.infinite) return {curve, 0, base, order};
  }
}

Powers::Powers(Random& random, unsigned bits, unsigned field_bits)
    : order(random_prime(random, bits)),
      p((two_to(field_bits - 2) / order + 1 + random.below(64)) * 2 * order + 1),
      g(1) {
  while (!probably_prime(p)) p += 2 * order;
  while (g == 1) g = curves::power(2 + uniform(random, p - 2), (p - 1) / order, p);
}

dlog::Point Powers::power(const Integer& k) const { return {{curves::power(g, k, p), 0}}; }

dlog::Instance Powers::instance(const Integer& k) const {
  return {p, 0, 0, order, power(1), power(k), {}, dlog::Form::multiplicative};
}

dlog::Problem Powers::problem(const Integer& k, const Integer& count) const {
  return {dlog::Group(p, 0, 0), power(1), power(k), order, count == 0 ? order : count};
}

const Engine& one_thread() {
  static const Engine engine({.threads = 1});
  return engine;
}

std::string outcome(const dlog::Answer& answer) {
  if (answer.k) return answer.k->get_str();
  return answer.miss_chance == 0 ? "none" : "missing";
}

std::string outcome(const dlog::Instance& instance, const dlog::Settings& settings,
                    const Engine& engine) {
  return outcome(dlog::solve(engine, instance, settings));
}

dlog::Instance within(dlog::Instance instance, const Integer& low, const Integer& high) {
  instance.interval = {low, high};
  return instance;
}

void MemoryJournal::add(std::string_view search, std::string_view bytes) {
  records_[std::string(search)].emplace_back(bytes);
}

void MemoryJournal::read(std::string_view search,
                         const std::function<void(std::string_view)>& use) {
  for (const std::string& bytes : records_[std::string(search)]) use(bytes);
}

bool MemoryJournal::drop(std::string_view search) {
  records_.erase(std::string(search));
  return true;
}

std::size_t MemoryJournal::bytes(std::string_view start) const {
  std::size_t all = 0;
  for (const auto& [name, records] : records_) {
    for (const std::string& record : records) all += name.starts_with(start) ? record.size() : 0;
  }
  return all;
}

std::vector<std::string> LocalTeam::collect() {
  std::vector answers{first_.answer(request_), second_.answer(request_)};
  answered_bytes += answers[0].size() + answers[1].size();
  return answers;
}

Subgroup any_subgroup(Random& random, unsigned bits) {
  const Integer p = random_prime(random, bits);
  const AffineCurve curve{p, 0, uniform(random, p)};
  const AffinePoint base{uniform(random, p), uniform(random, p)};
  const Integer b = mod(base.y * base.y - (base.x * base.x + curve.a4) * base.x, p);
  if (mod(4 * curve.a4 * curve.a4 * curve.a4 + 27 * b * b, p) == 0)
    return any_subgroup(random, bits);

  std::uint64_t order = multiple_of_order(curve, base).get_ui();
  std::uint64_t rest = order;
  for (std::uint64_t q = 2; rest != 1; q = q * q > rest ? rest : q + 1) {
    for (; rest % q == 0; rest /= q) {
      if (curve.times(order / q, base).infinite) order /= q;
    }
  }
  return {curve, b, base, order};
}

}  // namespace modlane::test
