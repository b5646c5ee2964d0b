"""Arithmetic from and to plain numbers.

Every operand, m too, is one integer that all items share or a sequence with one per item, and m may
also be a name or an expression. Operands are taken modulo m. A list comes back, or an array of
limbs if any operand is one. An item that fails raises ItemError.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._engine import Options, engine
from ._operands import Ints, Operand, checked_values, is_limbs, moduli, operand

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _run(
    method: Callable[..., _core.Results],
    operands: list[Operand],
    m: Operand | str,
    options: Options,
) -> Any:
    results = method(engine(options), *map(operand, operands), moduli(m))
    return checked_values(results, any(map(is_limbs, [*operands, m])))


@overload
def add(a: Ints, b: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def add(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def add(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """a + b modulo m, for each item."""
    return _run(_core.Engine.add, [a, b], m, options)


@overload
def sub(a: Ints, b: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def sub(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def sub(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """a - b modulo m, for each item."""
    return _run(_core.Engine.sub, [a, b], m, options)


@overload
def mul(a: Ints, b: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def mul(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def mul(a: Operand, b: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """a * b modulo m, for each item."""
    return _run(_core.Engine.mul, [a, b], m, options)


@overload
def neg(a: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def neg(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def neg(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """-a modulo m, for each item."""
    return _run(_core.Engine.neg, [a], m, options)


@overload
def sqr(a: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def sqr(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def sqr(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """a * a modulo m, for each item."""
    return _run(_core.Engine.sqr, [a], m, options)


@overload
def reduce(a: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def reduce(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def reduce(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """a modulo m, for each item."""
    return _run(_core.Engine.reduce, [a], m, options)


@overload
def inv(a: Ints, m: Ints | str, **options: Unpack[Options]) -> list[int]: ...
@overload
def inv(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any: ...
def inv(a: Operand, m: Operand | str, **options: Unpack[Options]) -> Any:
    """1 / a modulo m, for each item. One that has no inverse fails alone."""
    return _run(_core.Engine.inv, [a], m, options)


@overload
def pow(
    a: Ints, e: Ints, m: Ints | str, *, vartime: bool = False, **options: Unpack[Options]
) -> list[int]: ...
@overload
def pow(
    a: Operand, e: Operand, m: Operand | str, *, vartime: bool = False, **options: Unpack[Options]
) -> Any: ...
def pow(
    a: Operand, e: Operand, m: Operand | str, *, vartime: bool = False, **options: Unpack[Options]
) -> Any:
    """a ** e modulo m, for each item. 0 ** 0 is 1, and a negative exponent inverts.

    The arithmetic takes a time that depends on the length of e, not on its value. `vartime` is
    faster, and for public exponents only.
    """
    return _run(_core.Engine.pow_vartime if vartime else _core.Engine.pow, [a, e], m, options)
