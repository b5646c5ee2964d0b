// The work on secrets that the checks of constant time run, and leaks on purpose.
#pragma once

#include <algorithm>
#include <cstring>
#include <random>

#include "kernels/field/constants.hpp"
#include "modlane/curves.hpp"
#include "modlane/fixed_base.hpp"
#include "modlane/paillier.hpp"
#include "modlane/points.hpp"
#include "modlane/secrets.hpp"
#include "modlane/words.hpp"

namespace modlane::test {

using String = std::vector<std::uint8_t>;

// Takes `count` secrets of `width` bytes, and declassifies what comes of them.
struct Work {
  std::size_t width;
  std::function<void(const Engine&, Bytes secrets)> run;
};

inline std::vector<Limb> as_limbs(Bytes bytes) {
  std::vector<Limb> limbs(bytes.size() / sizeof(Limb));
  std::memcpy(limbs.data(), bytes.data(), bytes.size());
  return limbs;
}

inline void declassify_all(const Results& results) {
  for (std::size_t i = 0; i < results.size(); ++i) declassify(results.limbs(i));
}

inline void declassify_all(const CurveResults& results) {
  for (std::size_t i = 0; i < results.size(); ++i) declassify(results[i]);
}

// The secret is both the base and the exponent.
inline Work powering(const Modulus& m, std::size_t width) {
  return {width, [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, width / sizeof(Limb)};
            declassify_all(engine.pow(each, each, m));
          }};
}

// Unless `thorough`, the count must fill whole vectors: the rest of an array and shared words are
// copied through general registers, which a trace would take for a leak.
inline Work on_words(bool thorough) {
  return {sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, 1};
            for (const Limb m : {0x7fffffffUL, 0x10000000fUL, 0xffffffff00000001UL}) {
              declassify_all(engine.add(each, each, m));
              declassify_all(engine.sub(each, each, m));
              declassify_all(engine.mul(each, each, m));
              if (!thorough) continue;
              declassify_all(engine.mul(each, Operand::SharedLimbs{std::span(limbs).first(1)}, m));
              declassify_all(engine.dot(each, each, m));
              declassify_all(engine.prod(each, m));
              declassify_all(engine.cumprod(each, m));
            }
            std::vector<std::uint32_t> halves(2 * limbs.size());
            std::memcpy(halves.data(), secrets.data(), secrets.size());
            for (const auto step : {words::add, words::sub, words::mul}) {
              step(engine, halves, halves, 0x7fffffff, halves);
            }
            declassify(std::span(halves));
          }};
}

// A lone product with one modulus, and with one for each item.
inline Work one_step(const Modulus& m) {
  const std::size_t width = limbs_of(m.value()).size();
  return {width * sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, width};
            std::vector<Integer> moduli(limbs.size() / width, m.value());
            moduli.back() -= 2;
            declassify_all(engine.mul(each, each, m));
            declassify_all(engine.mul(each, each, moduli));
          }};
}

// The first secret is built into a formula: as limbs, and below a 1 that makes its length public.
inline Work constant_power(const Modulus& m) {
  return {sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets.first(sizeof(Limb)));
            Integer e = Integer(1) << 64;
            *mpz_limbs_modify(e.get_mpz_t(), 2) = limbs.front();
            const Formula formula([&](const Residue& x) {
              const Operand::SharedLimbs secret{limbs};
              return pow(pow(x, e), secret) * Residue(secret);
            });
            declassify_all(engine.run(formula, {3}, m));
          }};
}

// Secrets pick from a shared table, are divided, and go through folds and scans.
inline Work across_items(const Modulus& m) {
  const Formula pick([](const Secret<Residue>& x, const Secret<Scalar>& k) {
    const Table table(std::vector<Integer>{3, 5, 7, 11, 13});
    return (x * table.lookup(k.window(9, 3)) + x * sqr(x)) / (sqr(x) + 1);
  });
  const Formula compose([](const Residue& a, const Residue& b, const Residue& c, const Residue& d) {
    return std::pair(a * c, b * c + d);
  });
  return {32, [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, 4};
            const Results picked = engine.run(pick, {each, each}, m);
            const Batch batch = engine.load(picked, m);
            for (const Results& results :
                 {picked, engine.dot(each, picked, m), prod(batch),
                  engine.fold(compose, {each, picked}, m), cumprod(batch).slice(1, 2).read()}) {
              declassify_all(results);
            }
          }};
}

// The first secret is a fixed base, and all are exponents, and bases of a product of powers.
inline Work many_powers(const Modulus& m) {
  return {sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, 1};
            const Operand::SharedLimbs base{std::span(limbs).first(1)};
            const std::vector<Integer> known(limbs.size(), 0xabcdef);
            declassify_all(FixedBase(engine, base, m, 64).pow(each));
            declassify_all(engine.pow_vartime(base, known, m));
            declassify_all(engine.pow_vartime(each, known, m));
            declassify_all(engine.multi_pow(each, each, m));
            declassify_all(engine.multi_pow_vartime(each, known, m));
          }};
}

// Each secret makes an odd modulus of so many limbs, whose length is public.
inline Work secret_moduli(std::size_t width) {
  return {width * sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            std::vector<Limb> limbs = as_limbs(secrets);
            for (std::size_t first = 0; first < limbs.size(); first += width) {
              limbs[first] |= 1;
              limbs[first + width - 1] |= Limb{1} << 63;
            }
            const LimbArray each{limbs, width};
            const Operand::SharedLimbs one{std::span(limbs).first(width)};
            declassify_all(engine.sqr(one, Operand::secret_modulus(each)));
            declassify_all(engine.sqr(each, Operand::secret_modulus(one)));
          }};
}

