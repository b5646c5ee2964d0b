// The C++ and C columns of interfaces.py: `modlane_interfaces INTERFACE OPERATION ITEMS M ROUNDS`,
// where M is a prime that is 3 modulo 4, prints modlane's and its peer's seconds for one call.
#include <fmt/core.h>

#include <map>

#include "bench/timing.hpp"
#include "bench/workload.hpp"
#include "modlane/modlane.h"

namespace modlane::bench {
namespace {

using Wide = __uint128_t;

// Both sides' operands, and room for their results.
struct Job {
  Job(const std::string& operation, Integer prime, std::size_t items)
      : m(std::move(prime)), a(random_below(m, items)), b(random_below(m, items)), theirs(items) {
    for (Integer& each : a) {
      each += each == 0 ? 1 : 0;
      if (operation == "sqrt") each = each * each % m;
      if (operation == "is_prime") each |= 1;
    }
    x = Plain(a, m);
    y = Plain(b, m);
    width = operation == "crt" ? 2 * x.width : x.width + (operation == "next_prime" ? 1 : 0);
    out.resize(items * width);
    words.resize(items);
    mpz_invert(garner.get_mpz_t(), m.get_mpz_t(), other.get_mpz_t());
  }

  Integer m;
  Integer other = m - 2;  // The second modulus of `crt`.
  Integer garner;
  Integer root_exponent = (m + 1) / 4;
  Integer spare;
  Numbers a, b, theirs;
  Plain x{{}, m}, y{{}, m}, moduli{{m, other}, m};
  std::size_t width = 0;
  std::vector<Limb> out, words;
};

using Run = std::function<void(Job&)>;

struct Operation {
  std::function<void(const Engine&, Job&)> cpp;
  std::function<modlane_status(const modlane_engine*, Job&)> c;
  Run gmp;
  Run on_words{};  // What a user would write for a modulus of one word.
  bool total = false;
};

// C++ and GMP. Results that have no destination are copied, as a caller would read them.

template <auto Method>
void binary(const Engine& engine, Job& job) {
  (engine.*Method)(job.x.array(), job.y.array(), job.m, {job.out, job.width});
}

template <auto Method>
void unary(const Engine& engine, Job& job) {
  (engine.*Method)(job.x.array(), job.m, {job.out, job.width});
}

void keep(const Results& results, Job& job) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::ranges::copy(results.limbs(i), &job.out[i * job.width]);
  }
}

template <class Value>
void keep(const ItemResults<Value>& results, Job& job) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    if constexpr (std::is_same_v<Value, Integer>) {
      std::ranges::copy(limbs_of(results[i]), &job.out[i * job.width]);
    } else {
      job.out[i * job.width] = static_cast<Limb>(std::int64_t{results[i]});
    }
  }
}

// step(job, r, a, b, m) for each item.
template <class Step>
Run each_item(Step step) {
  return [=](Job& job) {
    for (std::size_t i = 0; i < job.a.size(); ++i) {
      step(job, job.theirs[i].get_mpz_t(), job.a[i].get_mpz_t(), job.b[i].get_mpz_t(),
           job.m.get_mpz_t());
    }
  };
}

template <class Step>
Run into_total(unsigned start, Step step) {
  return [=](Job& job) {
    Integer& total = job.theirs.front() = start;
    for (std::size_t i = 0; i < job.a.size(); ++i) {
      step(job, total.get_mpz_t(), job.a[i].get_mpz_t(), job.b[i].get_mpz_t(), job.m.get_mpz_t());
    }
    total %= job.m;
  };
}

// The last result is a fourth argument. With Total, only the final one is kept.
template <bool Total = false, class Step>
Run each_word(Limb start, Step step) {
  return [=](Job& job) {
    const Limb m = job.moduli.limbs.front();
    const Limb* const a = job.x.limbs.data();
    const Limb* const b = job.y.limbs.data();
    Limb* const out = job.words.data();
    Wide last = start;
    for (std::size_t i = 0, count = job.words.size(); i < count; ++i) {
      last = step(a[i], b[i], m, last);
      if (!Total) out[i] = static_cast<Limb>(last);
    }
    if (Total) *out = static_cast<Limb>(last % m);
  };
}

// C

modlane_numbers numbers(const Plain& plain) {
  return {plain.limbs.data(), plain.width, plain.limbs.size() / plain.width};
}
modlane_numbers modulus(const Job& job) { return {job.moduli.limbs.data(), job.moduli.width, 1}; }
modlane_results room(Job& job, bool total = false) {
  return {job.out.data(), job.width, total ? 1 : job.a.size(), nullptr};
}

template <auto Function, bool Total = false>
modlane_status c_binary(const modlane_engine* engine, Job& job) {
  return Function(engine, numbers(job.x), numbers(job.y), modulus(job), room(job, Total));
}

template <auto Function, bool Total = false>
modlane_status c_unary(const modlane_engine* engine, Job& job) {
  return Function(engine, numbers(job.x), modulus(job), room(job, Total));
}

