// Primes of the special forms.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "modlane/engine.hpp"

namespace modlane {

/// Gives `take` primes of exactly this many bits, as expressions that Modulus reads, until it
/// returns false or they run out. Those with the fastest kernels come first: 2^bits - c by rising
/// c, Solinas primes by falling word and rising number of terms, and cyclotomic ones with t in one
/// limb of the engine's back end, by falling power of two in t. `tested` hears of each block of
/// candidates.
///
/// Throws Error unless the form is pseudo_mersenne, solinas or cyclotomic, and the size is from 1
/// to max_modulus_bits.
void find_primes(const Engine& engine, Reduction form, unsigned bits,
                 const std::function<bool(const std::string& prime)>& take,
                 const std::function<void(std::size_t candidates)>& tested = {});

}  // namespace modlane
