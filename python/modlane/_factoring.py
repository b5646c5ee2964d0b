"""Primality and factoring. Nothing here is constant time."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._engine import Options, engine
from ._errors import OK, Error, Factors, checked, within
from ._limbs import Numbers, integers, is_shared
from ._operands import operand
from ._progress import Progress, reporting, warn
from ._secret import Secret
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _too_long(lanes: _core.Engine) -> str:
    return f"longer than {_core.most_bits(lanes)} bits"


def _cause(lanes: _core.Engine, number: int) -> str:
    """Why a number could not be factored."""
    return "not a positive number" if number <= 0 else _too_long(lanes)


@overload
def is_prime(n: int, **options: Unpack[Options]) -> bool: ...
@overload
def is_prime(n: Sequence[int], **options: Unpack[Options]) -> Verdicts[bool]: ...
@overload
def is_prime(n: Numbers, **options: Unpack[Options]) -> Any: ...
def is_prime(n: Numbers, **options: Unpack[Options]) -> Any:
    """The Baillie-PSW test on each number: a proof below 2^64, and no composite is known to pass.

    >>> is_prime([2**127 - 1, 2047])
    [True, False]
    """
    lanes = engine(options)
    if isinstance(n, Secret):
        raise TypeError("is_prime is not constant time, and takes no Secret")
    verdicts = Verdicts(
        _core.is_prime(lanes, operand(integers(n) if is_shared(n) else n, exact=True).core)
    )
    statuses = [_too_long(lanes) if each is None else OK for each in verdicts]
    return checked(verdicts, statuses, is_shared(n))


def factor(
    n: Numbers,
    *,
    digits: int = 0,
    seconds: float = 0,
    seed: int | None = None,
    done: int = 0,
    smooth_bits: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Any:
    """The prime factors of each positive number, rising and with repeats.

    It never gives up unless told to: once a factor of `digits` digits would have been found 19
    times in 20, or after `seconds` on one number. Such an item fails, and its entry in
    ItemError.values is its primes so far and then the composites that are left. A `seed` picks
    the curves, which are otherwise new on each call. The levels for factors of up to `done` digits
    are left out.

    With `smooth_bits`, a number that has a prime of more bits gives None, and the search stops as
    soon as that is likely. About one smooth number in a hundred is missed, and gives None too.

    The file `checkpoint` is saved about once a second and on KeyboardInterrupt. A later call, or
    `modlane factor --checkpoint`, carries on from it, with any limits and numbers. It is removed
    once one call has factored every number in it, with no item failing. If a save fails, the work
    goes on after a RuntimeWarning.

    `progress` is True for a status line on standard error, False for none, or a function that
    gets each such line. By default a terminal shows one.

    >>> factor([12, 2**32 + 1])
    [[2, 2, 3], [641, 6700417]]
    """
    lanes = engine(options)
    # No list of primes multiplies to 0, so it fails as a negative number does.
    numbers = [each or -1 for each in integers(n)]
    digits = within("digits", digits, 0, _core.max_effort_digits)
    if not 0 <= seconds < math.inf:
        raise Error("seconds must be finite and not negative")
    seed = None if seed is None else within("seed", seed, 0, 2**64 - 1)
    done = within("done", done, 0, _core.max_effort_digits)
    smooth = (
        0 if smooth_bits is None else within("smooth_bits", smooth_bits, 1, _core.max_smooth_bits)
    )
    path = None if checkpoint is None else os.fsencode(checkpoint)
    with reporting(progress) as report:
        found = _core.factor(
            lanes, numbers, digits, float(seconds), seed, done, smooth, path, report, warn
        )
    factors: list[Any] = []
    statuses = []
    for number, parts in zip(numbers, found, strict=True):
        if parts is None:
            factors.append(None)
            statuses.append(_cause(lanes, number))
        elif smooth and (parts[1] or any(prime >> smooth for prime in parts[0])):
            factors.append(None)
            statuses.append(OK)
        else:
            primes, composites = parts
            factors.append(Factors(primes + composites))
            statuses.append("gave up on a composite" if composites else OK)
    return checked(factors, statuses, is_shared(n))
