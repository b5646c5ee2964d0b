"""Arithmetic from and to plain numbers.

Every operand, m too, is one number that all items share or a sequence with one per item, and m may
also be a name or an expression. Operands are taken modulo m. The result is one value if no operand
is per item, an array if a per-item operand is one, and else a list. `out` is an array that takes
it, and may be an operand. An item that fails raises ItemError.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, overload

from . import _core
from ._engine import Options, engine
from ._errors import checked
from ._limbs import Array
from ._operands import Column, Form, Operand, exponent, moduli, modulus, operand

if TYPE_CHECKING:
    from typing_extensions import Unpack

Ints: TypeAlias = int | Sequence[int]
Modulus: TypeAlias = Operand | str
Out: TypeAlias = Array | None


class _Unary(Protocol):
    @overload
    def __call__(self, a: int, m: int | str, **options: Unpack[Options]) -> int: ...
    @overload
    def __call__(
        self, a: Sequence[int], m: Ints | str, **options: Unpack[Options]
    ) -> list[int]: ...
    @overload
    def __call__(
        self, a: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]
    ) -> Any: ...


class _Binary(Protocol):
    @overload
    def __call__(self, a: int, b: int, m: int | str, **options: Unpack[Options]) -> int: ...
    @overload
    def __call__(
        self, a: Sequence[int], b: Ints, m: Ints | str, **options: Unpack[Options]
    ) -> list[int]: ...
    @overload
    def __call__(
        self, a: Operand, b: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]
    ) -> Any: ...


def _unary(function: Any) -> _Unary:
    """Tells type checkers how the result follows the operands."""
    return function  # type: ignore[no-any-return]


def _binary(function: Any) -> _Binary:
    return function  # type: ignore[no-any-return]


def _run(
    method: Callable[..., _core.Results],
    operands: list[Column],
    m: Modulus,
    out: Out,
    options: Options,
) -> Any:
    column = moduli(m)
    results = method(engine(options), *(each.core for each in operands), column.core)
    return checked(Form(operands, column).values(results, out), results.statuses())


def _step(name: str, values: tuple[Any, ...], m: Modulus, out: Out, options: Options) -> Any:
    """The direct way gives None unless the operands are all of one plain kind."""
    lanes = engine(options)
    m = modulus(m) if isinstance(m, str) else m
    result = _core.direct[name](lanes, values, m, out)
    if result is not None:
        return result
    return _run(getattr(_core.Engine, name), [operand(x) for x in values], m, out, options)


@_binary
def add(a: Operand, b: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """a + b modulo m, for each item."""
    return _step("add", (a, b), m, out, options)


@_binary
def sub(a: Operand, b: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """a - b modulo m, for each item."""
    return _step("sub", (a, b), m, out, options)


@_binary
def mul(a: Operand, b: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """a * b modulo m, for each item."""
    return _step("mul", (a, b), m, out, options)


@_unary
def neg(a: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """-a modulo m, for each item."""
    return _step("neg", (a,), m, out, options)


@_unary
def sqr(a: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """a * a modulo m, for each item."""
    return _step("sqr", (a,), m, out, options)


@_unary
def reduce(a: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """a modulo m, for each item."""
    return _step("reduce", (a,), m, out, options)


@_unary
def inv(a: Operand, m: Modulus, *, out: Out = None, **options: Unpack[Options]) -> Any:
    """1 / a modulo m, for each item. One that has no inverse fails alone."""
    return _run(_core.Engine.inv, [operand(a)], m, out, options)


@overload
def pow(
    a: int, e: int, m: int | str, *, vartime: bool = False, **options: Unpack[Options]
) -> int: ...
@overload
def pow(
    a: Sequence[int], e: Ints, m: Ints | str, *, vartime: bool = False, **options: Unpack[Options]
) -> list[int]: ...
@overload
def pow(
    a: Operand,
    e: Operand,
    m: Modulus,
    *,
    vartime: bool = False,
    out: Out = None,
    **options: Unpack[Options],
) -> Any: ...
def pow(
    a: Operand,
    e: Operand,
    m: Modulus,
    *,
    vartime: bool = False,
    out: Out = None,
    **options: Unpack[Options],
) -> Any:
    """a ** e modulo m, for each item. 0 ** 0 is 1, and a negative exponent inverts.

    The arithmetic takes a time that depends on the length of e, not on its value; a Secret declares
    that length. `vartime` is faster, and for public exponents only.
    """
    method = _core.Engine.pow_vartime if vartime else _core.Engine.pow
    return _run(method, [operand(a), exponent(e, vartime)], m, out, options)
