// Instances on named curves, and the encodings of their points.
#include <map>
#include <utility>

#include "apps/dlog/instance.hpp"
#include "modlane/curves.hpp"

namespace modlane::dlog {
namespace {

Engine one_thread() { return Engine({.threads = 1}); }

Integer from_bytes(Bytes bytes, int order) {
  Integer number;
  mpz_import(number.get_mpz_t(), bytes.size(), order, 1, 0, 0, bytes.data());
  return number;
}

bool is_odd(const Integer& n) { return mpz_odd_p(n.get_mpz_t()) != 0; }

// Finds the other coordinate of each: y from x, or on an Edwards curve x from y. It is the even
// one.
std::vector<Target> completed(const Instance& curve, std::span<const Integer> known) {
  const bool edwards = curve.form == Form::edwards;
  static const Formula x_squared([](const Residue& y, const Residue& a, const Residue& d) {
    return (sqr(y) - 1) / (d * sqr(y) - a);
  });
  static const Formula y_squared([](const Residue& x, const Residue& a, const Residue& b) {
    return ((x + a) * x + 1) * x / b;
  });
  const Engine engine = one_thread();
  const Results roots = engine.sqrt(
      engine.run(edwards ? x_squared : y_squared, {known, curve.a, curve.b}, curve.p), curve.p);
  std::vector<Target> targets(known.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (roots.status(i) != Status::ok) {
      targets[i].failure = edwards ? "no point of the curve has this y"
                                   : "this x is of a point on the curve's twist";
      continue;
    }
    const Integer root = is_odd(roots[i]) ? curve.p - roots[i] : roots[i];
    targets[i].point = edwards ? Coordinates{root, known[i]} : Coordinates{known[i], root};
    targets[i].either_sign = !edwards;
  }
  return targets;
}

// The numbers are those of RFC 7748 and RFC 8032. n is the number of points, so any base will do.
Instance rfc_curve(std::string_view name) {
  const bool is_448 = name == "x448";
  Instance curve{
      Modulus(is_448 ? "p448" : "p25519").value(), is_448 ? 156326 : 486662, 1, 0, {}, {}};
  curve.n =
      is_448
          ? Integer(4 * ((Integer(1) << 446) -
                         Integer("8335dc163bb124b65129c96fde933d8d723a70aadc873d6d54a7bb0d", 16)))
          : Integer(8 * Curve("ed25519").order());
  curve.form = Form::montgomery;
  Integer known = is_448 ? 5 : 9;
  if (name == "ed25519") {
    curve.form = Form::edwards;
    curve.a = -1;
    curve.b = curves::divide(-121665, 121666, curve.p);
    known = curves::divide(4, 5, curve.p);
  }
  curve.base = completed(curve, {&known, 1})[0].point;
  if (name == "x25519") curve.base->y = curve.p - curve.base->y;
  return curve;
}

std::vector<Target> decode_sec1(const Curve& curve, const ByteStrings& encoded) {
  const CurveResults points = decode_points(one_thread(), curve, encoded);
  const std::size_t size = curve.field_bytes();
  std::vector<Target> targets(points.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (points.status(i) == CurveStatus::ok) {
      targets[i].point = {
          {from_bytes(points[i].subspan(1, size), 1), from_bytes(points[i].last(size), 1)}};
    } else if (points.status(i) != CurveStatus::point_at_infinity) {
      targets[i].failure = describe(points.status(i));
    }
  }
  return targets;
}

// One coordinate, least significant byte first. With 255 bits, the last bit is the parity of an
// Edwards point's x, and X25519 ignores it.
std::vector<Target> decode_little_endian(const Instance& curve, const ByteStrings& encoded) {
  const std::size_t bits = bit_length(curve.p);
  const std::size_t size = (bits + 7) / 8;
  std::vector<Integer> known;
  known.reserve(encoded.size());
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    known.emplace_back(from_bytes(encoded[i], -1) % (Integer(1) << bits));
  }
  std::vector<Target> targets = completed(curve, known);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    Point& point = targets[i].point;
    if (encoded[i].size() != size) {
      targets[i] = {{}, false, "a point of this curve has " + std::to_string(size) + " bytes"};
    } else if (point && curve.form == Form::edwards && encoded[i].back() >= 0x80) {
      point->x = -point->x;
    }
  }
  return targets;
}

}  // namespace

Instance instance_on(const Curve& curve, Point target, std::optional<Interval> interval) {
  Instance instance;
  if (curve.montgomery() || curve.name() == "ed25519") {
    static const std::map<std::string, Instance> known{{"x25519", rfc_curve("x25519")},
                                                       {"x448", rfc_curve("x448")},
                                                       {"ed25519", rfc_curve("ed25519")}};
    instance = known.at(curve.name());
  } else {
    const Weierstrass& w = curve.parameters();
    instance = {w.p, w.a, w.b, w.order, {{w.x, w.y}}, {}};
  }
  instance.target = std::move(target);
  instance.interval = std::move(interval);
  return instance;
}

Instance instance_on(std::string_view curve, Point target, std::optional<Interval> interval) {
  return instance_on(Curve(curve), std::move(target), std::move(interval));
}

std::vector<Target> decode_targets(std::string_view curve, const ByteStrings& encoded) {
  const Instance instance = instance_on(curve);
  return instance.form == Form::weierstrass ? decode_sec1(Curve(curve), encoded)
                                            : decode_little_endian(instance, encoded);
}

std::vector<Target> targets_at(const Instance& instance, std::span<const Integer> xs) {
  if (instance.form != Form::montgomery)
    throw Error("x alone is a point of a Montgomery curve only");
  return completed(
      CheckedInstance({instance.p, instance.a, instance.b, 0, {}, {}, {}, instance.form}).given(),
      xs);
}

}  // namespace modlane::dlog
