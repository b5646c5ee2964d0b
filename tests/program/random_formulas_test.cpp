// Random formulas, on operands of random shapes, against their interpretation with GMP.
#include "tests/program/random_program.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/proxy.hpp"
#include "tests/support/suite.hpp"

namespace modlane::test {
namespace {

constexpr std::size_t few_items = 5;
constexpr std::size_t many_items = 53;                      // They share their inversions.
constexpr std::size_t kept = RecordedProgram::index_limit;  // The entries that a program can write.

struct Trial {
  Mix mix;
  std::uint32_t seed;
  unsigned statements;
  std::size_t residue_outputs;  // The other variables end up unused.
  Numbers moduli;
  std::vector<Numbers> inputs;
  Numbers scalars;
  bool with_state;

  [[nodiscard]] bool one_modulus() const {
    return std::ranges::count(moduli, moduli.front()) == std::ssize(moduli);
  }
};

Formula record(const Trial& trial) {
  return Formula::record([&](Signature& signature) {
    std::vector<Residue> inputs(trial.inputs.size());
    for (Residue& input : inputs) input = signature.residue();
    const Scalar scalar = signature.scalar();
    std::optional<ItemState> state;
    if (trial.with_state) state.emplace(signature.state());
    RecordedProgram program(inputs, scalar, trial.mix, state ? &*state : nullptr,
                            trial.one_modulus());
    program.run(trial.seed, trial.statements);
    for (std::size_t i = 0; i < trial.residue_outputs; ++i) signature.output(program.residues[i]);
    signature.output(program.words[0]);
    signature.output(program.masks[0]);
  });
}

// By output, then by item. A state's residues and words follow the outputs, in turn.
std::vector<std::vector<Expected>> interpret(const Trial& trial, std::vector<Emitted>& records) {
  std::vector<std::vector<Expected>> outputs(trial.residue_outputs + 2 +
                                             (trial.with_state ? 2 * kept : 0));
  for (std::size_t i = 0; i < trial.moduli.size(); ++i) {
    plain::Item item{trial.moduli[i]};
    plain::item = &item;
    std::vector<plain::Residue> inputs;
    inputs.reserve(trial.inputs.size());
    for (const Numbers& column : trial.inputs) inputs.emplace_back(column[i]);
    const plain::Scalar scalar{trial.scalars[i]};
    plain::ItemState state(PlainProgram::entries, kept);
    state.store(1, inputs.back());
    PlainProgram program(inputs, scalar, trial.mix, trial.with_state ? &state : nullptr,
                         trial.one_modulus());
    program.run(trial.seed, trial.statements);
    plain::item = nullptr;

    Numbers values;
    for (std::size_t j = 0; j < trial.residue_outputs; ++j) {
      values.push_back(program.residues[j].value);
    }
    values.insert(values.end(), {program.words[0], program.masks[0] ? 1 : 0});
    for (plain::Index j = 0; values.size() < outputs.size(); ++j) {
      values.insert(values.end(), {state.load(j).value, state.load_word(j)});
    }
    for (std::size_t j = 0; j < values.size(); ++j) {
      outputs[j].push_back(item.failed ? Expected(Status::no_inverse) : values[j]);
    }
    if (item.failed) continue;
    for (const auto& [tag, value] : item.emitted) records.push_back({i, tag, value});
  }
  return outputs;
}

Numbers draw_moduli(const kernels::Backend& backend, Random& random, std::size_t items) {
  const std::size_t form = random.below(8);
  if (form == 0) return random.moduli(items, 130);
  const std::vector<const char*> primes{"p192", "p224", "p256", "p384", "p521", "p25519"};
  // Just short of a boundary, each spare bit changes what the bounds pass may leave unreduced.
  const unsigned boundary = random.pick(boundary_sizes(backend, 1, form == 2 ? 1000 : 180));
  const unsigned spare = random.below(2) == 0 ? 0 : random.below(std::min(boundary, 12U));
  Numbers same(items, form == 1 ? Modulus(random.pick(primes)).value()
                                : random.pick(random.hard_moduli(boundary - spare)));
  return same;
}

Trial draw_trial(Random& random, Mix mix, Numbers moduli) {
  const std::size_t items = moduli.size();
  Trial trial{.mix = mix,
              .seed = static_cast<std::uint32_t>(random.below(1U << 31)),
              .statements = static_cast<unsigned>(random.below(random.below(3) == 0 ? 8 : 60)),
              .residue_outputs = 1 + random.below(RecordedProgram::variables),
              .moduli = std::move(moduli),
              .inputs = {},
              .scalars = random.integers(items, 100),
              .with_state = mix >= Mix::lanes && items == few_items && random.below(3) == 0};
  const std::size_t bits = bit_length(trial.moduli.front());
  while (trial.inputs.size() < RecordedProgram::variables) {
    const std::size_t longest = bits + random.pick<std::size_t>({3, 8, 300});
    trial.inputs.push_back(random.below(3) == 0 ? random.integers(items, longest)
                                                : random.residues(trial.moduli));
  }
  return trial;
}

void check_trial(const Engine& engine, Random& random, const Trial& trial) {
  const bool resident = random.below(3) == 0;
  const Batch first = engine.load(trial.inputs.front(), trial.moduli);
  std::vector<Operand> operands(trial.inputs.begin(), trial.inputs.end());
  if (resident) operands.front() = first;
  operands.emplace_back(trial.scalars);
  std::optional<State> state;
  if (trial.with_state) {
    state.emplace(first, RecordedProgram::entries, kept);
    state->replace(1, std::vector<std::size_t>{0, 1, 2, 3, 4}, trial.inputs.back());
    operands.emplace_back(*state);
  }
  const Formula formula = record(trial);
  const Results results =
      resident ? engine.apply(formula, operands) : engine.run(formula, operands, trial.moduli);

  std::vector<Emitted> records;
  const auto expected = interpret(trial, records);
  std::string differences;
  const auto output = [&](std::size_t i) {
    if (i < trial.residue_outputs && resident) return results.batch(i).read();
    if (i < trial.residue_outputs + 2) return results.output(i);
    i -= trial.residue_outputs + 2;
    return i % 2 == 0 ? state.value().read(i / 2) : state.value().read_word(i / 2);
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::string found = compare(output(i), itself, expected[i]);
    if (!found.empty()) differences += "output " + std::to_string(i) + ": " + found + '\n';
  }
  if (spell(results.emitted()) != spell(records)) differences += "other records are emitted\n";
  if (!differences.empty()) differences += formula.listing();
  CHECK_NO_COMPLAINT(differences);
}

void check_formulas(const kernels::Backend& backend, Random& random, Mix mix, int count) {
  for (int number = 0; number < count; ++number) {
    // So every back end runs both with and without checks, and with spills.
    const bool checked = random.below(2) == 0;
    const auto budget = random.pick<unsigned>({4, 7, ~0U});
    Proxy proxy(backend);
    proxy.on_layout = [&](kernels::Layout& layout) {
      layout.checked = checked;
      layout.slot_budget = std::min(layout.slot_budget, budget);
    };
    Options options{
        .threads = 1,
        .reduction = random.below(4) == 0 ? Reduction::barrett : Reduction::automatic,
        .multiplier = random.below(4) == 0 ? Multiplier::karatsuba : Multiplier::automatic,
        .complete_reduction = random.below(8) == 0};
    const std::size_t items = mix >= Mix::lanes && random.below(12) == 0 ? many_items : few_items;
    Numbers moduli = draw_moduli(backend, random, items);
    const Reduction forced = all_reductions[random.below(all_reductions.size())];
    const Integer m = random.modulus_for(forced, 8 + random.below(300));
    if (random.below(2) == 0 && fits(backend, m, forced)) {
      moduli.assign(items, m);
      options.reduction = forced;
      if (forced == Reduction::cyclotomic) options.multiplier = Multiplier::automatic;
      if (forced == Reduction::incomplete) options.complete_reduction = false;
    }
    const Trial trial = draw_trial(random, mix, moduli);
    CAPTURE(number, checked, budget, options.reduction, options.multiplier,
            options.complete_reduction, trial.moduli);
    CHECK_NOTHROW(check_trial(Engine(proxy, options), random, trial));
  }
}

BACKEND_TEST_CASE("a few random formulas", "[program][sanitize]") {
  for (const Mix mix : {Mix::sums, Mix::ring, Mix::lanes, Mix::loops}) {
    check_formulas(backend, random, mix, 15);
  }
}

// A simulator takes several times as long for each.
int share(const kernels::Backend& backend, int count) {
  return emulated() || backend.simulated() ? count / 3 : count;
}

BACKEND_TEST_CASE("random straight-line formulas", "[program][slow]") {
  for (const Mix mix : {Mix::sums, Mix::ring, Mix::lanes})
    check_formulas(backend, random, mix, share(backend, 500));
}

BACKEND_TEST_CASE("random formulas with loops", "[program][slow]") {
  check_formulas(backend, random, Mix::loops, share(backend, 1000));
}

}  // namespace
}  // namespace modlane::test
