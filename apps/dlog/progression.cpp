#include "apps/dlog/progression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace modlane::dlog {
namespace {

constexpr double fewest_keys_for_lanes = 256;
constexpr unsigned most_radius = 32;
constexpr unsigned most_radius_off_processor = 2;  // A long formula would not fit an SPU.
constexpr double lanes_per_call = 128;
// In a shorter call, threads would mostly wait for each other.
constexpr double fewest_seconds_to_share = 2e-3;

}  // namespace

double KeyBlocks::key_seconds(const Plan& plan, const Group& group) {
  return plan.product_seconds * (group.is_curve() ? 4 : 1);
}

// A longer block has less overhead for each key, and takes longer to compile.
unsigned KeyBlocks::radius_for(const Plan& plan, double progressions, double length) {
  if (progressions * length < fewest_keys_for_lanes) return 0;
  const double most =
      plan.hardware == Hardware::processor ? most_radius : most_radius_off_processor;
  const double radius = std::min(std::sqrt(progressions * length) / 8, length / 4);
  return std::bit_floor(static_cast<unsigned>(std::clamp(radius, 1.0, most)));
}

KeyBlocks::KeyBlocks(Plan plan, Group group, const Point& difference, unsigned radius)
    : plan_(std::move(plan)),
      group_(std::move(group)),
      difference_(difference),
      radius_(radius),
      offsets_(size()),
      hash_factor_(group_.is_curve() ? 1 : group_.hash_factor()) {
  const Point back = group_.negate(difference);
  for (unsigned j = 1; j <= radius; ++j) {
    const Point& offset = offsets_[radius + j] = group_.add(offsets_[radius + j - 1], difference);
    offsets_[radius - j] =
        group_.is_curve() ? group_.negate(offset) : group_.add(offsets_[radius - j + 1], back);
  }
  // The lanes have no point at infinity, which only a D of tiny order has among its offsets.
  if (radius == 0 || std::ranges::count(offsets_, Point()) > 1) return;
  formula_ = Formula::record([&](Signature& signature) {
    group_.is_curve() ? record_on_curve(signature) : record_modulo_prime(signature);
  });
}

void KeyBlocks::output_key(Signature& signature, const Residue& x) const {
  const Residue hash = plan_.scale_bits == 0 ? x : x * Residue(Integer(1) << plan_.scale_bits);
  signature.output(bits(hash, 0, 32));
  signature.output(bits(hash, 32, 32));
}

// Both formulas take a centre and the leap. They give the next centre, and then the keys from the
// two ends of the block inwards.
void KeyBlocks::record_on_curve(Signature& signature) const {
  const Residue x = signature.residue();
  const Residue y = signature.residue();
  const Residue leap_x = signature.residue();
  const Residue leap_y = signature.residue();
  std::vector<Integer> entries;
  for (unsigned j = 0; j < radius_; ++j)
    entries.insert(entries.end(), {offsets_[j]->x, offsets_[j]->y});
  const Table table(entries);

  // products[j] is that of the denominators of the offsets from j on.
  std::vector<Residue> products(radius_ + 1, Residue(1));
  for (unsigned j = radius_; j-- > 0;) {
    const Residue dx = table.gather_vartime(2 * j) - x;
    products[j] = j + 1 == radius_ ? dx : dx * products[j + 1];
  }
  Residue inverse = inv(products[0] * (leap_x - x));
  const Residue slope = (leap_y - y) * (inverse * products[0]);
  inverse *= leap_x - x;
  const Residue next_x = sqr(slope) - (x + leap_x);
  signature.output(next_x);
  signature.output(slope * (x - next_x) - y);
  for (unsigned j = 0; j < radius_; ++j) {
    const Residue offset_x = table.gather_vartime(2 * j);
    const Residue offset_y = table.gather_vartime(2 * j + 1);
    const Residue over_dx = j + 1 == radius_ ? inverse : inverse * products[j + 1];
    inverse *= offset_x - x;
    const Residue sum = x + offset_x;
    output_key(signature, sqr((offset_y - y) * over_dx) - sum);
    output_key(signature, sqr((offset_y + y) * over_dx) - sum);
  }
  output_key(signature, x);
}

void KeyBlocks::record_modulo_prime(Signature& signature) const {
  const Residue x = signature.residue();
  signature.residue();
  const Residue leap = signature.residue();
  signature.residue();
  signature.output(x * leap);
  signature.output(Word(0));
  std::vector<Integer> entries;
  entries.reserve(size());
  for (const Point& offset : offsets_)
    entries.emplace_back(residue_of(offset) * hash_factor_ % group_.p());
  const Table table(entries);
  for (unsigned j = 0; j <= radius_; ++j) {
    output_key(signature, x * table.gather_vartime(j));
    if (j != radius_) output_key(signature, x * table.gather_vartime(2 * radius_ - j));
  }
}

