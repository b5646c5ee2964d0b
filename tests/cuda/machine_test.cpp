// How the host uses the devices: chunks, streams, residency and slices.
#include "tests/cuda/machine.hpp"

#include <numeric>

namespace modlane::test {
namespace {

const bool registered = emulated() = true;

constexpr std::size_t chunk = 1024;  // Items on a device with one multiprocessor.

TEST_CASE_METHOD(Machine, "both devices share a job, through pinned memory", "[machine]") {
  const Engine gpu = engine();
  const Numbers a = random.residues(5 * chunk + 3, m);
  const emulator::Counters before = emulator::counters();
  CHECK_ITEMS(gpu.sqr(a, m), square, a, m);
  const emulator::Counters after = emulator::counters();
  CHECK(after.launches[0] - before.launches[0] >= 3);
  CHECK(after.launches[1] - before.launches[1] >= 3);
  CHECK(after.bytes_to_device - before.bytes_to_device >= a.size() * 32);
  CHECK(after.pageable_bytes == 0);
}

TEST_CASE_METHOD(Machine, "they also share a job that one could hold", "[machine]") {
  const Engine gpu = engine();
  const Numbers a = random.residues(chunk, m);
  const emulator::Counters before = emulator::counters();
  CHECK_ITEMS(gpu.sqr(a, m), square, a, m);
  CHECK(emulator::counters().launches[0] > before.launches[0]);
  CHECK(emulator::counters().launches[1] > before.launches[1]);
}

TEST_CASE_METHOD(Machine, "a batch stays on the devices between calls", "[machine]") {
  const Numbers a = random.residues(3 * chunk + 1, m);
  Batch x = engine().load(a, m);
  const std::uint64_t sent = emulator::counters().bytes_to_device;
  const std::uint64_t received = emulator::counters().bytes_to_host;
  x = sqr(x) * x;
  CHECK(emulator::counters().bytes_to_device - sent < a.size() * 4);
  CHECK(emulator::counters().bytes_to_host - received < a.size());
  CHECK_ITEMS(x.read(), power, a, Integer(3), m);
}

TEST_CASE_METHOD(Machine, "so do its moduli, and a repeated call allocates nothing", "[machine]") {
  Numbers moduli(chunk + 77);
  for (Integer& each : moduli) each = random.odd(256);
  const Numbers a = random.residues(moduli.size(), m);
  Batch x = engine().load(a, moduli);
  for (int i = 0; i < 2; ++i) x = sqr(x);
  // A device makes one of its few streams when threads first meet there, which may be in any call.
  Integer exponent = 4;
  emulator::Counters before;
  emulator::Counters after;
  for (int call = 0; call < 8; ++call) {
    before = emulator::counters();
    x = sqr(x);
    exponent *= 2;
    after = emulator::counters();
    if (after.allocations == before.allocations) break;
  }
  CHECK(after.bytes_to_device - before.bytes_to_device < a.size());
  CHECK(after.allocations == before.allocations);
  CHECK(after.spinning_waits == before.spinning_waits);
  CHECK_ITEMS(x.read(), power, a, exponent, moduli);
}

TEST_CASE_METHOD(Machine, "a new state is zero, even in memory that was used", "[machine]") {
  const Batch x = engine().load(random.residues(40, m), m);
  static_cast<void>(sqr(x));
  const std::uint64_t allocations = emulator::counters().allocations;
  const State state(x, 1, 0);
  CHECK(emulator::counters().allocations == allocations);
  CHECK_ITEMS(state.read(0), itself, Numbers(40, 0));
}

TEST_CASE_METHOD(Machine, "a much slower or fuller card is left out", "[machine]") {
  emulator::set_card(
      1, GENERATE(emulator::Card{.multiprocessors = 3}, emulator::Card{.memory = 2U << 30}));
  const Engine gpu = engine();
  const std::uint64_t before = emulator::counters().launches[0];
  const Numbers a = random.residues(2 * chunk, m);
  CHECK_ITEMS(sqr(gpu.load(a, m)).read(), square, a, m);
  CHECK(emulator::counters().launches[0] == before);
}

TEST_CASE_METHOD(Machine, "limb arrays go to a device and back as they lie", "[machine]") {
  const Numbers a = random.residues(2 * chunk + 3, m);
  std::vector<Limb> rows(4 * a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    mpz_export(&rows[4 * i], nullptr, -1, sizeof(Limb), 0, 0, a[i].get_mpz_t());
  }
  CHECK_ITEMS(engine().mul(LimbArray{rows, 4}, a, m), square, a, m);
}

TEST_CASE_METHOD(Machine, "work across items stays on the devices", "[machine]") {
  const Integer p = two_to(127) - 1;
  Numbers a(500);  // One shard.
  std::iota(a.begin(), a.end(), 1);
  const Batch x = engine().load(a, p);
  const std::uint64_t received = emulator::counters().bytes_to_host;
  const Results last = prod(cumprod(inv(x)).slice(a.size() - 1, 1));
  // Each of seven passes brings back which items failed, and nothing more.
  CHECK(emulator::counters().bytes_to_host - received < a.size() * 7 * sizeof(Limb));
  CHECK_ITEMS(last, inverse, Integer(Integer::factorial(a.size())), p);
}

TEST_CASE_METHOD(Machine, "items move between the devices", "[machine]") {
  const Numbers a = random.residues(2 * chunk + 5, m);
  std::vector<std::size_t> backwards(a.size());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  const Batch x = engine().load(a, m);
  CHECK_ITEMS(x.gather(backwards).read(), itself, Numbers(a.rbegin(), a.rend()));
  CHECK_ITEMS(modlane::sum(x), reduced, std::accumulate(a.begin(), a.end(), Integer()), m);

  State state(x, 2, 1);
  state.replace(1, backwards, a);
  CHECK_ITEMS(state.read(1), itself, Numbers(a.rbegin(), a.rend()));
}

TEST_CASE_METHOD(Machine, "a job larger than the devices goes in chunks", "[machine]") {
  constexpr std::size_t memory = 1 << 20;
  emulator::set_device_memory(memory);
  const Numbers a = random.residues(3 * memory / 32, m);
  CHECK_ITEMS(engine().neg(a, m), negation, a, m);
  CHECK_REFUSED("could not allocate device memory", engine().load(a, m));
}

TEST_CASE_METHOD(Machine, "a job that shares its inversions goes in blocks", "[machine]") {
  constexpr std::size_t memory = 1 << 20;
  constexpr int divisors = 31;
  emulator::set_device_count(1);
  emulator::set_device_memory(memory);
  const Integer p = two_to(61) - 1;
  const Engine gpu = engine();
  // All the divisors and their inverses would pass the device's memory.
  const std::size_t item_bytes = 2 * divisors * gpu.plan(Modulus(p)).residue_bytes;
  Numbers a(memory / item_bytes + 5);
  std::iota(a.begin(), a.end(), 1);
  a[a.size() - 2] = -7;
  const Formula fraction([](const Residue& x) {
    Residue total = 0;
    for (int i = 0; i < divisors; ++i) total += inv(x + i);
    return total;
  });
  const auto oracle = [&](const Integer& x) {
    Integer total = 0;
    for (int i = 0; i < divisors; ++i) total += inverse(x + i, p).value;
    return x < 0 ? Expected(Status::no_inverse) : reduced(total, p);
  };
  CHECK_ITEMS(gpu.run(fraction, {a}, p), oracle, a);
  CHECK_ITEMS(gpu.apply(fraction, {gpu.load(a, p)}).batch().read(), oracle, a);
}

TEST_CASE_METHOD(Machine, "chunks smaller than a shard find their part of a batch", "[machine]") {
  emulator::set_device_memory(4 << 20);
  const Integer wide = random.odd(1100);  // Four threads an item.
  const Numbers a = random.residues(chunk / 2 + 40, wide);
  const Formula with_table([](const Residue& x) {
    const Array table(30);
    table.store(29, x + x);
    return table.load(29) + x;
  });
  const Batch x = engine().apply(with_table, {engine().load(a, wide)}).batch();
  CHECK_ITEMS(x.read(), product, a, Integer(3), wide);
}

TEST_CASE_METHOD(Machine, "a long program pauses and goes on where it was", "[machine]") {
  const Formula count([](const Residue& a, const Arguments& rounds) {
    const Array latest(1);
    Residue total = 0;
    Word steps = 0;
    repeat(rounds[0], [&] {
      latest.store(0, total + a);
      total = latest.load(0);
      steps = steps + 1;
    });
    return total + Residue(steps);
  });
  for (const Integer& modulus : {m, random.odd(3000)}) {
    const Numbers a = random.residues(3, modulus);
    const auto launches_for = [&](std::uint32_t rounds) {
      const std::uint64_t before = launches();
      const auto oracle = [&](const Integer& x) { return mod((x + 1) * rounds, modulus); };
      CHECK_ITEMS(engine().run(count, {a, std::vector{rounds}}, modulus), oracle, a);
      return launches() - before;
    };
    launches_for(1);  // With the known-answer test.
    const std::uint64_t fewest = launches_for(1);
    CHECK(launches_for(60000) > fewest);
  }
}

TEST_CASE("the back end gives back all that it took", "[machine]") {
  const emulator::Counters before = emulator::counters();
  {
    Machine machine;
    const Numbers a = machine.random.residues(2 * chunk, machine.m);
    CHECK(sqr(machine.engine().load(a, machine.m)).read().ok());
    CHECK(emulator::counters().live_allocations > before.live_allocations);
  }
  CHECK(emulator::counters().live_allocations == before.live_allocations);
  CHECK(emulator::counters().live_pinned_allocations == before.live_pinned_allocations);
}

TEST_CASE("widths are rounded up by at most a quarter", "[machine]") {
  const kernels::CudaBackend backend(false);
  std::vector<unsigned> wasteful;
  for (unsigned bits = 257; bits <= max_modulus_bits; ++bits) {
    for (const auto reducer : {kernels::Reducer::montgomery, kernels::Reducer::barrett}) {
      for (const auto product : {kernels::Product::fastest, kernels::Product::karatsuba}) {
        const unsigned width = 32 * backend.layout({bits, reducer, 0, product}).limbs;
        if (width < bits || 4 * width > 5 * bits) wasteful.push_back(bits);
      }
    }
  }
  CHECK(wasteful.empty());
}

TEST_CASE_METHOD(Machine, "a device folds only where its kernel is the faster", "[machine]") {
  const auto found = [gpu = engine()](const char* text) {
    return gpu.method(Modulus(text)).reduction;
  };
  for (const char* text : {"secp256k1", "2^192+1", "2^512-2^32-1", "2^1024-1", "2^130-2"}) {
    CHECK(found(text) == Reduction::pseudo_mersenne);
  }
  for (const char* text : {"p521", "p25519"}) CHECK(found(text) == Reduction::solinas);
  for (const char* text : {"2^127-1", "2^1024+1", "2^600-2^300-1"}) {
    CHECK(found(text) == Reduction::montgomery);
  }
  CHECK(found("2^3000") == Reduction::barrett);
}

TEST_CASE_METHOD(Machine, "a device says why it cannot take a forced method", "[machine]") {
  const auto method = [&](const char* text, Reduction reduction) {
    return Engine(backend, {.reduction = reduction}).method(Modulus(text));
  };
  CHECK_REFUSED("cuda has no classical", method("p256", Reduction::classical));
  CHECK_REFUSED("cuda has no incomplete", method("p256", Reduction::incomplete));
  CHECK_REFUSED("cuda has no solinas-generic", method("p256", Reduction::solinas_generic));
  CHECK_REFUSED("cuda has no cyclotomic", method("73", Reduction::cyclotomic));
  CHECK_REFUSED("only for p192", method("2^512-2^32-1", Reduction::solinas));
  const Reduction fold = Reduction::pseudo_mersenne;
  CHECK_REFUSED("up to 1024 bits", method("2^1024+1", fold));
  CHECK_REFUSED("below 2^(n-96)", method("2^100-16", fold));
  CHECK(method("2^100-15", fold).reduction == fold);
}

TEST_CASE_METHOD(Machine, "a new n or c needs no new known-answer test", "[machine]") {
  const Engine gpu = engine();
  const auto launches_for = [&](const Integer& modulus) {
    const std::uint64_t before = launches();
    CHECK_ITEMS(gpu.sqr(-3, modulus), square, Integer(-3), modulus);
    return launches() - before;
  };
  const std::uint64_t with_test = launches_for(two_to(256) - 189);
  launches_for(two_to(256) - 189);  // On the other device.
  for (unsigned n = 200; n < 250; n += 7) {
    CHECK(launches_for(two_to(n) + (n % 2 == 0 ? 1 : -1) * (two_to(n / 4) + 1)) < with_test);
  }
}

}  // namespace
}  // namespace modlane::test
