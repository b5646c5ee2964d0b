// Runs a program over one tile. Each instruction goes through all the tile's packs before the next
// starts, which shares out the cost of dispatch and lets neighbouring products overlap.
#pragma once

#include "kernels/simd/ops/divsteps.hpp"
#include "kernels/simd/ops/lookup.hpp"
#include "kernels/simd/ops/read.hpp"
#include "kernels/simd/ops/sums.hpp"

namespace modlane::kernels {

template <class L>
struct Kernels {
  ProductKernels<L> products;
  ProductKernels<L> inner{};
  ResidueKernel<L> custom_add = nullptr;
  ResidueKernel<L> custom_sub = nullptr;
  ResidueKernel<L> to_coefficients = nullptr;
  ResidueKernel<L> from_coefficients = nullptr;
};

template <class L>
class Executor {
 public:
  using V = Vec<L>;

  Executor(const CpuExecutable& executable, const Tile& tile, const Kernels<L>& kernels,
           const SumKernels<L>& sums)
      : tile_(tile),
        kernels_(kernels),
        sums_(sums),
        layout_(executable.layout()),
        n_(static_cast<int>(layout_.limbs)),
        packs_(tile.packs),
        slot_size_(tile.packs * layout_.limbs),
        scratch_(vectors(tile.workspace)),
        field_{n_,
               static_cast<int>(layout_.karatsuba_levels),
               tile.packs,
               vectors(tile.constants),
               tile.constants_step,
               reinterpret_cast<Acc<L>*>(tile.workspace),
               &layout_,
               kernels.inner} {
    const Workspace at = executable.divide_workspace(tile.packs);
    arrays_ = scratch_ + at.arrays;
    words_ = scratch_ + at.words;
    indices_ = reinterpret_cast<std::int64_t*>(scratch_ + at.indices);
    residues_ = reinterpret_cast<V**>(scratch_ + at.addresses);
    for (std::size_t slot = 0; slot < executable.code().residue_slots; ++slot) {
      residues_[slot] = scratch_ + at.residues + slot * slot_size_;
    }
  }

  Fault run(const Code& code) {
    const Instruction* first = code.instructions.data();
    const Instruction* last = first + code.instructions.size();
    for (const Instruction* in = first; in != last; ++in) {
      // Most steps are products, and a branch reaches them sooner than the jump table does.
      if (in->op == Op::sqr) {
        kernels_.products.sqr(field_, residue(in->r), residue(in->a), residue(in->a));
      } else if (in->op == Op::mul) {
        call(kernels_.products.mul, *in);
      } else if (const Fault fault = step(in, first); fault != Fault::none) {
        return fault;
      }
    }
    return Fault::none;
  }

 private:
  static V* vectors(Limb* limbs) { return reinterpret_cast<V*>(limbs); }
  static const V* vectors(const Limb* limbs) { return reinterpret_cast<const V*>(limbs); }
  // An array's entries, or a state's.
  struct Entries {
    V* first;
    std::size_t step;
    std::int64_t size;
  };

  static Limb* limbs(V* each) { return reinterpret_cast<Limb*>(each); }
  static bool within(std::int64_t position, std::int64_t size) {
    return position >= 0 && position < size;
  }
  static bool all_set(V* masks, std::size_t count) {
    for (std::size_t i = 0; i < count * L::lanes; ++i) {
      if (limbs(masks)[i] == 0) return false;
    }
    return true;
  }

  MODLANE_INLINE bool any_set(const V* masks) const {
    V any = masks[0];
    for (std::size_t p = 1; p < packs_; ++p) any = any | masks[p];
    Limb found = 0;
    for (unsigned lane = 0; lane < L::lanes; ++lane) found |= limbs(&any)[lane];
    return found != 0;
  }