void KeyBlocks::next_in_gmp(Point& centre, const Point& leap, std::span<std::uint64_t> keys) const {
  for (std::size_t j = 0; j < size(); ++j) {
    const Point point = group_.add(centre, offsets_[j]);
    const Integer hash = (residue_of(point) * hash_factor_ << plan_.scale_bits) % group_.p();
    keys[j] = point || !group_.is_curve() ? hash.get_ui() : UINT64_MAX;
  }
  centre = group_.add(centre, leap);
}

std::vector<std::uint64_t> KeyBlocks::next(std::span<Point> centres, const Point& leap) const {
  std::vector<std::uint64_t> keys(centres.size() * size());
  const auto block = [&](std::size_t i) { return std::span(keys).subspan(i * size(), size()); };
  if (!formula_ || !leap) {
    for (std::size_t i = 0; i < centres.size(); ++i) next_in_gmp(centres[i], leap, block(i));
    return keys;
  }

  const std::size_t width = mpz_size(group_.p().get_mpz_t());
  std::vector<Limb> xs(centres.size() * width);
  std::vector<Limb> ys(xs.size());
  for (std::size_t i = 0; i < centres.size(); ++i) {
    if (!centres[i]) continue;
    std::ranges::copy(limbs_of(centres[i]->x), &xs[i * width]);
    std::ranges::copy(limbs_of(centres[i]->y), &ys[i * width]);
  }
  const bool brief = keys.size() * key_seconds(plan_, group_) < fewest_seconds_to_share;
  const Results next_x =
      plan_.engine.with_threads(brief ? 1 : plan_.engine.threads())
          .run(*formula_, {LimbArray{xs, width}, LimbArray{ys, width}, leap->x, leap->y},
               group_.p());
  const Results next_y = next_x.output(1);
  for (std::size_t k = 0; k < size(); ++k) {
    const Results low = next_x.output(2 * k + 2);
    const Results high = next_x.output(2 * k + 3);
    const std::size_t j = k % 2 == 0 ? k / 2 : size() - 1 - k / 2;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      keys[i * size() + j] = low.limbs(i)[0] | high.limbs(i)[0] << 32;
    }
  }
  // A lane fails if its centre is an offset or the leap, up to the sign.
  for (std::size_t i = 0; i < centres.size(); ++i) {
    if (!centres[i] || next_x.status(i) != Status::ok) {
      next_in_gmp(centres[i], leap, block(i));
    } else {
      centres[i] = group_.is_curve() ? Coordinates{next_x[i], next_y[i]} : element(next_x[i]);
    }
  }
  return keys;
}

Progressions::Progressions(const KeyBlocks& blocks, std::span<const Point> starts,
                           std::uint64_t length)
    : blocks_(blocks), length_(length), open_(starts.size()) {
  std::iota(open_.begin(), open_.end(), 0);
  // Each further lane takes additions in GMP to start, and saves calls.
  const double most = blocks.radius() == 0 ? 1 : 2 * std::sqrt(length / blocks.size());
  lanes_each_ =
      static_cast<std::size_t>(std::max(1.0, std::min(lanes_per_call / starts.size(), most)));

  const Group& group = blocks.group();
  const Point block = group.times(to_integer(blocks.size()), blocks.difference());
  const Point to_centre = group.times(blocks.radius(), blocks.difference());
  leap_ = group.times(to_integer(lanes_each_), block);
  for (const Point& start : starts) {
    centres_.push_back(group.add(start, to_centre));
    for (std::size_t i = 1; i < lanes_each_; ++i)
      centres_.push_back(group.add(centres_.back(), block));
  }
}

bool Progressions::step(const Visit& visit) {
  const std::vector<std::uint64_t> keys = blocks_.next(centres_, leap_);
  const std::size_t keys_each = lanes_each_ * blocks_.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < open_.size(); ++i) {
    if (!visit(open_[i], position_, std::span(keys).subspan(i * keys_each, keys_each))) continue;
    for (std::size_t lane = 0; lane < lanes_each_ && kept != i; ++lane) {
      centres_[kept * lanes_each_ + lane] = std::move(centres_[i * lanes_each_ + lane]);
    }
    open_[kept++] = open_[i];
  }
  open_.resize(kept);
  centres_.resize(kept * lanes_each_);
  position_ += keys_each;
  return kept != 0 && position_ < length_;
}

}  // namespace modlane::dlog
