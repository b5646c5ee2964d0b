#include "tests/curves/constant_time/trace.hpp"

#include <stdexcept>

#ifdef __x86_64__
#include <link.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>

#include "tests/support/proxy.hpp"

// Calls function(argument) with the trap flag set. The other registers are cleared first, as the
// caller may have left secrets in them.
extern "C" void modlane_call_stepping(void* argument, void (*function)(void*));
asm(R"(
  .pushsection .text
modlane_call_stepping:
  .irp r, rbx, rbp, r12, r13, r14, r15, rdi
  push %\r
  .endr
  .irp r, rax, rbx, rcx, rdx, rbp, r8, r9, r10, r11, r12, r13, r14, r15
  sub %\r, %\r
  .endr
  pushfq
  orq $0x100, (%rsp)
  popfq
  call *%rsi
  pushfq
  andq $~0x100, (%rsp)
  popfq
  .irp r, rdi, r15, r14, r13, r12, rbp, rbx
  pop %\r
  .endr
  ret
  .popsection
)");

namespace modlane::test {
namespace {

using namespace kernels;

// Shared with the children.
struct Record {
  std::array<Trace, 8> traces;
  std::array<bool, std::size_t{1} << 24> visited;
};

Record& record() {
  static void* const memory =
      ::mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *static_cast<Record*>(memory);
}

Trace own_trace;
bool* visited = nullptr;

void on_step(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  ++own_trace.steps;
  // Each round is one-to-one in the hash, so a single difference is never lost.
  for (int i = REG_R8; i <= REG_EFL; ++i) {
    const std::uint64_t mixed = (own_trace.hash ^ registers[i]) * 0x9e3779b97f4a7c15;
    own_trace.hash = mixed ^ mixed >> 32;
  }
  const std::uintptr_t address = registers[REG_RIP] - _r_debug.r_map->l_addr;
  if (address < sizeof Record::visited) visited[address] = true;
}

template <class Call>
void step_through(Call& call) {
  modlane_call_stepping(&call, [](void* each) { (*static_cast<Call*>(each))(); });
}

WordKernel word_kernel = nullptr;

void trace_words(const WordModulus& m, const WordJob& job) {
  auto call = [&] { word_kernel(m, job); };
  step_through(call);
}

// A step costs microseconds, and later rounds of a counted loop run the same machine code as the
// first. So this copy's loops stop after one round, and the real code runs afterwards.
void trace_run(const Backend& backend, const Layout& layout, Code code, const Tile& tile) {
  for (Instruction& each : code.instructions) {
    if (each.op == Op::end) each = {.op = Op::index_copy, .r = each.a, .a = each.a};
  }
  Fault fault = Fault::none;
  const auto executable = backend.prepare(layout, code);
  auto call = [&] { fault = executable->run(tile); };
  step_through(call);
  if (fault != Fault::none) throw std::runtime_error("the traced code stopped early");
  if (tile.failed != nullptr) std::fill_n(tile.failed, tile.packs * layout.lanes, 0);
}

}  // namespace

std::vector<Trace> trace_each(const Backend& backend, unsigned count,
                              const std::function<void(const Backend&, unsigned)>& work) {
  const std::span traces = std::span(record().traces).first(count);
  visited = record().visited.data();
  struct sigaction action{};
  action.sa_sigaction = on_step;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGTRAP, &action, nullptr);
  for (unsigned i = 0; i < count; ++i) {
    if (::fork() != 0) continue;
    Proxy traced(backend);
    word_kernel = backend.words();
    traced.word_kernel = trace_words;
    Layout latest;
    traced.on_layout = [&](const Layout& layout) { latest = layout; };
    traced.on_run = [&](const Code& code, const Tile& tile) {
      trace_run(backend, latest, code, tile);
    };
    work(traced, i);
    traces[i] = own_trace;
    ::_exit(0);
  }
  for (unsigned i = 0; i < count; ++i) {
    int status = 0;
    if (::wait(&status) < 0 || status != 0) throw std::runtime_error("a traced run failed");
  }
  return {traces.begin(), traces.end()};
}

std::vector<std::uintptr_t> traced_addresses() {
  std::vector<std::uintptr_t> all;
  const std::span<const bool> flags = record().visited;
  for (std::uintptr_t address = 0; address < flags.size(); ++address) {
    if (flags[address]) all.push_back(address);
  }
  return all;
}

}  // namespace modlane::test
#else
namespace modlane::test {

std::vector<Trace> trace_each(const kernels::Backend&, unsigned,
                              const std::function<void(const kernels::Backend&, unsigned)>&) {
  throw std::runtime_error("tracing needs x86-64");
}
std::vector<std::uintptr_t> traced_addresses() { return {}; }

}  // namespace modlane::test
#endif
