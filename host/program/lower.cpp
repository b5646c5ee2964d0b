// In Montgomery's form a residue x is held as x S, in the cyclotomic one as coefficients, and under
// other reductions as it is. S is R, or about its square root; see kernels::Descriptor.
#include <bit>
#include <utility>

#include "host/program/passes.hpp"

namespace modlane::host {
namespace {

class Representer {
 public:
  Representer(const Program& program, const Target& target)
      : steps_(program.steps),
        ports_(program.ports),
        target_(target),
        at_(kernels::constant_offsets(target.limbs, target.reducer)),
        scaled_(describe(target.reducer).montgomery_form()),
        custom_addition_(describe(target.reducer).custom_addition),
        coefficients_(describe(target.reducer).held_as == kernels::Representation::coefficients),
        renamed_(steps_.size(), no_step),
        cheap_plain_(steps_.size(), no_step),
        plain_(steps_.size()) {}

  Steps run() {
    if (!custom_addition_) choose_plain_values();
    // Inputs and constants are converted just before the outermost statement that first uses them.
    for (Id first = 0, last = 0; first < steps_.size(); first = last) {
      last = statement_end(first);
      for (Id id = first; id < last; ++id) {
        for (const Id operand : steps_[id].operands) {
          if (operand != no_step && is_source(operand) && renamed_[operand] == no_step) {
            renamed_[operand] = source(operand);
            if (folds_into_conversion(operand)) cheap_plain_[operand] = to_plain(renamed_[operand]);
          }
        }
      }
      for (Id id = first; id < last; ++id) {
        if (!is_source(id) && steps_[id].op != Op::parameter) renamed_[id] = translate(id);
      }
    }
    return remove_dead_steps(out_);
  }

 private:
  [[nodiscard]] bool is_source(Id id) const {
    const Op op = steps_[id].op;
    return op == Op::input || op == Op::constant || op == Op::index_constant ||
           op == Op::word_constant;
  }

  [[nodiscard]] Id statement_end(Id id) const {
    while (steps_[id].op == Op::phi) ++id;
    int depth = 0;
    do {
      if (steps_[id].op == Op::loop) ++depth;
      if (ends_loop(steps_[id].op)) --depth;
      ++id;
    } while (depth != 0);
    return id;
  }

  // Sums do not care about the factor S, and (x)(y S) / S is x y. So a value on its way from plain
  // inputs to a plain output need not be converted at all, which halves the cost of a lone product.
  void choose_plain_values() {
    const std::vector<unsigned> uses = count_uses(steps_);
    std::vector<bool> can(steps_.size());
    for (Id id = 0; id < steps_.size(); ++id) {
      const Step& step = steps_[id];
      const auto [a, b, c, d] = step.operands;
      if (uses[id] != 1) continue;
      if (step.op == Op::input) can[id] = !target_.inputs[steps_[a].k].resident;
      if (step.op == Op::constant) can[id] = step.k == 0;
      if (step.op == Op::add || step.op == Op::sub) can[id] = can[a] && can[b];
      if (step.op == Op::mul) can[id] = can[a] || can[b];
      if (step.op == Op::sqr) can[id] = can[a];
    }
    for (Id id = steps_.size(); id-- > 0;) {
      const Op op = steps_[id].op;
      const auto [a, b, c, d] = steps_[id].operands;
      if (op == Op::output && !target_.resident_outputs) plain_[a] = can[a];
      if (op == Op::unscale && steps_[a].op == Op::input) plain_[a] = can[a];
      if (!plain_[id]) continue;
      if (op == Op::add || op == Op::sub) plain_[a] = plain_[b] = true;
      if (op == Op::mul || op == Op::sqr) plain_[can[a] ? a : b] = true;
    }
  }