  V* residue(std::size_t slot, std::size_t pack = 0) const { return residues_[slot] + pack * n_; }
  MODLANE_INLINE Entries entries(const Instruction& in) const {
    if (in.j == 0) return {arrays_ + in.a * slot_size_, slot_size_, in.k};
    const Input& port = tile_.inputs[in.a];
    return {vectors(port.state), port.entry_step, port.length};
  }
  V* word(std::size_t slot) const { return words_ + slot * packs_; }
  const V* constant(std::size_t offset, std::size_t pack) const {
    return field_.constants + pack * field_.constants_step + offset;
  }
  const V* input(std::size_t port, std::size_t pack) const {
    return vectors(tile_.inputs[port].data) + pack * tile_.inputs[port].step;
  }
  V* output(std::size_t port, std::size_t pack) const {
    return vectors(tile_.outputs[port].data) + pack * tile_.outputs[port].step;
  }

  MODLANE_INLINE static void copy(V* to, const V* from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
  }

  MODLANE_INLINE void call(ResidueKernel<L> kernel, const Instruction& in) const {
    kernel(field_, residue(in.r), residue(in.a), residue(in.b));
  }

// The switch stands outside the loops: a word's step is so short that it would take as long.
#define MODLANE_EACH_PACK(statement)                                   \
  for (std::size_t p = 0, packs = packs_; p < packs; ++p) (statement); \
  break
#define MODLANE_EACH_WORD(expression)                          \
  {                                                            \
    [[maybe_unused]] const V* const a = word(in.a);            \
    [[maybe_unused]] const V* const b = word(in.b);            \
    [[maybe_unused]] const V word_mask = L::splat(0xffffffff); \
    V* const r = word(in.r);                                   \
    MODLANE_EACH_PACK(r[p] = (expression));                    \
  }

