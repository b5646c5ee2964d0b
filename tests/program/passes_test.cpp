// The code that the passes make: its bounds, corrections and slots.
#include <algorithm>
#include <numeric>

#include "tests/support/backend_test.hpp"
#include "tests/support/proxy.hpp"

namespace modlane::test {
namespace {

using kernels::Code;
using kernels::Op;

std::ptrdiff_t count(const Code& code, Op op) {
  return std::ranges::count(code.instructions, op, &kernels::Instruction::op);
}

// Records the code of the last call.
struct Watch {
  explicit Watch(const kernels::Backend& backend) : proxy(backend) {
    proxy.on_run = [this](Code& run, const kernels::Tile&) { code = run; };
  }

  Proxy proxy;
  Engine engine{proxy, {.threads = 1}};
  Code code;
};

// The longest odd modulus of its limb count, less some bits.
Integer full_modulus(const kernels::Backend& backend, unsigned spare) {
  const kernels::Layout layout = backend.layout({.modulus_bits = 150});
  return two_to(layout.limbs * layout.limb_bits - kernels::spare_bits - spare) - 1;
}

BACKEND_TEST_CASE("long sums are right with any number of spare bits", "[program]") {
  Proxy proxy(backend);
  proxy.on_layout = [](kernels::Layout& layout) { layout.checked = true; };
  const Engine checked(proxy, {.threads = 1});
  for (const int terms : {2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 130}) {
    const Formula formula([&](const Residue& a, const Residue& b) {
      Residue up = a;
      Residue down = b;
      for (int i = 1; i < terms; ++i) {
        up += a;
        down -= a;
      }
      return sqr(up) + up * down + (b - up);
    });
    const auto oracle = [&](const Integer& a, const Integer& b, const Integer& m) {
      return mod(terms * a * (a + b) + b - terms * a, m);
    };
    for (unsigned spare = 0; spare <= 12; ++spare) {
      const Integer m = full_modulus(backend, spare);
      const Numbers a = random.hard_residues(m, checked.method(Modulus(m)));
      const Numbers b(a.rbegin(), a.rend());
      CAPTURE(terms, spare);
      CHECK_ITEMS(checked.run(formula, {a, b}, m), oracle, a, b, m);
    }
  }
}

BACKEND_TEST_CASE("a checked run notices a missing correction", "[program][lazy]") {
  Proxy proxy(backend);
  proxy.on_layout = [](kernels::Layout& layout) { layout.checked = true; };
  const Engine checked(proxy, {.threads = 1});
  CHECK(checked.add(100, 100, 101)[0] == 99);
  proxy.on_run = [](Code& code, const kernels::Tile&) {
    for (kernels::Instruction& each : code.instructions) {
      if (each.op == Op::cond_sub) each.op = Op::copy;
    }
  };
  CHECK_REFUSED("passed its bound", checked.add(100, 100, 101));
}

BACKEND_TEST_CASE("corrections go only where they are needed", "[program][lazy]") {
  Watch watch(backend);
  watch.proxy.on_layout = [](kernels::Layout& layout) { layout.near_power = 0; };
  const auto corrections = [&](const Formula& formula, unsigned spare) {
    const Batch x = watch.engine.load(5, full_modulus(backend, spare));
    std::ignore = watch.engine.apply(formula, {x, x});
    return count(watch.code, Op::cond_sub);
  };
  const Formula products([](Residue a, const Residue& b) {
    repeat(9, [&] { a = sqr(a) * b; });
    return a;
  });
  const Formula sums([](const Residue& a, const Residue& b) { return (a + b) * (a - b); });
  const Formula twice([](const Residue& a, const Residue& b) {
    const Residue total = a + b;
    return std::pair(total * a, total * b);
  });
  // With 2 spare bits the factors' bounds may multiply to 4, and a batch holds values below 2m.
  CHECK(corrections(products, 0) == 0);
  CHECK(corrections(sums, 0) == 2);
  CHECK(corrections(sums, 1) == 1);
  CHECK(corrections(sums, 2) == 0);
  CHECK(corrections(twice, 0) == 1);
}

BACKEND_TEST_CASE("sums near a power of two reduce as they go", "[program][lazy]") {
  Watch watch(backend);
  watch.proxy.on_layout = [](kernels::Layout& layout) { layout.checked = true; };
  const Integer m = Modulus("p256").value();
  const Numbers a = random.hard_residues(m, watch.engine.method(Modulus(m)));
  const Numbers b(a.rbegin(), a.rend());
  for (const long first : {-3L, 0L, 1L, 2L, 16L, 17L, 121665L, 1L << 20, (1L << 20) + 1}) {
    for (const long second : {-2L, 1L, 3L, 1000L}) {
      const auto step = [=](const auto& x, const auto& y) {
        using T = std::remove_cvref_t<decltype(x)>;
        const T sum = x * T(first) - T(second) * y;
        const T square = sum * sum;
        return std::pair<T, T>((square + x) * 3, (y - square) - (sum + square * T(second)));
      };
      const Formula formula([&](Residue x, Residue y) {
        repeat(2, [&] { std::tie(x, y) = step(x, y); });
        return x * y;
      });
      const auto oracle = [&](Integer x, Integer y) {
        for (int i = 0; i < 2; ++i) std::tie(x, y) = step(x, y);
        return mod(x * y, m);
      };
      CAPTURE(first, second);
      CHECK_ITEMS(watch.engine.run(formula, {a, b}, m), oracle, a, b);
    }
  }

  const Batch x = watch.engine.load(5, m);
  const auto steps = [&](const Formula& formula) {
    std::ignore = watch.engine.apply(formula, {x, x});
    return std::array{count(watch.code, Op::combine),
                      count(watch.code, Op::add) + count(watch.code, Op::sub) +
                          count(watch.code, Op::cond_sub) + count(watch.code, Op::mul)};
  };
  constexpr std::array<std::ptrdiff_t, 2> one_pass{1, 0};
  CHECK(steps(Formula([](const Residue& u, const Residue& v) { return (u - v) * 3; })) == one_pass);
  CHECK(steps(Formula([](const Residue& u, const Residue& v) { return u + v * 121665; })) ==
        one_pass);
}

BACKEND_TEST_CASE("a sum of two products takes one reduction where the bounds allow",
                  "[program][lazy]") {
  Watch watch(backend);
  watch.proxy.on_layout = [](kernels::Layout& layout) { layout.checked = true; };
  const Formula formula([](const Residue& u, const Residue& v, const Residue& w) {
    return std::pair(u * v + w * u, v * w - u * w);
  });
  const auto fusions = [&](const Integer& m) {
    CAPTURE(m);
    const Numbers a = random.hard_residues(m, watch.engine.method(Modulus(m)));
    const Numbers b(a.rbegin(), a.rend());
    const Batch x = watch.engine.load(a, m);
    const Results results = watch.engine.apply(formula, {x, watch.engine.load(b, m), -x});
    const std::ptrdiff_t fused = count(watch.code, Op::mul_add);
    CHECK_ITEMS(
        results.batch(0).read(), [&](auto& u, auto& v) { return mod(u * v - u * u, m); }, a, b);
    CHECK_ITEMS(
        results.batch(1).read(), [&](auto& u, auto& v) { return mod(u * u - u * v, m); }, a, b);
    return fused;
  };
  CHECK(fusions(full_modulus(backend, 2) * 6 / 7 | 1) == 2);
  CHECK(fusions(full_modulus(backend, 1) * 6 / 7 | 1) == 1);
  CHECK(fusions(full_modulus(backend, 0) * 6 / 7 | 1) == 0);
  // Every kernel that has the fusion, with the fewest spare bits that it needs.
  for (const unsigned bits : boundary_sizes(backend, 8, 500)) {
    for (const Integer& m :
         Numbers{two_to(bits - 2) * 6 / 7 | 1, two_to(bits - 2) - 19, two_to(bits - 3) + 3})
      fusions(m);
  }
  for (const char* prime : {"p192", "p224", "p256", "p384", "p448", "p25519", "secp256k1"}) {
    fusions(Modulus(prime).value());
  }
}

BACKEND_TEST_CASE("a difference becomes canonical in one pass where the back end can do that",
                  "[program][lazy]") {
  Watch watch(backend);
  const Numbers entries = random.residues(4, two_to(300));
  for (const Integer& m : {random.odd(79), Modulus("p256").value(), Modulus("secp256k1").value()}) {
    CAPTURE(m);
    const Integer factor = Modulus(m).hash_factor();
    const auto hash = [&](const Residue& x) { return bits(factor == 1 ? x : x * factor, 0, 32); };
    const Formula formula([&](const Residue& u, const Residue& v, const Scalar& i) {
      const Table table(entries);
      const Residue x = sqr(u) - (table.lookup(i.window(0, 2)) + table.lookup(i.window(2, 2)));
      return std::array{hash(x), hash(u * v - sqr(v))};
    });
    const Numbers a = random.hard_residues(m, watch.engine.method(Modulus(m)));
    const Numbers b(a.rbegin(), a.rend());
    const Numbers positions = random.residues(a.size(), 16);
    const Results results = watch.engine.run(formula, {a, b, positions}, m);
    CHECK(count(watch.code, Op::sub_canonical) ==
          (backend.layout({.modulus_bits = 100}).split() ? 2 : 0));
    const auto first = [&](const Integer& u, const Integer& i) -> Integer {
      const Integer x = u * u - entries[i.get_ui() % 4] - entries[i.get_ui() / 4];
      return mod(x * factor, m) % two_to(32);
    };
    const auto second = [&](const Integer& u, const Integer& v) -> Integer {
      return mod((u * v - v * v) * factor, m) % two_to(32);
    };
    CHECK_ITEMS(results, first, a, positions);
    CHECK_ITEMS(results.output(1), second, a, b);
  }
}

BACKEND_TEST_CASE("a choice is squared rightly, whether or not it is needed again", "[program]") {
  const Formula formula([](const Residue& u, const Residue& v) {
    const Residue once = sqr(select(u < v, u, v));
    const Residue kept = select(u < v, v, u);
    return (sqr(kept) + kept) * once;
  });
  for (const char* prime : {"p192", "p224", "p25519", "p256"}) {
    const Integer m = Modulus(prime).value();
    const Numbers a = random.hard_residues(m, engine.method(Modulus(m)));
    const Numbers b = random.residues(a.size(), m);
    const auto oracle = [&](const Integer& x, const Integer& y) {
      const auto [low, high] = std::minmax<Integer>({mod(x, m), y});
      return mod((high * high + high) * low * low, m);
    };
    CHECK_ITEMS(engine.run(formula, {a, b}, m), oracle, a, b);
  }
}

BACKEND_TEST_CASE("entries are copied only while their array may change", "[program][lazy]") {
  Watch watch(backend);
  const Integer m = random.odd(100);
  const Numbers a = random.residues(9, m);
  State state(watch.engine, m, a.size(), 2);
  const Batch x = watch.engine.load(a, m);
  const auto copies = [&](const Formula& formula) {
    std::ignore = watch.engine.apply(formula, {state, x});
    return count(watch.code, Op::array_load) + count(watch.code, Op::array_store) +
           count(watch.code, Op::read_resident) + count(watch.code, Op::write_resident);
  };
  CHECK(copies(Formula([](const ItemState& own, const Residue& y) {
          repeat(2, [&](const Index& i) { own.store(i, (own.load(i) + 1) * y); });
          return sqr(y);
        })) == 0);
  CHECK(copies(Formula([](const ItemState& own, const Residue& y) {
          const Index at = 0;
          const Residue old = own.load(at);
          own.store(at, old * y);
          return old * y;
        })) == 1);
  CHECK_ITEMS(state.read(0), square, a, m);
  CHECK_ITEMS(state.read(1), reduced, a, m);
}

BACKEND_TEST_CASE("items share the inversions of a formula's divisions", "[program]") {
  Watch watch(backend);
  std::size_t inverted = 0;
  watch.proxy.on_run = [&](const Code& code, const kernels::Tile& tile) {
    inverted += count(code, Op::invert) * tile.packs * backend.layout({.modulus_bits = 61}).lanes;
  };
  const Formula nested([](const Residue& x) { return 1 / (1 / x + 1 / (x + 1)); });
  const Integer m = two_to(61) - 1;
  Numbers a(600);
  std::iota(a.begin(), a.end(), 1);
  const auto oracle = [&](const Integer& x) {
    return mod(x * (x + 1) * inverse(2 * x + 1, m).value, m);
  };
  CHECK_ITEMS(watch.engine.run(nested, {a}, m), oracle, a);
  CHECK(inverted < a.size() / 2);
}

BACKEND_TEST_CASE("plain operands are converted only as far as needed", "[program][lazy]") {
  Watch watch(backend);
  const Integer m = full_modulus(backend, 0) * 6 / 7 | 1;  // Of no special form.
  watch.engine.add(m - 1, m - 2, m);
  CHECK(count(watch.code, Op::mul) == 0);
  watch.engine.with_reduction(Reduction::montgomery).mul(m - 1, m - 2, m);
  CHECK(count(watch.code, Op::mul) == 2);
  watch.engine.mul(m - 1, m - 2, (m << 1200) + 1);
  CHECK(count(watch.code, Op::mul) == 1);
}

BACKEND_TEST_CASE("unused steps cost nothing", "[program]") {
  Watch watch(backend);
  watch.engine.run(Formula([](const Residue& a) { return try_inv(a).gcd; }), {2}, 15);
  CHECK(count(watch.code, Op::gcd) == 1);
  CHECK(count(watch.code, Op::invert) == 0);
  watch.engine.inv(2, 15);
  CHECK(count(watch.code, Op::gcd) == 0);
}

BACKEND_TEST_CASE("slots are reused, and spilled beyond the budget", "[program]") {
  const Formula horner([](const Residue& a) {
    Residue value = a;
    for (int i = 0; i < 100; ++i) value = value * a + a;
    return value;
  });
  // All twenty powers are live at once.
  const Formula wide([](const Residue& a) {
    std::vector<Residue> powers{a};
    while (powers.size() < 20) powers.push_back(powers.back() * a);
    Residue total = 1;
    for (; !powers.empty(); powers.pop_back()) total *= powers.back();
    return total;
  });
  const Integer m = random.odd(100);
  const Numbers a = random.residues(20, m);
  Watch watch(backend);
  watch.engine.run(horner, {a}, m);
  CHECK(watch.code.residue_slots <= 3);
  CHECK(watch.code.array_slots == 0);

  for (const unsigned budget : {4, 5, 19, 20}) {
    watch.proxy.on_layout = [&](kernels::Layout& layout) { layout.slot_budget = budget; };
    CHECK_ITEMS(watch.engine.run(wide, {a}, m), power, a, Integer(210), m);
    CHECK(watch.code.residue_slots <= budget);
    CHECK(watch.code.array_slots > 0);
  }
}

BACKEND_TEST_CASE("pow and inv run no variable-time step", "[program]") {
  Watch watch(backend);
  const auto leaks = [&] {
    return count(watch.code, Op::gather_vartime) + count(watch.code, Op::end_if_vartime) +
           count(watch.code, Op::argument);
  };
  watch.engine.pow(2, 1000, 101);
  CHECK(leaks() == 0);
  watch.engine.inv(Numbers(512, 2), 101);
  CHECK(leaks() == 0);
  watch.engine.pow_vartime(2, 1000, 101);
  CHECK(leaks() > 0);
}

}  // namespace
}  // namespace modlane::test
