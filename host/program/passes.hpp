// The passes from a recorded program to code, in order.
#pragma once

#include <compare>
#include <vector>

#include "host/program/program.hpp"
#include "kernels/field/reductions.hpp"

namespace modlane::host {

// What is known of the numbers that a residue port will get.
struct InputShape {
  bool resident = false;
  bool wide = false;        // Some reach R.
  bool two_pieces = false;  // They are wide, and all have one length, which is below that of R^2.
  bool negative = false;    // Some are.
  unsigned magnitude = 0;   // All are below this multiple of m; 0 if no small multiple will do.

  auto operator<=>(const InputShape&) const = default;
};

// All that code depends on. The limits are those of kernels::Layout, tightened for the moduli.
struct Target {
  unsigned limbs = 0;
  unsigned limb_bits = 0;
  kernels::Reducer reducer{};
  unsigned max_magnitude =
      0;  // A power of two, at least 4 unless custom_addition(); 1 on full words.
  unsigned max_magnitude_product = 0;  // At most R / m, and at least 4.
  unsigned max_limb_bound = 0;
  unsigned max_limb_bound_product = 0;
  unsigned max_limb_bound_products = 0;
  bool in_place = false;
  unsigned slot_budget = 0;  // At least 4.
  bool checked = false;
  bool even = false;
  bool complete = false;
  bool combines = false;  // There is an Op::combine.
  bool subtracts_canonically = false;
  bool resident_outputs = false;
  std::vector<InputShape> inputs;  // By port.

  // What loop heads, arrays and batches hold.
  [[nodiscard]] unsigned stored_magnitude() const {
    if (describe(reducer).custom_addition) return 0;
    return complete ? 1 : 2;
  }
  auto operator<=>(const Target&) const = default;
};

// Makes conversions into and out of the target's representation explicit.
Steps lower(const Program& program, const Target& target);

// Gives each residue its bounds, adding carries and corrections only where a step needs them. It
// also makes the fusions of fusions.hpp, as each depends on the bounds.
Steps bound(const Steps& steps, const Target& target);

// An instruction, with the bounds that a listing shows.
struct Placed {
  kernels::Instruction instruction;
  unsigned magnitude = 0;
  unsigned limb_bound = 1;
};

struct Allocation {
  std::vector<Placed> placed;
  kernels::Code code;  // Its instructions are filled in last.
};

// References are numbered from here until the number of slots is settled.
inline constexpr std::uint32_t first_reference = 1U << 31;

inline std::array<std::uint32_t*, 5> slots_of(kernels::Instruction& instruction) {
  return {&instruction.r, &instruction.a, &instruction.b, &instruction.c, &instruction.d};
}

// The step with its result in `result` and each operand x in slots[x].
Placed place_step(const Step& step, std::uint32_t result, const std::vector<std::uint32_t>& slots);

// For each step, the last at which its value is needed. One from before a loop is needed until the
// loop's last round.
std::vector<Id> last_uses(const Steps& steps);

// Turns loads and stores into references wherever the entry keeps its value for long enough. A step
// that follows a reference to be stored to has its result there.
struct InPlace {
  Steps steps;
  std::vector<bool> computed_in_place;  // By step.
};
InPlace address_in_place(const Steps& steps);

// Gives values slots, which they share where their lives do not overlap.
Allocation allocate(const InPlace& program);

// Moves the least used residue slots to array memory until `budget` are enough.
void spill(Allocation& allocation, unsigned budget);

}  // namespace modlane::host