  // It moves `at` to the instruction before the next one to run.
  MODLANE_INLINE Fault step(const Instruction*& at, const Instruction* first) {
    const Instruction& in = *at;
    const auto k = static_cast<unsigned>(in.k);
    const int n = n_;
    switch (in.op) {
        // clang-format off
      case Op::mul_add:
        kernels_.products.mul_add(field_, residue(in.r), residue(in.a), residue(in.b), residue(in.c), residue(in.d));
        break;
      case Op::add:               sums_.add(field_, in, residues_, words_); break;
      case Op::sub:               sums_.sub(field_, in, residues_, words_); break;
      case Op::combine:           sums_.combine(field_, in, residues_, words_); break;
      case Op::sub_canonical:     sums_.sub_canonical(field_, in, residues_, words_); break;
      case Op::cond_sub:          sums_.cond_sub(field_, in, residues_, words_); break;
      case Op::select:            at += choose(in); break;
      case Op::custom_add:        call(kernels_.custom_add, in); break;
      case Op::custom_sub:        call(kernels_.custom_sub, in); break;
      case Op::to_coefficients:   kernels_.to_coefficients(field_, residue(in.r), residue(in.a), nullptr); break;
      case Op::from_coefficients: kernels_.from_coefficients(field_, residue(in.r), residue(in.a), nullptr); break;
      case Op::copy:              copy(residue(in.r), residue(in.a), slot_size_); break;
      case Op::field_constant:    MODLANE_EACH_PACK(copy(residue(in.r, p), constant(k, p), n));
      case Op::from_word:         MODLANE_EACH_PACK((repack<L, L::bits, 32>(residue(in.r, p), n, word(in.a) + p, 1)));
      case Op::invert:            MODLANE_EACH_PACK(divsteps<Goal::inverse>(residue(in.r, p), in.a, p));
      case Op::gcd:               MODLANE_EACH_PACK(divsteps<Goal::gcd>(residue(in.r, p), in.a, p));
      case Op::jacobi:            MODLANE_EACH_PACK(word(in.r)[p] = jacobi(in.a, p));
      case Op::two_part:          MODLANE_EACH_PACK(lowest_bit<L>(residue(in.r, p), residue(in.a, p), constant(0, p), n));
      case Op::equal:             MODLANE_EACH_PACK(word(in.r)[p] = equal_limbs<L>(residue(in.a, p), residue(in.b, p), n));
      case Op::less:              less(in); break;
      case Op::bits:              bits_step(in); break;

      case Op::array:             std::fill_n(limbs(arrays_ + in.r * slot_size_), in.k * slot_size_ * L::lanes, 0); break;
      case Op::array_load:
      case Op::array_store:
      case Op::array_entry:       return access(in);
      case Op::word_load:
      case Op::word_store:        return access_word(in);
      case Op::lookup:            at += scan(at); break;
      case Op::gather_vartime:    gather(in); break;
      case Op::input_entry:       residues_[in.r] = const_cast<V*>(input(in.a, 0)); break;
      case Op::output_entry:      residues_[in.r] = output(k, 0); break;

      case Op::word_copy:         MODLANE_EACH_WORD(a[p]);
      case Op::word_constant:     MODLANE_EACH_WORD(L::splat(in.k));
      case Op::word_from_index:   MODLANE_EACH_PACK(word(in.r)[p] = L::splat(static_cast<std::uint32_t>(indices_[in.a])));
      case Op::word_add:          MODLANE_EACH_WORD((a[p] + b[p]) & word_mask);
      case Op::word_sub:          MODLANE_EACH_WORD((a[p] - b[p]) & word_mask);
      case Op::word_and:          MODLANE_EACH_WORD(a[p] & b[p]);
      case Op::word_or:           MODLANE_EACH_WORD(a[p] | b[p]);
      case Op::word_xor:          MODLANE_EACH_WORD(a[p] ^ b[p]);
      case Op::word_left:         MODLANE_EACH_WORD((a[p] << k) & word_mask);
      case Op::word_right:        MODLANE_EACH_WORD(a[p] >> k);
      case Op::word_equal:        MODLANE_EACH_WORD(L::equal(a[p], b[p]));
      case Op::word_less:         MODLANE_EACH_WORD(L::negative(a[p] - b[p]));
      case Op::word_select:       MODLANE_EACH_WORD(select(a[p], b[p], word(in.c)[p]));

      case Op::index_constant:    indices_[in.r] = in.k; break;
      case Op::index_copy:
      case Op::index_add:
      case Op::index_sub:
      case Op::index_mul:
      case Op::index_div:         indices_[in.r] = index_result(in.op, indices_[in.a], indices_[in.b], in.k); break;

      case Op::read:              read(in); break;
      case Op::read_resident:     copy(residue(in.r), input(in.a, 0), slot_size_); break;
      case Op::window:            window_step(in); break;
      case Op::negative:          MODLANE_EACH_PACK(word(in.r)[p] = *input(in.a, p));
      case Op::length:            indices_[in.r] = tile_.inputs[in.a].length; break;
      case Op::any_negative:      indices_[in.r] = tile_.inputs[in.a].any_negative ? 1 : 0; break;
      case Op::argument:          return argument(in);
      case Op::table_vartime:     table_vartime<L>(residue(in.r), tile_.inputs[in.a].arguments, in.k, word(in.b), packs_, n); break;
      case Op::table_lookup:      scan_table(in); break;
      case Op::write:             write(in); break;
      case Op::write_resident:    copy(output(k, 0), residue(in.a), slot_size_); break;
      case Op::write_word:        MODLANE_EACH_PACK(*output(k, p) = word(in.a)[p]);
      case Op::fail:              MODLANE_EACH_PACK(vectors(tile_.failed)[p] = vectors(tile_.failed)[p] | word(in.a)[p]);
      case Op::emit_vartime:      if (any_set(word(in.a))) emit(in); break;
      case Op::check:             return check(in);

      case Op::loop:
        if (indices_[in.a] <= 0) at = first + in.k;
        indices_[in.r] = 0;
        break;
      case Op::end_if_vartime:
        if (all_set(word(in.c), packs_)) break;
        [[fallthrough]];
      case Op::end:
        if (++indices_[in.a] < indices_[in.b]) at = first + in.k;
        break;

      // run() takes the first two, and the others never leave the host.
      case Op::mul: case Op::sqr: case Op::parameter: case Op::input: case Op::constant:
      case Op::output: case Op::declassify: case Op::reciprocal: case Op::scale: case Op::unscale:
      case Op::phi: case Op::next:
        break;
        // clang-format on
    }
    return Fault::none;
  }
#undef MODLANE_EACH_WORD
#undef MODLANE_EACH_PACK