template <auto Function>
modlane_status c_alone(const modlane_engine* engine, Job& job) {
  return Function(engine, numbers(job.x), room(job));
}

using R = mpz_ptr;
using Z = mpz_srcptr;
using E = const Engine&;

void multiply(Job& job, R r, Z a, Z b, Z m) {
  mpz_mul(job.spare.get_mpz_t(), a, b);
  mpz_tdiv_r(r, job.spare.get_mpz_t(), m);
}

// C has no neg or sqr, so its users write a difference and a product.
std::map<std::string, Operation> arithmetic() {
  return {
      {"add",
       {binary<&Engine::add>, c_binary<modlane_add>, each_item([](Job&, R r, Z a, Z b, Z m) {
          mpz_add(r, a, b);
          if (mpz_cmp(r, m) >= 0) mpz_sub(r, r, m);
        }),
        each_word(0, [](Limb a, Limb b, Limb m, Wide) { return a + b - (a >= m - b ? m : 0); })}},
      {"sub",
       {binary<&Engine::sub>, c_binary<modlane_sub>, each_item([](Job&, R r, Z a, Z b, Z m) {
          mpz_sub(r, a, b);
          if (mpz_sgn(r) < 0) mpz_add(r, r, m);
        }),
        each_word(0, [](Limb a, Limb b, Limb m, Wide) { return a - b + (a < b ? m : 0); })}},
      {"neg",
       {unary<&Engine::neg>,
        [](const modlane_engine* engine, Job& job) {
          return modlane_sub(engine, modulus(job), numbers(job.x), modulus(job), room(job));
        },
        each_item([](Job&, R r, Z a, Z, Z m) { mpz_sub(r, m, a); }),
        each_word(0, [](Limb a, Limb, Limb m, Wide) { return a == 0 ? 0 : m - a; })}},
      {"reduce",
       {unary<&Engine::reduce>, c_unary<modlane_reduce>,
        each_item([](Job&, R r, Z a, Z, Z m) { mpz_mod(r, a, m); }),
        each_word(0, [](Limb a, Limb, Limb m, Wide) { return a % m; })}},
      {"mul",
       {binary<&Engine::mul>, c_binary<modlane_mul>, each_item(multiply),
        each_word(0, [](Limb a, Limb b, Limb m, Wide) { return Wide{a} * b % m; })}},
      {"sqr",
       {unary<&Engine::sqr>,
        [](const modlane_engine* engine, Job& job) {
          return modlane_mul(engine, numbers(job.x), numbers(job.x), modulus(job), room(job));
        },
        each_item([](Job& job, R r, Z a, Z, Z m) { multiply(job, r, a, a, m); }),
        each_word(0, [](Limb a, Limb, Limb m, Wide) { return Wide{a} * a % m; })}},
      {"inv", {unary<&Engine::inv>, c_unary<modlane_inv>, each_item([](Job&, R r, Z a, Z, Z m) {
                 mpz_invert(r, a, m);
               })}},
      {"pow", {binary<&Engine::pow>, c_binary<modlane_pow>, each_item([](Job&, R r, Z a, Z e, Z m) {
                 mpz_powm(r, a, e, m);
               })}},
  };
}

std::map<std::string, Operation> across_items() {
  const auto word_product = [](Limb a, Limb, Limb m, Wide last) {
    return Wide{static_cast<Limb>(last)} * a % m;
  };
  return {
      {"sum",
       {[](E engine, Job& job) { keep(engine.sum(job.x.array(), job.m), job); },
        c_unary<modlane_sum, true>, into_total(0, [](Job&, R r, Z a, Z, Z) { mpz_add(r, r, a); }),
        each_word<true>(0, [](Limb a, Limb, Limb, Wide last) { return last + a; }), true}},
      {"prod",
       {[](E engine, Job& job) { keep(engine.prod(job.x.array(), job.m), job); },
        c_unary<modlane_prod, true>,
        into_total(1, [](Job& job, R r, Z a, Z, Z m) { multiply(job, r, r, a, m); }),
        each_word<true>(1, word_product), true}},
      {"dot",
       {[](E engine, Job& job) { keep(engine.dot(job.x.array(), job.y.array(), job.m), job); },
        c_binary<modlane_dot, true>,
        into_total(0, [](Job&, R r, Z a, Z b, Z) { mpz_addmul(r, a, b); }),
        each_word<true>(0,
                        [](Limb a, Limb b, Limb m, Wide last) { return last + Wide{a} * b % m; }),
        true}},
      {"cumprod",
       {unary<&Engine::cumprod>, c_unary<modlane_cumprod>,
        [](Job& job) {
          job.theirs.front() = job.a.front();
          for (std::size_t i = 1; i < job.a.size(); ++i) {
            multiply(job, job.theirs[i].get_mpz_t(), job.theirs[i - 1].get_mpz_t(),
                     job.a[i].get_mpz_t(), job.m.get_mpz_t());
          }
        },
        each_word(1, word_product)}},
      {"multi_pow",
       {[](E engine, Job& job) {
          keep(engine.multi_pow(job.x.array(), job.y.array(), job.m), job);
        },
        c_binary<modlane_multi_pow, true>,
        into_total(1,
                   [](Job& job, R r, Z a, Z e, Z m) {
                     mpz_powm(job.garner.get_mpz_t(), a, e, m);
                     multiply(job, r, r, job.garner.get_mpz_t(), m);
                   }),
        {},
        true}},
  };
}

