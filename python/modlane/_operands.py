"""Numbers on their way in and out: integers, sequences of them, and arrays of limbs."""

import importlib
import operator
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, Protocol, SupportsIndex, TypeAlias

from . import _core
from ._errors import Error, ItemError, checked, within


class Array(Protocol):
    """A NumPy array. One of two dimensions holds a number a row, least significant limb first."""

    @property
    def ndim(self) -> int: ...


Ints: TypeAlias = int | Sequence[int]
Operand: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | Array


class Verdicts(list[bool]):
    """A list that is true only if its items are, as `if is_prime(4)` takes [False] for true."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)


def numpy() -> Any:
    """NumPy is needed only by those who use arrays."""
    return importlib.import_module("numpy")


def is_limbs(value: object) -> bool:
    return getattr(value, "ndim", 0) >= 2


def is_shared(value: object) -> bool:
    return hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0


def ordered(items: Any, expected: str) -> tuple[Any, ...]:
    """Refuses what can be iterated over, but is no sequence of items."""
    unfit = (str, bytes, bytearray, memoryview, Set, Mapping)
    if isinstance(items, unfit) or not isinstance(items, Iterable):
        raise TypeError(f"expected {expected} or a sequence of them, not {type(items).__name__}")
    try:
        return tuple(items)
    except ItemError as error:
        # Its values are an operand's, which attempt() would take for this call's results.
        raise Error(f"an operand has failed: {error}") from error


def limb_rows(array: Array) -> Any:
    """Copies only an array that is not contiguous and aligned."""
    if numpy().ma.is_masked(array):
        raise TypeError("an array of limbs cannot have masked entries")
    rows = numpy().require(array, requirements=["C", "A"])
    if rows.ndim != 2 or rows.dtype != "uint64":
        raise TypeError(f"limbs must be uint64 in 2 dimensions, not {rows.dtype} in {rows.ndim}")
    if rows.shape[1] == 0:
        raise Error("an array of limbs needs at least one column")
    return rows


def operand(value: Any) -> _core.Operand:
    if is_shared(value):
        return _core.Operand.of_int(operator.index(value))
    if not is_limbs(value):
        return _core.Operand.of_ints(ordered(value, "an integer"))
    return _core.Operand.of_limbs(limb_rows(value))


def moduli(m: Operand | str) -> _core.Operand:
    return operand(modulus(m) if isinstance(m, str) else m)


def integers(value: Any) -> list[int]:
    """Any operand as a list."""
    if is_limbs(value):
        return from_limbs(value)
    numbers = []
    for index, item in enumerate([value] if is_shared(value) else ordered(value, "an integer")):
        if not hasattr(item, "__index__"):
            raise TypeError(f"item {index}: expected an integer, not {type(item).__name__}")
        numbers.append(operator.index(item))
    return numbers


def values(results: _core.Results, as_limbs: bool) -> Any:
    if not as_limbs:
        return results.ints()
    rows = numpy().zeros((results.size(), results.width()), "uint64")
    results.copy_limbs(rows)
    return rows


def checked_values(results: _core.Results, as_limbs: bool) -> Any:
    return checked(values(results, as_limbs), results.statuses())


def modulus(text: str) -> int:
    """The value of a name such as "p256", or of an expression such as "2^255-19"."""
    return _core.modulus(text)


def to_limbs(numbers: Operand, width: int | None = None) -> Any:
    """A NumPy array with `width` 64-bit limbs for each number; by default, as few as will do."""
    items = integers(numbers)
    if width is None:
        width = (max(items, default=0).bit_length() + 63) // 64 or 1
    width = within("width", width, 1, 1024)
    for index, item in enumerate(items):
        if item < 0 or item.bit_length() > 64 * width:
            raise Error(f"item {index} is negative or needs more than {width} limbs")
    data = bytearray().join(item.to_bytes(8 * width, "little") for item in items)
    return numpy().frombuffer(data, "uint64").reshape(len(items), width)


def from_limbs(limbs: Array) -> list[int]:
    """The number in each row of a NumPy array of limbs."""
    return [int.from_bytes(row.tobytes(), "little") for row in limb_rows(limbs)]