  Id add(Op op, Kind kind, Id a = no_step, Id b = no_step, Id c = no_step, std::int64_t k = 0,
         std::uint32_t j = 0) {
    return append(out_, make_step(op, kind, a, b, c, k, j));
  }
  [[nodiscard]] Op spelt(Op op) const {
    if (custom_addition_ && op == Op::add) return Op::custom_add;
    return custom_addition_ && op == Op::sub ? Op::custom_sub : op;
  }
  Id residue(Op op, Id a, Id b = no_step, Id c = no_step) {
    return add(spelt(op), Kind::residue, a, b, c);
  }
  // What these give may be m itself.
  Id up_to_m(Op op, Id a, Id b = no_step) { return below(2, residue(op, a, b)); }
  Id immediate(Op op, Kind kind, std::int64_t k) {
    return add(op, kind, no_step, no_step, no_step, k);
  }
  Id index(std::int64_t k) { return immediate(Op::index_constant, Kind::index, k); }
  Id word(std::int64_t k) { return immediate(Op::word_constant, Kind::word, k); }
  Id below(unsigned magnitude, Id id) {
    out_[id].magnitude = magnitude;
    return id;
  }
  Id field(unsigned offset, unsigned magnitude = 1) {
    return below(magnitude, immediate(Op::field_constant, Kind::residue, offset));
  }
  Id zero() { return below(1, residue(Op::from_word, word(0))); }
  Id port(Id parameter) { return immediate(Op::parameter, Kind::port, steps_[parameter].k); }

  // Whether Op::scale and Op::unscale have an S other than 1.
  [[nodiscard]] bool has_scale() const { return scaled_ && !custom_addition_; }
  Id to_internal(Id x) { return scaled_ || coefficients_ ? admit(x, false) : x; }
  Id to_plain(Id x) {
    if (coefficients_) return up_to_m(Op::from_coefficients, x);
    return scaled_ ? up_to_m(Op::mul, x, residue(Op::from_word, word(1))) : x;
  }
  Id plain_value(Id id) {
    return cheap_plain_[id] != no_step ? cheap_plain_[id] : to_plain(renamed_[id]);
  }
  // Only a value with a known bound can be corrected to its canonical form.
  Id bounded(Id x) { return custom_addition_ ? to_plain(x) : x; }
  // Reduces any x < R, and converts it unless it is to stay plain.
  Id admit(Id x, bool plain) {
    if (coefficients_) return residue(Op::to_coefficients, x);
    return residue(Op::mul, x, field(plain || !scaled_ ? at_.one : at_.entry));
  }
  Id append_piece(Id high, Id piece, bool plain) {
    const Id shifted = residue(Op::mul, high, field(at_.radix));
    return residue(Op::add, shifted, admit(piece, plain));
  }

  // Runs `count` rounds of value = body(value, round).
  template <class Body>
  Id fold(Id count, Id start, const Body& body) {
    const Id value = residue(Op::phi, start);
    const Id round = add(Op::loop, Kind::index, count);
    add(Op::next, Kind::none, value, body(value, round));
    add(Op::end, Kind::none, round, count);
    return value;
  }

  Id source(Id id) {
    const Step& step = steps_[id];
    if (step.op == Op::constant) return step.k == 0 ? zero() : field(at_.one);
    if (step.op != Op::input) return append(out_, step);

    const InputShape shape = target_.inputs[steps_[step.operands[0]].k];
    const Id from = port(step.operands[0]);
    if (shape.resident) return below(target_.stored_magnitude(), residue(Op::read_resident, from));
    const bool plain = plain_[id];
    Id value = no_step;
    if (shape.two_pieces) {
      // The product with the radix reduces the high piece too, unless that must be converted.
      const Id high = residue(Op::read, from, index(1));
      const bool as_it_is = (plain || !scaled_) && !coefficients_;
      value = append_piece(as_it_is ? high : admit(high, plain), residue(Op::read, from, index(0)),
                           plain);
    } else if (shape.wide) {
      const Id highest_bit =
          add(Op::index_sub, Kind::index, add(Op::length, Kind::index, from), index(1));
      const Id last = add(Op::index_div, Kind::index, highest_bit, no_step, no_step,
                          std::int64_t{target_.limbs} * target_.limb_bits);
      const Id pieces = add(Op::index_add, Kind::index, last, index(1));
      value = fold(pieces, zero(), [&](Id high, Id round) {
        const Id piece = residue(Op::read, from, add(Op::index_sub, Kind::index, last, round));
        return append_piece(high, piece, plain);
      });
    } else {
      value = residue(Op::read, from, index(0));
      const bool as_it_is = shape.magnitude != 0 && (plain || !(scaled_ || coefficients_));
      value = as_it_is ? below(shape.magnitude, value) : admit(value, plain);
    }
    if (!shape.negative) return value;
    const Id negated = residue(Op::sub, zero(), value);
    return residue(Op::select, add(Op::negative, Kind::word, from), negated, value);
  }