  template <Goal G>
  [[gnu::noinline]] V divsteps(V* r, std::size_t slot, std::size_t pack) {
    const unsigned odd_part = constant_offsets(layout_.limbs, layout_.reducer).odd_part;
    return Divsteps<L>::template run<G>(r, residue(slot, pack), constant(odd_part, pack), n_,
                                        tile_.modulus_bits,
                                        Divsteps<L>::digits_for(tile_.modulus_bits), scratch_);
  }

  // The gcd takes the scratch that only an inverse needs.
  V jacobi(std::size_t slot, std::size_t pack) {
    V* const gcd = scratch_ + 2 * Divsteps<L>::digits_for(tile_.modulus_bits);
    const V flipped = divsteps<Goal::symbol>(gcd, slot, pack);
    V others = gcd[0] ^ L::splat(1);
    for (int i = 1; i < n_; ++i) others = others | gcd[i];
    return (L::splat(1) - flipped) & L::splat(0xffffffff) & L::equal(others, V{});
  }

  // Gives the number of further instructions that it has served.
  MODLANE_INLINE int choose(const Instruction& in) {
    if (in.j == 0 || kernels_.products.select_sqr == nullptr) {
      sums_.select(field_, in, residues_, words_);
      return 0;
    }
    kernels_.products.select_sqr(field_, residue(in.r), word(in.a), residue(in.b), residue(in.c));
    return 1;
  }

  void less(const Instruction in) {
    for (std::size_t p = 0; p < packs_; ++p) {
      word(in.r)[p] = compare<L>(scratch_, residue(in.a, p), residue(in.b, p), 0, n_);
    }
  }

  // Bits that lie in one vector of each pack.
  MODLANE_INLINE static void cut(V* r, const V* end, const V* from, std::size_t step,
                                 unsigned position, unsigned width) {
    const V mask = L::splat((Limb{1} << width) - 1);
    for (; r != end; ++r, from += step) *r = (*from >> position) & mask;
  }

  MODLANE_INLINE void bits_step(const Instruction in) {
    const std::size_t n = n_;
    const V* a = residue(in.a);
    V* r = word(in.r);
    V* const end = r + packs_;
    if (in.k + in.j < L::bits) return cut(r, end, a, n, in.k, in.j);
    for (; r != end; ++r, a += n) *r = extract<L, L::bits>(a, n, in.k, in.j);
  }

  Wanted<L> wanted(const Instruction& in, std::size_t pack) const {
    return {residue(in.r, pack), word(in.b) + pack};
  }

  // One stream of split lanes has the registers to serve two look-ups in one array by one scan.
  // Gives the number of further instructions that it has served.
  int scan(const Instruction* in) {
    const auto [first, step, size] = entries(*in);
    if constexpr (L::split && L::streams == 1) {
      for (std::size_t p = 0; in->c != 0 && p < packs_; ++p) {
        lookup<L, 2>({wanted(in[0], p), wanted(in[1], p)}, first + p * n_, step, size, n_);
      }
      if (in->c != 0) return 1;
    }
    for (std::size_t p = 0; p < packs_; ++p) {
      lookup<L, 1>({wanted(*in, p)}, first + p * n_, step, size, n_);
    }
    return 0;
  }

  void scan_table(const Instruction in) {
    using Entry = typename TableBlock<L>::Entry;
    const auto* table = reinterpret_cast<const Entry*>(tile_.inputs[in.a].arguments);
    for (std::size_t p = 0; p < packs_; ++p) lookup<L, 1>({wanted(in, p)}, table, n_, in.k, n_);
  }

  void gather(const Instruction in) {
    const auto [first, step, size] = entries(in);
    for (std::size_t p = 0; p < packs_; ++p) {
      gather_vartime<L>(residue(in.r, p), first + p * n_, step, size, word(in.b) + p, n_);
    }
  }

