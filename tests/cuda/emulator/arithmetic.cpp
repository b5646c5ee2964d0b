// The instructions that compute one value in each lane, by their full PTX names.
#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <tuple>
#include <type_traits>
#include <utility>

#include "warp.hpp"

namespace modlane::emulator {
namespace {

template <class T>
constexpr u32 bits = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T);

template <class T>
using Wide = std::conditional_t<bits<T> == 32, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                                std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>>;

template <class T>
struct Source {
  const u32 *low, *high;
  Source(const Warp& warp, const Instruction& instruction, std::size_t index)
      : low(warp.read(instruction.in[2 * index]).data()),
        high(bits<T> == 64 ? warp.read(instruction.in[2 * index + 1]).data() : low) {}
  T operator[](u32 i) const {
    if constexpr (bits<T> == 64) return static_cast<T>(u64{high[i]} << 32 | low[i]);
    return static_cast<T>(low[i]);
  }
};

template <class T, class Lane>
[[gnu::always_inline]] inline void produce(Warp& warp, const Instruction& instruction, u32 mask,
                                           Lane lane) {
  Row low;
  Row high;
  for (u32 i = 0; i < warp_size; ++i) {
    const T value = lane(i);
    low[i] = static_cast<u32>(value);
    if constexpr (bits<T> == 64) high[i] = static_cast<u64>(value) >> 32;
  }
  warp.write(instruction.out[0], low, mask);
  if constexpr (bits<T> == 64) warp.write(instruction.out[1], high, mask);
}

// Applies a function of scalars to every lane.
template <auto F>
struct Lanewise;
template <class R, class... A, R (*F)(A...)>
struct Lanewise<F> {
  template <std::size_t... I>
  [[gnu::always_inline]] static void apply(Warp& warp, const Instruction& instruction, u32 mask,
                                           std::index_sequence<I...> /*operands*/) {
    const std::tuple sources{Source<A>(warp, instruction, I)...};
    produce<R>(warp, instruction, mask, [&](u32 i) { return F(std::get<I>(sources)[i]...); });
  }
  static void run(Warp& warp, const Instruction& instruction, u32 mask) {
    apply(warp, instruction, mask, std::index_sequence_for<A...>{});
  }
  static Operation with(Handler handler) { return {handler, bits<R>, {bits<A>...}}; }
};

template <auto F>
Operation common() {
  return Lanewise<F>::with(Clones<Lanewise<F>::run>::best());
}

// Not worth the time that it takes to compile three times.
template <auto F>
Operation rare() {
  return Lanewise<F>::with(Lanewise<F>::run);
}

// clang-format off
template <class T> T copy(T a) { return a; }
template <class T> T negate(T a) { return -a; }
template <class T> T complement(T a) { return ~a; }
template <class T, class F> T binary(T a, T b) { return F{}(a, b); }
template <class T, class F> bool compare(T a, T b) { return F{}(a, b); }
template <class T> T choose(T a, T b, bool p) { return b ^ ((a ^ b) & -T{p}); }
template <class T> T least(T a, T b) { return a < b ? a : b; }
template <class T> T greatest(T a, T b) { return a < b ? b : a; }
template <class T> T absolute(T a) { return a >> (bits<T> - 1) != 0 ? -a : a; }
template <class T> T mad_low(T a, T b, T c) { return a * b + c; }
template <class T> T mul_high(T a, T b) { return static_cast<T>(Wide<T>{a} * b >> bits<T>); }
template <class T> T mad_high(T a, T b, T c) { return static_cast<T>(Wide<T>{mul_high(a, b)} + c); }
template <class T> u64 mul_wide(T a, T b) { return Wide<T>{a} * b; }
template <class T> u64 mad_wide(T a, T b, u64 c) { return mul_wide(a, b) + c; }
// Dividing by zero gives an unspecified value, and inactive lanes may hold anything.
template <class T> T quotient(T a, T b) { return b == 0 ? ~T{0} : static_cast<T>(Wide<T>{a} / b); }
template <class T> T modulo(T a, T b) { return b == 0 ? ~T{0} : static_cast<T>(Wide<T>{a} % b); }
template <class T> T shift_left(T a, u32 n) { return n < bits<T> ? a << n : 0; }
template <class T> u32 population(T a) { return std::popcount(a); }
template <class T> u32 leading_zeros(T a) { return std::countl_zero(a); }
template <class T> u32 top_bit(T a) { return bits<T> - 1 - std::countl_zero(a); }
template <class T> u32 top_bit_shift(T a) { return a == 0 ? ~0U : std::countl_zero(a); }
bool opposite(bool a) { return !a; }
// clang-format on

template <class T>
T shift_right(T a, u32 n) {
  if constexpr (std::is_signed_v<T>) return a >> least(n, bits<T> - 1);
  return n < bits<T> ? a >> n : 0;
}

template <bool Left, bool Clamp>
u32 funnel(u32 low, u32 high, u32 count) {
  const u32 n = Clamp ? least(count, 32U) : count % 32;
  return Left ? shift_left(high, n) | shift_right(low, 32 - n)
              : shift_right(low, n) | shift_left(high, 32 - n);
}

template <class T>
T reverse(T a) {
  T result = 0;
  for (u32 i = 0; i < bits<T>; ++i) result = result << 1 | (a >> i & 1);
  return result;
}

template <class T>
T extract(T a, u32 position, u32 length) {
  using U = std::make_unsigned_t<T>;
  const U field = shift_right(a, position & 0xff);
  const u32 spare = bits<T> - least(length & 0xff, bits<T>);
  return shift_right(static_cast<T>(shift_left(field, spare)), spare);
}

template <class T>
T insert(T field, T base, u32 position, u32 length) {
  const T mask = shift_left<T>(shift_left<T>(1, length & 0xff) - 1, position & 0xff);
  return (base & ~mask) | (shift_left(field, position & 0xff) & mask);
}

u32 permute(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = selectors >> 4 * i;
    const u32 byte = ((selector & 4) != 0 ? b : a) >> 8 * (selector & 3) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

u32 truth_table(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 i = 0; i < 8; ++i)
    result |= -(table >> i & 1) & ((i & 4) != 0 ? a : ~a) & ((i & 2) != 0 ? b : ~b) &
              ((i & 1) != 0 ? c : ~c);
  return result;
}

enum class Step : u8 { add, sub, mad_low, mad_high };

// The hardware keeps the opposite of a borrow, so the two kinds of flag must never meet.
[[noreturn, gnu::noinline]] void refuse_carry(const Warp& warp, u32 mask) {
  throw Fault((mask & ~(warp.carry_set | warp.borrow_set)) != 0
                  ? "the carry was never set"
                  : "the chain mixes a carry with a borrow");
}

template <class T, Step S, bool In, bool Out>
void chain(Warp& warp, const Instruction& instruction, u32 mask) {
  u32& own = S == Step::sub ? warp.borrow_set : warp.carry_set;
  u32& other = S == Step::sub ? warp.carry_set : warp.borrow_set;
  if (In && (mask & ~own) != 0) refuse_carry(warp, mask);
  const Source<T> a(warp, instruction, 0);
  const Source<T> b(warp, instruction, 1);
  const Source<T> last(warp, instruction, S == Step::add || S == Step::sub ? 1 : 2);
  Row carry;
  produce<T>(warp, instruction, mask, [&](u32 i) {
    const T in = In ? warp.carry[i] : 0;
    T first = a[i];
    if constexpr (S == Step::mad_low) first *= b[i];
    if constexpr (S == Step::mad_high) first = mul_high(first, b[i]);
    if constexpr (S == Step::sub) {
      const T difference = first - last[i];
      carry[i] = u32{first < last[i]} | u32{difference < in};
      return difference - in;
    }
    const T sum = first + last[i];
    carry[i] = u32{sum < first} | u32{sum + in < sum};
    return sum + in;
  });
  if constexpr (Out) {
    Warp::assign(warp.carry, carry, mask);
    own |= mask;
    other &= ~mask;
  }
}

class Table {
 public:
  Table() {
    add_width<u32>();
    add_width<u64>();
    add<u32>("mul.wide", "u", common<mul_wide<u32>>());
    add<u32>("mul.wide", "s", common<mul_wide<s32>>());
    add<u32>("mad.wide", "u", common<mad_wide<u32>>());
    add<u32>("mad.wide", "s", common<mad_wide<s32>>());
    add<u32>("shf.l.wrap", "b", common<funnel<true, false>>());
    add<u32>("shf.l.clamp", "b", common<funnel<true, true>>());
    add<u32>("shf.r.wrap", "b", common<funnel<false, false>>());
    add<u32>("shf.r.clamp", "b", common<funnel<false, true>>());
    add<u32>("prmt", "b", common<permute>());
    add<u32>("lop3", "b", common<truth_table>());
    operations_["mov.pred"] = common<copy<bool>>();
    operations_["not.pred"] = common<opposite>();
    operations_["and.pred"] = {find("and.b32")->run, 1, {1, 1}};
    operations_["or.pred"] = {find("or.b32")->run, 1, {1, 1}};
    operations_["xor.pred"] = {find("xor.b32")->run, 1, {1, 1}};
  }

