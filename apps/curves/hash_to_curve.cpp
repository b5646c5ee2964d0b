// RFC 9380: messages are expanded to field elements, and those are mapped to points.
#include "apps/curves/hash_to_curve.hpp"

#include <algorithm>
#include <cctype>

#include "apps/curves/edwards.hpp"
#include "modlane/text.hpp"
#include "modlane/wiped.hpp"

namespace modlane {
namespace curves {
namespace {

using support::Hash;

constexpr std::array<HashSuite, 6> hash_suites{{
    {"P256_XMD:SHA-256_SSWU_", "p256", Hash::sha256, 48, -10},
    {"P384_XMD:SHA-384_SSWU_", "p384", Hash::sha384, 72, -12},
    {"P521_XMD:SHA-512_SSWU_", "p521", Hash::sha512, 98, -4},
    {"secp256k1_XMD:SHA-256_SSWU_", "secp256k1", Hash::sha256, 48, -11},
    {"edwards25519_XMD:SHA-512_ELL2_", "ed25519", Hash::sha512, 48, 2},
    {"ristretto255_XMD:SHA-512_R255MAP_", "ristretto255", Hash::sha512, 32, 0},
}};

// x = n / d.
struct MappedPoint {
  Residue n, d, y;
};

// The simplified map of Shallue, van de Woestijne and Ulas, for p = 3 modulo 4 and a b != 0. With
// g(x) = x^3 + a x + b and t = z u^2, it has an x with g(t x) = t^3 g(x). z is no square, so one of
// those two is.
MappedPoint simplified_swu(const Residue& u, const Integer& p, const Integer& a, const Integer& b,
                           int z) {
  const Residue t = sqr(u) * z;
  const Residue tt = sqr(t) + t;
  const Residue n = (tt + 1) * b;
  const Residue d = select(tt == 0, z, -tt) * a;
  const Residue cube = sqr(d) * d;
  const Residue g = (sqr(n) + sqr(d) * a) * n + cube * b;  // Over the cube.
  const Residue root = g * cube * pow_vartime(g * cube * sqr(cube), Integer((p - 3) / 4));
  const Mask first = sqr(root) * cube == g;  // Otherwise it is the root of -g(x).
  const Residue y = select(first, root, root * t * u * power(-z, (p + 1) / 4, p));
  return {select(first, n, t * n), d, negated_where(is_negative(u) ^ is_negative(y), y)};
}

// secp256k1 has a = 0, so the map goes to an isogenous curve. The way back is Velu's isogeny of
// degree 3 whose kernel has the x below, and then (x, y) -> (x / 9, y / 27).
Triple map_to_secp256k1(const Residue& u, const Integer& p, int z) {
  const Integer a("3f8731abdd661adca08a5558f0f5d272e953d363cb6f0e5d405447c01a444533", 16);
  const Integer b = 1771;
  const Integer kernel("89291c84de3e11f1041da6957255eed5fc964a4df050df221d6ad4ce6ab9c5a5", 16);
  const auto [n, d, y] = simplified_swu(u, p, a, b, z);
  const Residue gap = n - d * kernel;
  const Residue cube = sqr(d) * d;
  const Residue v = sqr(d) * gap * mod(6 * kernel * kernel + 2 * a, p);
  const Residue w = cube * mod(4 * ((kernel * kernel + a) * kernel + b), p);
  return {d * (n * sqr(gap) + v + w), y * cube * (sqr(gap) * gap - v - w * 2) * 2, d * gap * 3};
}

// Elligator 2 gives a point (n / d, v) of Curve25519, which has an image on edwards25519. d is
// never 0, as -1 / 2 is no square.
Completed elligator2(const Residue& u, int z) {
  const Edwards25519& curve = edwards25519();
  const Integer a = curve25519_a;
  const Residue t = sqr(u) * z;
  const Residue d = t + 1;
  const Root root = root_of_ratio((t * Integer(a * a) - sqr(d)) * a, sqr(d) * d);
  const Residue n = select(root.is_square, 1, t) * Integer(-a);
  const Residue either =
      select(root.is_square, root.value, root.value * u * curve.root(divide(z, curve.i, curve.p)));
  const Residue v = negated_where(is_negative(either) ^ root.is_square, either);
  const Completed image{n * curve.root(curve.p - a - 2), n + d, d * v, n - d};
  const Mask none = image.f * image.g == 0;
  return {select(none, 0, image.e), select(none, 1, image.f), select(none, 1, image.g),
          select(none, 1, image.h)};
}

Triple map_to_curve(const CurveContext& context, const Residue& u) {
  const int z = std::ranges::find(hash_suites, context.name, &HashSuite::curve)->z;
  const Weierstrass& curve = context.curve;
  if (context.model == Model::ristretto255) return map_to_ristretto255(u).projective();
  if (context.model == Model::ed25519) return elligator2(u, z).projective();
  if (curve.a == 0) return map_to_secp256k1(u, curve.p, z);
  const auto [n, d, y] = simplified_swu(u, curve.p, curve.a, curve.b, z);
  return {n * d, y * sqr(d) * d * 2, d};
}

// The sum of the images of so many elements, in the group of prime order.
template <unsigned Elements>
Formula hashed_point(const CurveContext& context) {
  return Formula::record([&](Signature& signature) {
    Triple point = map_to_curve(context, signature.secret_residue());
    if (Elements == 2) {
      point = context.group().sum(point, map_to_curve(context, signature.secret_residue()));
    }
    if (context.model == Model::ed25519) {
      point = edwards_doubled(Completed::of(point), 3).projective();
    }
    output_triple(signature, point);
  });
}

// ristretto255 reads 255 bits, from the low end.
void read_element(const CurveContext& context, Bytes bytes, std::span<Limb> u) {
  if (context.model == Model::ristretto255) {
    read_little_endian(bytes, u);
    u.back() &= ~Limb{0} >> 1;
  } else {
    read_big_endian(bytes, u);
  }
}

// Its usual name, or nothing if it is no curve's.
std::string curve_called(std::string_view name) {
  if (name.find(':') != std::string_view::npos) return {};
  try {
    return Curve(name).name();
  } catch (const Error&) {
    return {};
  }
}

bool same_name(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace

MessageExpander::MessageExpander(Hash hash, Bytes dst)
    : hash_(hash), after_zeros_(hash), tag_(dst.begin(), dst.end()) {
  if (dst.empty()) throw Error("the domain separation tag must not be empty");
  if (dst.size() > 255) {
    const support::ShortSecret shorter =
        support::Hasher(hash).add({support::bytes_of("H2C-OVERSIZE-DST-"), dst}).finish();
    tag_.assign(shorter.bytes().begin(), shorter.bytes().end());
  }
  tag_.push_back(tag_.size());
  const std::vector<std::uint8_t> block(digest_bytes(hash) > 32 ? 128 : 64);
  after_zeros_.add({block});
}

void MessageExpander::expand(Bytes message, support::MutableBytes out) const {
  const std::array<std::uint8_t, 3> length{static_cast<std::uint8_t>(out.size() >> 8),
                                           static_cast<std::uint8_t>(out.size()), 0};
  const support::ShortSecret seed =
      support::Hasher(after_zeros_).add({message, length, tag_}).finish();
  const std::size_t size = seed.bytes().size();
  support::ShortSecret block(size);
  for (std::uint8_t number = 1; !out.empty(); ++number) {
    for (std::size_t i = 0; i < size; ++i) block.writable()[i] ^= seed.bytes()[i];
    block = support::Hasher(hash_).add({block.bytes(), Bytes(&number, 1), tag_}).finish();
    const std::size_t taken = std::min(size, out.size());
    std::copy_n(block.bytes().begin(), taken, out.begin());
    out = out.subspan(taken);
  }
}

HashSuite HashSuite::named(std::string_view name) {
  std::string known;
  const std::string curve = curve_called(name);
  for (HashSuite suite : hash_suites) {
    const std::string stem(suite.stem);
    if (curve == suite.curve || same_name(name, stem + "RO_")) return suite;
    suite.elements = 1;
    if (suite.z != 0 && same_name(name, stem + "NU_")) return suite;
    known.append(" ").append(suite.curve);
  }
  throw Error("there is no suite called '" + printable(name) +
              "'; give an ID of RFC 9380, such as P256_XMD:SHA-256_SSWU_RO_, or one of" + known);
}

Results hash_to_points(const Chunk& chunk, const HashSuite& suite, const MessageExpander* expander,
                       const ByteStrings& messages) {
  const std::size_t width = suite.element_bytes;
  const std::array u{LimbColumn(chunk.count, 8 * width), LimbColumn(chunk.count, 8 * width)};
  chunk.in_ranges(chunk.count, [&](std::size_t item, std::size_t end) {
    WipedBytes uniform(suite.elements * width);
    for (; item < end; ++item) {
      if (expander != nullptr) {
        expander->expand(messages[item], uniform);
      } else if (messages[item].size() == uniform.size()) {
        std::ranges::copy(messages[item], uniform.begin());
      } else {
        chunk.fail(item, chunk.count, CurveStatus::bad_uniform_length);
      }
      for (unsigned i = 0; i < suite.elements; ++i) {
        read_element(chunk.context, Bytes(uniform).subspan(i * width, width), u.at(i)[item]);
      }
    }
  });
  if (suite.elements == 1) return chunk.in_field(hashed_point<1>, {u[0]});
  return chunk.in_field(hashed_point<2>, {u[0], u[1]});
}

}  // namespace curves

Curve curve_of_suite(std::string_view suite) {
  return Curve(curves::HashSuite::named(suite).curve);
}

CurveResults hash_to_curve(const Engine& engine, std::string_view suite, Bytes dst,
                           const ByteStrings& messages, PointForm form) {
  const curves::HashSuite named = curves::HashSuite::named(suite);
  const curves::MessageExpander expander(named.hash, dst);
  const Curve curve(named.curve);
  const auto work = [&](const curves::Chunk& chunk) {
    const Results points = hash_to_points(chunk, named, &expander, chunk.slice(messages));
    chunk.context.group().write(chunk, curves::triple_of(points), form, curves::Identity::allowed);
  };
  const std::size_t size = encoded_size(curves::CurveContext::of(curve), form);
  return curves::run_in_chunks({engine, curve, {messages}, size, true, curves::base_products},
                               work);
}

}  // namespace modlane
