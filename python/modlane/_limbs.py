"""Integers, sequences of them and arrays of limbs, and the conversions between those."""

import importlib
import operator
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any, Protocol, SupportsIndex, TypeAlias

from . import _core
from ._errors import Error, ItemError, within


class Array(Protocol):
    """A NumPy array. One of two dimensions holds a number a row, least significant limb first."""

    @property
    def ndim(self) -> int: ...


Numbers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | Array


def numpy() -> Any:
    """NumPy is needed only by those who use arrays."""
    return sys.modules.get("numpy") or importlib.import_module("numpy")


def is_array(value: object) -> bool:
    return "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].ndarray)


def is_limbs(value: object) -> bool:
    return getattr(value, "ndim", 0) >= 2


def is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0


def is_shared(value: Any) -> bool:
    """Whether it is one number for all items: an integer, or one row of limbs."""
    return len(value) == 1 if is_limbs(value) else is_integer(value)


def require_sequence(items: Any, expected: str) -> None:
    """Refuses what can be iterated over, but is no sequence of items."""
    if type(items) in (list, tuple):
        return
    unfit = (str, bytes, bytearray, memoryview, Set, Mapping)
    if isinstance(items, unfit) or not isinstance(items, Iterable):
        raise TypeError(f"expected {expected} or a sequence of them, not {type(items).__name__}")


def ordered(items: Any, expected: str) -> tuple[Any, ...]:
    require_sequence(items, expected)
    if is_array(items) and type(items) is numpy().ndarray and items.ndim == 1:
        items = items.tolist() if items.dtype.kind in "iu" else items  # Its scalars are slow.
    try:
        return tuple(items)
    except ItemError as error:
        # Its values are an operand's, which attempt() would take for this call's results.
        raise Error(f"an operand has failed: {error}") from error


def limb_rows(array: Any) -> Any:
    """Copies only an array that is not contiguous and aligned."""
    rows = array
    if type(array) is not numpy().ndarray or not (array.flags.c_contiguous and array.flags.aligned):
        if numpy().ma.is_masked(array):
            raise TypeError("an array cannot have masked entries")
        rows = numpy().require(array, requirements=["C", "A"])
    if rows.ndim != 2 or rows.dtype != numpy().uint64:
        raise TypeError(f"limbs must be uint64 in 2 dimensions, not {rows.dtype} in {rows.ndim}")
    if rows.shape[1] == 0:
        raise Error("an array of limbs needs at least one column")
    return rows


def integers(value: Any) -> list[int]:
    """Any numbers as a list."""
    if is_limbs(value):
        return from_limbs(value)
    items = _items(value)
    try:
        return list(map(operator.index, items))
    except TypeError:
        _core.Operand.of_ints(items)  # This names the item.
        raise


def _items(value: Any) -> tuple[Any, ...]:
    return (value,) if is_integer(value) else ordered(value, "an integer")


def words(value: Any, what: str) -> list[int]:
    """Numbers of 32 bits as a list."""
    numbers = integers(value)
    for each in (min(numbers, default=0), max(numbers, default=0)):
        within(what, each, 0, 2**32 - 1)
    return numbers


def packed(value: Any, bits: int | None) -> tuple[memoryview, int]:
    """The limbs of numbers of up to `bits` bits, one after another, and how many each has."""
    data, width = _core.pack_ints(_items(from_limbs(value) if is_limbs(value) else value), bits)
    return memoryview(data).cast("Q"), width


def to_limbs(numbers: Numbers, width: int | None = None) -> Any:
    """A NumPy array with `width` 64-bit limbs for each number; by default, as few as will do."""
    bits = None if width is None else 64 * within("width", width, 1, _core.max_operand_bits // 64)
    data, width = packed(numbers, bits)
    return numpy().frombuffer(data, "uint64").reshape(-1, width)


def from_limbs(limbs: Array) -> list[int]:
    """The number in each row of a NumPy array of limbs."""
    return _core.unpack_ints(limb_rows(limbs))