  [[nodiscard]] const Operation* find(std::string_view opcode) const {
    const auto it = operations_.find(opcode);
    return it == operations_.end() ? nullptr : &it->second;
  }

 private:
  template <class T>
  [[gnu::noinline]] void add(std::string_view name, std::string_view kinds,
                             const Operation& operation) {
    for (const char kind : kinds)
      operations_[std::string(name) + '.' + kind + std::to_string(bits<T>)] = operation;
  }

  template <class T, Step S, bool In, bool Out>
  void add_link(const std::string& name) {
    Handler run = chain<T, S, In, Out>;
    if constexpr (bits<T> == 32) run = Clones<chain<T, S, In, Out>>::best();
    const std::vector<u32> operands(S == Step::add || S == Step::sub ? 2 : 3, bits<T>);
    add<T>(name, S == Step::mad_high ? "u" : "us", {run, bits<T>, operands});
  }

  template <class T, Step S>
  void add_chain(const std::string& name, const std::string& half) {
    add_link<T, S, false, true>(name + half + ".cc");
    add_link<T, S, true, true>(name + "c" + half + ".cc");
    add_link<T, S, true, false>(name + "c" + half);
  }

  // The instructions for which the sign matters.
  template <class T>
  void add_ordered(std::string_view kind) {
    add<T>("setp.lt", kind, common<compare<T, std::less<>>>());
    add<T>("setp.le", kind, common<compare<T, std::less_equal<>>>());
    add<T>("setp.gt", kind, common<compare<T, std::greater<>>>());
    add<T>("setp.ge", kind, common<compare<T, std::greater_equal<>>>());
    add<T>("shr", kind == "u" ? "ub" : "s", common<shift_right<T>>());
    add<T>("bfe", kind, common<extract<T>>());
    add<T>("mul.hi", kind, common<mul_high<T>>());
    add<T>("mad.hi", kind, rare<mad_high<T>>());
    add<T>("min", kind, rare<least<T>>());
    add<T>("max", kind, rare<greatest<T>>());
    add<T>("div", kind, rare<quotient<T>>());
    add<T>("rem", kind, rare<modulo<T>>());
  }