  MODLANE_INLINE Fault access(const Instruction& in) {
    const auto [first, step, size] = entries(in);
    if (!within(indices_[in.b], size)) return Fault::index_out_of_range;
    V* const entry = first + indices_[in.b] * step;
    if (in.op == Op::array_entry) {
      residues_[in.r] = entry;
    } else if (in.op == Op::array_load) {
      copy(residue(in.r), entry, slot_size_);
    } else {
      copy(entry, residue(in.c), slot_size_);
    }
    return Fault::none;
  }

  Fault access_word(const Instruction in) {
    const auto [first, step, size] = entries(in);
    if (!within(indices_[in.b], tile_.inputs[in.a].words)) return Fault::index_out_of_range;
    V* entry = first + (size + indices_[in.b]) * step;
    for (std::size_t p = 0; p < packs_; ++p, entry += n_) {
      if (in.op == Op::word_load) {
        word(in.r)[p] = *entry;
      } else {
        *entry = word(in.c)[p];
      }
    }
    return Fault::none;
  }

  MODLANE_INLINE void window_step(const Instruction in) {
    const Input port = tile_.inputs[in.a];
    const std::int64_t position = indices_[in.b];
    const V* number = vectors(port.data) + 1;
    V* r = word(in.r);
    V* const end = r + packs_;
    if (within(position, 64 * std::int64_t{port.words}) && position % 64 + in.j <= 64) {
      return cut(r, end, number + position / 64, port.step, position % 64, in.j);
    }
    for (; r != end; ++r, number += port.step)
      *r = extract<L, 64>(number, port.words, position, in.j);
  }

  MODLANE_INLINE Fault argument(const Instruction& in) {
    const Input& port = tile_.inputs[in.a];
    if (!within(indices_[in.b], port.length)) return Fault::index_out_of_range;
    indices_[in.r] = port.arguments[indices_[in.b]];
    return Fault::none;
  }

  void read(const Instruction in) {
    if (indices_[in.b] == 0) {
      const Input& port = tile_.inputs[in.a];
      return read_limbs<L>(residue(in.r), n_, input(in.a, 0) + 1, port.words, port.step, packs_);
    }
    for (std::size_t p = 0; p < packs_; ++p) {
      repack<L, L::bits, 64>(residue(in.r, p), n_, input(in.a, p) + 1, tile_.inputs[in.a].words,
                             indices_[in.b] * n_ * L::bits);
    }
  }

  void write(const Instruction in) {
    for (std::size_t p = 0; p < packs_; ++p) {
      repack<L, 64, L::bits>(output(in.k, p), tile_.outputs[in.k].step, residue(in.a, p), n_);
    }
  }

  void emit(const Instruction& in) {
    const unsigned count = (tile_.modulus_bits + 63) / 64;
    for (std::size_t i = 0; i < packs_ * L::lanes; ++i) {
      if (limbs(word(in.a))[i] == 0) continue;
      repack<L, 64, L::bits>(scratch_, count, residue(in.b, i / L::lanes), n_);
      const auto tag = static_cast<std::uint32_t>(limbs(word(in.c))[i]);
      tile_.sink->emit(i, tag, limbs(scratch_) + i % L::lanes, count);
    }
  }

  Fault check(const Instruction& in) {
    for (std::size_t p = 0; p < packs_; ++p) {
      V good = within_bounds<L>(residue(in.a, p), constant(0, p), in.k, in.j, n_, scratch_);
      if (!all_set(&good, 1)) return Fault::bound_exceeded;
    }
    return Fault::none;
  }

  const Tile& tile_;
  const Kernels<L>& kernels_;
  const SumKernels<L>& sums_;
  const Layout& layout_;
  int n_;
  std::size_t packs_;
  std::size_t slot_size_;
  V* scratch_;
  Field<L> field_;
  V** residues_;  // The address of each slot, and then of each reference.
  V* arrays_;
  V* words_;
  std::int64_t* indices_;
};

}  // namespace modlane::kernels