  Id from_word(Id x) {
    const Id low = residue(Op::from_word, x);
    if (target_.limbs * target_.limb_bits >= 32) return admit(low, false);
    const Id high = add(Op::word_right, Kind::word, x, no_step, no_step, target_.limb_bits);
    return append_piece(admit(residue(Op::from_word, high), false), low, false);
  }

  // Divsteps take x S to 1 / (x S), two factors of S short. They only know the odd part of m. If m
  // is even, an odd y that is right modulo the odd part is right modulo 2 as well, and each of
  // Newton's steps doubles the power of two.
  Id invert(Id x) {
    const Id y = up_to_m(Op::invert, bounded(x));
    if (custom_addition_) return to_internal(y);
    if (!target_.even) return to_internal(to_internal(y));
    const Id parity = add(Op::bits, Kind::word, y, no_step, no_step, 0, 1);
    const Id is_even = add(Op::word_equal, Kind::word, parity, word(0));
    const Id other = residue(Op::add, y, field(at_.odd_part, 2));
    const Id odd = residue(Op::select, is_even, other, y);
    return fold(index(std::bit_width(target_.limbs * target_.limb_bits)), odd, [&](Id z, Id) {
      const Id product = residue(Op::mul, x, z);
      const Id error = residue(Op::sub, field(at_.one), product);
      return residue(Op::add, z, residue(Op::mul, z, error));
    });
  }

  Id gcd(Id x) {
    const Id odd = up_to_m(Op::gcd, bounded(x));
    return target_.even ? residue(Op::mul, odd, up_to_m(Op::two_part, x)) : to_internal(odd);
  }

  [[nodiscard]] const Integer* built_in(Id id) const {
    if (steps_[id].op != Op::input) return nullptr;
    const Port& port = ports_[steps_[steps_[id].operands[0]].k];
    return port.built_in ? &port.constant : nullptr;
  }

  // A built-in constant that is small enough for a fusion; else 0.
  [[nodiscard]] std::uint32_t coefficient(Id id) const {
    const Integer* c = built_in(id);
    return c != nullptr && *c > 0 && *c <= kernels::max_coefficient ? c->get_ui() : 0;
  }

  [[nodiscard]] bool folds_into_conversion(Id id) const {
    return has_scale() && built_in(id) != nullptr && !plain_[id];
  }

  // The plain value of x c, for a constant c, is (x S) c / S: one product, or none if c is S.
  void note_plain_product(Id id) {
    for (const int i : {0, 1}) {
      const Id c = steps_[id].operands.at(i);
      const Id x = renamed_[steps_[id].operands.at(1 - i)];
      if (plain_[id] || !folds_into_conversion(c)) continue;
      const unsigned limbs = describe(target_.reducer).scale_limbs(target_.limbs);
      const bool is_scale = *built_in(c) == Integer(1) << limbs * target_.limb_bits;
      cheap_plain_[id] = is_scale ? x : residue(Op::mul, x, cheap_plain_[c]);
    }
  }