  template <class T>
  void add_width() {
    add_ordered<T>("u");
    add_ordered<std::make_signed_t<T>>("s");
    add_chain<T, Step::add>("add", "");
    add_chain<T, Step::sub>("sub", "");
    add_chain<T, Step::mad_low>("mad", ".lo");
    add_chain<T, Step::mad_high>("mad", ".hi");
    add<T>("mov", "bus", common<copy<T>>());
    add<T>("selp", "bus", common<choose<T>>());
    add<T>("setp.eq", "bus", common<compare<T, std::equal_to<>>>());
    add<T>("setp.ne", "bus", common<compare<T, std::not_equal_to<>>>());
    add<T>("add", "us", common<binary<T, std::plus<>>>());
    add<T>("sub", "us", common<binary<T, std::minus<>>>());
    add<T>("mul.lo", "us", common<binary<T, std::multiplies<>>>());
    add<T>("mad.lo", "us", common<mad_low<T>>());
    add<T>("neg", "s", common<negate<T>>());
    add<T>("abs", "s", rare<absolute<T>>());
    add<T>("and", "b", common<binary<T, std::bit_and<>>>());
    add<T>("or", "b", common<binary<T, std::bit_or<>>>());
    add<T>("xor", "b", common<binary<T, std::bit_xor<>>>());
    add<T>("not", "b", common<complement<T>>());
    add<T>("shl", "b", common<shift_left<T>>());
    add<T>("bfi", "b", rare<insert<T>>());
    add<T>("popc", "b", rare<population<T>>());
    add<T>("clz", "b", rare<leading_zeros<T>>());
    add<T>("brev", "b", rare<reverse<T>>());
    add<T>("bfind", "u", rare<top_bit<T>>());
    add<T>("bfind.shiftamt", "u", rare<top_bit_shift<T>>());
  }

  std::map<std::string, Operation, std::less<>> operations_;
};

}  // namespace

const Operation* find_operation(std::string_view opcode) {
  static const Table table;
  return table.find(opcode);
}

}  // namespace modlane::emulator