// Only IFMA's layouts have these constants, and Valgrind cannot run their kernels.
inline Work bipartite_constants() {
  return {
      32 * sizeof(Limb), [](const Engine& /*engine*/, Bytes secrets) {
        const kernels::Layout layout{
            .limb_bits = 52, .limbs = 40, .lanes = 1, .reducer = kernels::Reducer::bipartite};
        const std::vector<Limb> m = as_limbs(secrets.first(32 * sizeof(Limb)));
        std::vector<Limb> constants(kernels::constant_offsets(layout.limbs, layout.reducer).size);
        kernels::ConstantMaker(layout).write_from_powers(m, m, m, constants.data());
        declassify(std::span(constants));
      }};
}

// The primes are fixed, but a checker takes them to be as secret as the zeros that they are added
// to.
inline Work paillier_key() {
  return {sizeof(Limb), [](const Engine& engine, Bytes secrets) {
            const volatile Limb same = as_limbs(secrets).front();
            const Limb zero = same ^ as_limbs(secrets).front();
            const std::vector<Limb> p{~zero, (Limb{1} << 63) - 1 + zero};
            const std::vector<Limb> q{~zero, (Limb{1} << 43) - 1 + zero};
            const paillier::PrivateKey key(engine, {p}, {q});
            const std::vector<Integer> values{1, 2, 3};
            if (std::vector<Integer>(key.decrypt(key.public_key().encrypt(values))) != values) {
              throw Error("Paillier does not decrypt");
            }
          }};
}

// The secrets are messages, whose points are multiplied by them, added and summed.
inline Work secret_points(const std::string& suite) {
  return {32, [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            const LimbArray each{limbs, 4};
            const Points hashed = Points::hash_to_curve(engine, suite, String{1}, {secrets, 32});
            const Points mixed = each * Points::generator(engine, hashed.curve()) - each * hashed;
            declassify_all((mixed + mixed.sum()).encode());
            if (hashed.is_identity()[0]) throw Error("a message has the identity for its hash");
          }};
}

inline Work secret_messages(const std::string& suite) {
  return {32, [=](const Engine& engine, Bytes secrets) {
            declassify_all(hash_to_curve(engine, suite, String{1}, {secrets, 32}));
          }};
}

inline Work planted(bool branch) {
  const Formula leaky([=](Residue x, const Scalar& k) {
    const Array table(64);
    table.store(1, x);
    if (!branch) return x + table.gather_vartime(k.window(8, 6));
    repeat_until_vartime(2, [&](const Index&) {
      x = sqr(x);
      return k.bit(8);
    });
    return x;
  });
  return {sizeof(Limb), [=](const Engine& engine, Bytes secrets) {
            const std::vector<Limb> limbs = as_limbs(secrets);
            declassify_all(engine.run(leaky, {LimbArray{limbs, 1}, LimbArray{limbs, 1}}, 1000003));
          }};
}

// With `thorough`, also by the ways in and out that add no kernel code.
inline Work find_work(const std::string& name, bool thorough) {
  const std::string subject = name.substr(name.find(':') + 1);
  if (name.starts_with("planted:")) return planted(subject == "branch");
  if (name.starts_with("pow:")) return powering(Modulus(subject), 32);
  if (name.starts_with("constant:")) return constant_power(Modulus(subject));
  if (name.starts_with("across:")) return across_items(Modulus(subject));
  if (name.starts_with("powers:")) return many_powers(Modulus(subject));
  if (name.starts_with("moduli:")) return secret_moduli(std::stoul(subject));
  if (name.starts_with("step:")) return one_step(Modulus(subject));
  if (name == "words") return on_words(thorough);
  if (name.starts_with("points:")) return secret_points(subject);
  if (name.starts_with("hash:")) return secret_messages(subject);
  if (name == "bipartite") return bipartite_constants();
  if (name == "paillier") return paillier_key();
  const Curve curve(subject);
  const std::size_t width = curve.scalar_bytes();
  if (name.starts_with("sign:")) {
    return {width, [=](const Engine& engine, Bytes secrets) {
              declassify_all(sign(engine, curve, {secrets, width}, String(32, 7),
                                  {SignatureForm::recoverable, true}));
            }};
  }
  if (name.starts_with("keys:")) {
    return {width, [=](const Engine& engine, Bytes secrets) {
              declassify_all(multiply_base(engine, curve, {secrets, width}));
            }};
  }
  const CurveResults point = multiply_base(Engine(), curve, random_scalars(curve, 1));
  return {width, [=](const Engine& engine, Bytes secrets) {
            declassify_all(multiply(engine, curve, {secrets, width}, point[0]));
            if (!thorough || secrets.size() > 100 * width) return;
            const std::vector<Bytes> points(2, point[0]);
            const Bytes one = secrets.first(width);
            declassify_all(multiply(engine, curve, one, points, PointForm::compressed));
            const CurveResults own = multiply_base(engine, curve, one);
            std::string text;
            append_hex(own[0], text);
            String again(own[0].size());
            if (!declassify(read_hex(text, again))) throw Error("hex does not read back");
          }};
}

// Kind 0 is random, 1 the least scalar and 2 nearly all ones. All are in range on every curve.
inline String make_secrets(std::size_t count, std::size_t width, unsigned kind) {
  std::random_device random;
  String secrets(count * width, kind == 2 ? 0xff : 0);
  if (kind == 0) std::ranges::generate(secrets, std::ref(random));
  for (std::size_t i = 0; i < count; ++i) {
    secrets[i * width] &= width == 66 ? 0 : 0x7f;
    if (width == 32) secrets[(i + 1) * width - 1] &= 0x0f;  // ristretto255's top byte.
    secrets[(i + 1) * width - 1] |= kind == 1 ? 1 : 0;
  }
  return secrets;
}

}  // namespace modlane::test
