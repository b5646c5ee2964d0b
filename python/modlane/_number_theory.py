"""Square roots, symbols, gcds, congruences and primes. Nothing here is constant time."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _core
from ._arithmetic import Out
from ._engine import Options, engine
from ._errors import checked, within
from ._limbs import Numbers, integers, is_shared, ordered
from ._operands import Column, Form, modulus, operand
from ._secret import Secret

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _public(value: Any) -> Any:
    if isinstance(value, Secret):
        raise TypeError("this function is not constant time, and takes no Secret")
    return value


def _column(value: Numbers) -> Column:
    return operand(_public(value))


def _named(m: Any) -> Any:
    return modulus(m) if isinstance(m, str) else _public(m)


def sqrt(a: Numbers, p: Numbers | str, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """The smaller square root of a modulo the prime p, for each item.

    An item fails if a is not a square, or if p is not prime.

    >>> sqrt([2, 4, 0], 7)
    [3, 2, 0]
    """
    x, prime = _column(a), _column(_named(p))
    roots = _core.sqrt(engine(options), x.core, prime.core)
    return checked(Form([x], prime).values(roots, out), roots.statuses())


def jacobi(a: Numbers, n: Numbers | str, **options: Unpack[Options]) -> Any:
    """The Jacobi symbol (a / n) of each item: 1, -1 or 0. n must be odd and positive.

    >>> jacobi([2, 3, 7], 7)
    [1, -1, 0]
    """
    x, odd = _column(a), _column(_named(n))
    return checked(*_core.jacobi(engine(options), x.core, odd.core), x.shared and odd.shared)


def gcd(a: Numbers, b: Numbers, **options: Unpack[Options]) -> Any:
    """The greatest common divisor of each item, as math.gcd gives it.

    >>> gcd([12, -35, 0], 42)
    [6, 7, 42]
    """
    x, y = _column(a), _column(b)
    divisors = _core.gcd(engine(options), x.core, y.core)
    # As gcd(0, b) is b, an array of words takes the divisors only if the other operand fits it too.
    form = Form([x, y], y if x.array and not x.shared else x)
    return checked(form.values(divisors), divisors.statuses())


def crt(
    residues: Iterable[Numbers],
    moduli: Iterable[Any],
    *,
    out: Out = None,
    **options: Unpack[Options],
) -> Any:
    """For each item, the least x >= 0 that has the given residue modulo each modulus.

    There is one operand of residues for each modulus. Moduli may have common factors, and an item
    whose residues then contradict each other fails.

    >>> crt([[2, 0], [3, 1], [2, 1]], [3, 5, 7])
    [23, 36]
    """
    columns = [_column(each) for each in ordered(residues, "an integer")]
    numbers = integers([_named(each) for each in ordered(moduli, "an integer")])
    joined = _core.crt(engine(options), [each.core for each in columns], numbers)
    form = Form(columns, operand(math.lcm(*numbers)))
    return checked(form.values(joined, out), joined.statuses())


def next_prime(n: Numbers, **options: Unpack[Options]) -> Any:
    """The least prime above each number, by the test of is_prime.

    >>> next_prime([1, 13, 2**64])
    [2, 17, 18446744073709551629]
    """
    return checked(*_core.next_prime(engine(options), integers(_public(n))), is_shared(n))


def random_primes(
    bits: int, count: int, safe: bool = False, **options: Unpack[Options]
) -> list[int]:
    """A list of primes of exactly so many bits, from the system's randomness.

    They are drawn independently, so short ones may repeat. With `safe`, (p - 1) // 2 is prime too.

    >>> random_primes(5, 2, safe=True)
    [23, 23]
    """
    bits = within("bits", bits, 3 if safe else 2, _core.max_modulus_bits)
    return _core.random_primes(engine(options), bits, within("count", count, 0, 2**32), bool(safe))