std::map<std::string, Operation> number_theory() {
  return {
      {"sqrt",
       {[](E engine, Job& job) { keep(engine.sqrt(job.x.array(), job.m), job); },
        c_unary<modlane_sqrt>, each_item([](Job& job, R r, Z a, Z, Z m) {
          mpz_powm(r, a, job.root_exponent.get_mpz_t(), m);
          mpz_sub(job.spare.get_mpz_t(), m, r);
          if (mpz_cmp(job.spare.get_mpz_t(), r) < 0) mpz_swap(r, job.spare.get_mpz_t());
        })}},
      {"jacobi",
       {[](E engine, Job& job) { keep(engine.jacobi(job.x.array(), job.m), job); },
        c_unary<modlane_jacobi>,
        each_item([](Job&, R r, Z a, Z, Z m) { mpz_set_ui(r, mpz_jacobi(a, m)); })}},
      {"gcd",
       {[](E engine, Job& job) { keep(engine.gcd(job.x.array(), job.y.array()), job); },
        [](const modlane_engine* engine, Job& job) {
          return modlane_gcd(engine, numbers(job.x), numbers(job.y), room(job));
        },
        each_item([](Job&, R r, Z a, Z b, Z) { mpz_gcd(r, a, b); })}},
      {"crt",
       {[](E engine, Job& job) {
          keep(engine.crt({job.x.array(), job.y.array()}, Numbers{job.m, job.other}), job);
        },
        [](const modlane_engine* engine, Job& job) {
          const std::array residues{numbers(job.x), numbers(job.y)};
          return modlane_crt(engine, residues.data(), numbers(job.moduli), room(job));
        },
        each_item([](Job& job, R r, Z a, Z b, Z m) {
          mpz_sub(r, b, a);
          mpz_mul(job.spare.get_mpz_t(), r, job.garner.get_mpz_t());
          mpz_mod(r, job.spare.get_mpz_t(), job.other.get_mpz_t());
          mpz_mul(job.spare.get_mpz_t(), r, m);
          mpz_add(r, job.spare.get_mpz_t(), a);
        })}},
      // With 24 rounds GMP runs Baillie-PSW and no more.
      {"is_prime",
       {[](E engine, Job& job) { keep(is_prime(engine, job.a), job); }, c_alone<modlane_is_prime>,
        each_item([](Job&, R r, Z a, Z, Z) { mpz_set_ui(r, mpz_probab_prime_p(a, 24) != 0); })}},
      {"next_prime",
       {[](E engine, Job& job) { keep(next_prime(engine, job.a), job); },
        c_alone<modlane_next_prime>, each_item([](Job&, R r, Z a, Z, Z) { mpz_nextprime(r, a); })}},
  };
}

void measure(const std::vector<std::string>& words) {
  std::map<std::string, Operation> all = arithmetic();
  all.merge(across_items());
  all.merge(number_theory());
  const Operation& operation = all.at(words.at(1));
  Job job(words.at(1), Integer(words.at(3)), std::stoul(words.at(2)));
  const Engine engine = one_core("auto");
  modlane_engine* handle = nullptr;
  modlane_engine_new(nullptr, 1, &handle);
  const std::unique_ptr<modlane_engine, void (*)(modlane_engine*)> owner(handle,
                                                                         modlane_engine_free);
  const Contender from_cpp{1, [&] { operation.cpp(engine, job); }};
  const Contender from_c{1, [&] {
                           if (operation.c(handle, job) != MODLANE_OK)
                             throw Error(modlane_last_error());
                         }};
  const bool on_words = job.x.width == 1 && operation.on_words;
  const Run& peer = on_words ? operation.on_words : operation.gmp;
  const Comparison result = compare(words.at(0) == "C" ? from_c : from_cpp, {1, [&] { peer(job); }},
                                    std::stoi(words.at(4)));

  const Numbers ours = to_integers({job.out, job.width});
  Numbers theirs = on_words ? to_integers({job.words, 1}) : job.theirs;
  if (operation.total) theirs.resize(1);
  require_equal(ours, theirs);
  fmt::print("{} {}\n", result.ours_ns / 1e9, result.peer_ns / 1e9);
}

}  // namespace
}  // namespace modlane::bench

int main(int argc, char** argv) {
  try {
    modlane::bench::measure({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