  Id translate(Id id) {
    Step step = steps_[id];
    const Id first = step.operands[0];
    for (Id& operand : step.operands) {
      if (operand == no_step) continue;
      operand = steps_[operand].kind == Kind::port ? port(operand) : renamed_[operand];
    }
    auto& [a, b, c, d] = step.operands;
    switch (step.op) {
      case Op::declassify:
        step.op = Op::word_copy;
        break;
      case Op::from_word:
        return from_word(a);
      case Op::invert:
        return invert(a);
      case Op::gcd:
        return gcd(a);
      case Op::reciprocal:
        add(Op::fail, Kind::none, c);
        return b;
      case Op::scale:
        if (!has_scale()) return a;
        cheap_plain_[id] = a;
        return to_internal(a);
      case Op::unscale:
        return has_scale() && !plain_[first] ? to_plain(a) : a;
      case Op::table_lookup:
      case Op::table_vartime:
        step.magnitude = 1;
        if (!has_scale()) return to_internal(append(out_, step));
        break;
      case Op::mul:
        note_plain_product(id);
        for (const int i : {0, 1}) {
          const std::uint32_t times = plain_[id] ? 0 : coefficient(steps_[id].operands.at(i));
          if (times == 0) continue;
          if (i == 0) std::swap(a, b);
          step.small_factor = times;
          break;
        }
        break;
      case Op::sqr:
        if (plain_[id] && scaled_) return residue(Op::mul, a, to_internal(a));
        break;
      case Op::equal:
        a = bounded(a);
        b = bounded(b);
        break;
      case Op::less:
        b = plain_value(steps_[id].operands[1]);
        [[fallthrough]];
      case Op::bits:
      case Op::jacobi:
        a = plain_value(first);
        break;
      case Op::emit_vartime:
        b = plain_value(steps_[id].operands[1]);
        break;
      case Op::output:
        step.op = target_.resident_outputs ? Op::write_resident : Op::write;
        if (steps_[first].kind == Kind::word) step.op = Op::write_word;
        if (step.op != Op::write || plain_[first]) break;
        a = steps_[first].op == Op::scale ? plain_value(first) : to_plain(a);
        break;
      case Op::add:
      case Op::sub:
        step.op = spelt(step.op);
        break;
        // clang-format off
      // These mean the same in every representation.
      case Op::copy: case Op::select: case Op::array: case Op::array_load: case Op::array_store:
      case Op::lookup: case Op::gather_vartime: case Op::word_load: case Op::word_store:
      case Op::word_copy: case Op::word_from_index: case Op::word_add: case Op::word_sub:
      case Op::word_and: case Op::word_or: case Op::word_xor: case Op::word_left:
      case Op::word_right: case Op::word_equal: case Op::word_less: case Op::word_select:
      case Op::index_copy: case Op::index_add: case Op::index_sub: case Op::index_mul:
      case Op::index_div: case Op::window: case Op::negative: case Op::length:
      case Op::any_negative: case Op::argument: case Op::fail: case Op::loop: case Op::end:
      case Op::end_if_vartime: case Op::phi: case Op::next:
      // run() takes these itself.
      case Op::parameter: case Op::input: case Op::constant: case Op::word_constant:
      case Op::index_constant:
      // No recording has these.
      case Op::field_constant: case Op::mul_add: case Op::cond_sub: case Op::combine:
      case Op::two_part: case Op::custom_add: case Op::custom_sub: case Op::to_coefficients:
      case Op::from_coefficients: case Op::array_entry: case Op::input_entry:
      case Op::output_entry: case Op::read: case Op::read_resident: case Op::write:
      case Op::write_resident: case Op::write_word: case Op::check: case Op::sub_canonical:
        // clang-format on
        break;
    }
    return append(out_, step);
  }

  const Steps& steps_;
  const std::vector<Port>& ports_;
  const Target& target_;
  kernels::ConstantOffsets at_;
  bool scaled_;
  bool custom_addition_;
  bool coefficients_;
  Steps out_;
  std::vector<Id> renamed_;
  std::vector<Id>
      cheap_plain_;  // A step's plain value, where that comes cheaper than by to_plain().
  std::vector<bool> plain_;
};

}  // namespace

Steps lower(const Program& program, const Target& target) {
  return Representer(program, target).run();
}

}  // namespace modlane::host
