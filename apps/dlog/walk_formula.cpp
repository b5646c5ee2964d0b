// The inner loop of rho, as a formula for the lanes. Montgomery's simultaneous inversion takes one
// pass to multiply the denominators together and one to take them apart. Here one sweep over a
// lane's walks finishes a round and begins the next, so sweeps alternate in direction. A step is
// five products and a square. Modulo a prime there is no inversion, and a step is one product.

#include "apps/dlog/walk_batch.hpp"

namespace modlane::dlog {
namespace {

std::vector<Integer> jump_xs(const IterationFunction& iteration) {
  std::vector<Integer> xs;
  for (const Jump& jump : iteration.jumps()) xs.push_back(jump.point.x);
  return xs;
}

// The table has both signs, which spares each step a negation and a select.
std::vector<Integer> jump_ys(const IterationFunction& iteration) {
  std::vector<Integer> ys;
  for (const Jump& jump : iteration.jumps()) ys.insert(ys.end(), {jump.point.y, -jump.point.y});
  return ys;
}

class WalkRecorder {
 public:
  WalkRecorder(const IterationFunction& iteration, unsigned walks_per_lane, unsigned dp_bits)
      : iteration_(iteration), walks_per_lane_(walks_per_lane), dp_bits_(dp_bits) {}

  void record(Signature& signature) {
    const ItemState walks = signature.state();
    const Word restarted = signature.scalar().window(0, 32);
    const Residue new_x = signature.residue();
    const Residue new_y = signature.residue();
    const Arguments rounds = signature.arguments();

    // A state's residues are not fully reduced. xs_ and ys_ take only hashed values, which are.
    sweep([&] {
      const Mask is_new = Word(at_) == restarted;
      const Residue x = select(is_new, new_x, walks.load(at_ + at_));
      const Residue y = select(is_new, new_y, walks.load(at_ + at_ + 1));
      begin_step(x, y, bits(hash(x), 0, iteration_.index_bits()));
    });
    repeat(rounds.size() / 2, [&](const Index& pair) {
      repeat(walks_per_lane_, [&](const Index& i) { least_xs_.store(i, xs_.load(i)); });
      repeat(rounds[pair + pair], [&] { round(true); });
      repeat(rounds[pair + pair + 1], [&] { round(false); });
    });
    repeat(walks_per_lane_, [&](const Index& i) {
      walks.store(i + i, xs_.load(i));
      walks.store(i + i + 1, ys_.load(i));
    });
  }

 private:
  [[nodiscard]] Residue hash(const Residue& coordinate) const {
    return iteration_.hash_factor() == 1 ? coordinate : coordinate * iteration_.hash_factor();
  }

  void sweep(const std::function<void()>& visit) {
    product_ = 1;
    repeat(walks_per_lane_, [&] {
      at_ = at_ + direction_;
      visit();
    });
    at_ = at_ + direction_;
    direction_ = 0 - direction_;
  }

  void round(bool check_cycles) {
    Residue inverse = try_inv(product_).value;
    sweep([&] {
      const Residue old_x = xs_.load(at_);
      const Residue jump_x = jump_xs_.load(at_);
      const Residue slope = dys_.load(at_) * inverse;
      const Residue old_y = ys_.load(at_);
      inverse *= jump_x - old_x;
      const Residue x = sqr(slope) - (old_x + jump_x);
      const Residue x_hash = hash(x);
      Word jump_index = bits(x_hash, 0, iteration_.index_bits());
      const Residue y = slope * (old_x - x) - old_y;
      emit_vartime(is_distinguished(iteration_, x_hash, dp_bits_), x_hash, Word(at_));
      if (check_cycles) {
        const Residue least = least_xs_.load(at_);
        const Word escape =
            (jump_index & (IterationFunction::escapes - 1)) + (1U << iteration_.index_bits());
        jump_index = select(x == least, escape, jump_index);
        least_xs_.store(at_, select(x_hash < hash(least), x, least));
      }
      begin_step(x, y, jump_index);
    });
  }

  void begin_step(const Residue& x, const Residue& y, const Word& jump_index) {
    const Residue jump_x = table_x_.gather_vartime(jump_index);
    const Residue jump_y = table_y_.gather_vartime(jump_index + jump_index + bits(hash(y), 0, 1));
    xs_.store(at_, x);
    ys_.store(at_, y);
    jump_xs_.store(at_, jump_x);
    dys_.store(at_, (jump_y - y) * product_);
    product_ *= jump_x - x;
  }

  const IterationFunction& iteration_;
  unsigned walks_per_lane_;
  unsigned dp_bits_;
  Table table_x_{jump_xs(iteration_)};
  Table table_y_{jump_ys(iteration_)};
  Array xs_{walks_per_lane_};
  Array ys_{walks_per_lane_};
  Array jump_xs_{walks_per_lane_};
  // Each dy is multiplied by the dx of all earlier walks in the sweep.
  Array dys_{walks_per_lane_};
  // The x of least hash in this cycle check. A walk that meets it again is in a fruitless cycle.
  Array least_xs_{walks_per_lane_};
  Residue product_ = 1;  // The product of the dx so far in this sweep.
  Index at_ = -1;
  Index direction_ = 1;
};

// The lanes hold hash(x) / 2^scale_bits, which the jumps multiply as they would x. So the hash's
// bits cost nothing, and are the same on every back end.
void record_walks_modulo_prime(Signature& signature, const IterationFunction& iteration,
                               const WalkShape& shape) {
  const ItemState walks = signature.state();
  const Word restarted = signature.scalar().window(0, 32);
  const Residue new_x = signature.residue();
  signature.residue();
  const Arguments rounds = signature.arguments();

  const Integer& p = iteration.problem().group.p();
  const Integer scale = Integer(1) << shape.scale_bits;
  const Integer factor = curves::divide(iteration.hash_factor(), scale, p);
  const Table jumps(jump_xs(iteration));
  const auto hash = [&](const Residue& x) { return scale == 1 ? x : x * Residue(scale); };
  repeat(shape.walks_per_lane, [&](const Index& i) {
    Residue x = select(Word(i) == restarted, new_x, walks.load(i)) * Residue(factor);
    Word jump_index = bits(hash(x), 0, iteration.index_bits());
    repeat(rounds.size(), [&](const Index& part) {
      repeat(rounds[part], [&] {
        x *= jumps.gather_vartime(jump_index);
        const Residue x_hash = hash(x);
        jump_index = bits(x_hash, 0, iteration.index_bits());
        emit_vartime(is_distinguished(iteration, x_hash, shape.dp_bits), x_hash, Word(i));
      });
    });
    walks.store(i, x * Residue(curves::divide(1, factor, p)));
  });
}

}  // namespace

Formula record_walk_formula(const IterationFunction& iteration, const WalkShape& shape) {
  return Formula::record([&](Signature& signature) {
    if (iteration.problem().group.is_curve()) {
      WalkRecorder(iteration, shape.walks_per_lane, shape.dp_bits).record(signature);
    } else {
      record_walks_modulo_prime(signature, iteration, shape);
    }
  });
}

}  // namespace modlane::dlog
