// The whole API of the core library.
#pragma once

#include "modlane/batch.hpp"
#include "modlane/engine.hpp"
#include "modlane/fixed_base.hpp"
#include "modlane/formula.hpp"
#include "modlane/integer.hpp"
#include "modlane/modulus.hpp"
#include "modlane/operand.hpp"
#include "modlane/prime.hpp"
#include "modlane/prime_search.hpp"
#include "modlane/resultant.hpp"
#include "modlane/results.hpp"
#include "modlane/state.hpp"
#include "modlane/status.hpp"
#include "modlane/text.hpp"
#include "modlane/values.hpp"
#include "modlane/words.hpp"
