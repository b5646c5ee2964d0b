"""Reads operands a chunk at a time, so that a fold never holds all of a long iterator."""

from __future__ import annotations

import itertools
import operator
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from . import _core
from ._batch import Batch, resident_operand
from ._errors import Error
from ._limbs import is_array, ordered, require_sequence
from ._operands import Column, is_iterated, operand
from ._secret import Secret
from ._shapes import Shape, describe, flatten

SIZE = 1 << 16
WHOLE = sys.maxsize


class Chunk(NamedTuple):
    columns: list[Column]
    size: int


def pieces(items: Any, size: int) -> Iterator[tuple[Any, ...]]:
    """Up to the first that is shorter than `size`, which may be empty."""
    require_sequence(items, "an integer")
    plain = is_array(items) and items.dtype.kind in "iu"  # Its own scalars are slow to make.
    rest = iter(items)
    for first in itertools.count(0, size):
        some = items[first : first + size].tolist() if plain else itertools.islice(rest, size)
        piece = ordered(some, "an integer")
        yield piece
        if len(piece) < size:
            return


def _column(items: tuple[Any, ...], first: int = 0, exact: bool = False) -> Column:
    return Column(_core.Operand.of_ints(items, exact, first), False)


def _whole(value: Any, resident: bool, exact: bool = False) -> tuple[Column, int | None]:
    """An operand that is in memory, with its length unless it is shared."""
    if type(value) is list:
        return _column(tuple(value), 0, exact), len(value)
    if isinstance(value, Batch):
        if resident:
            return Column(resident_operand(value), False), len(value)
        return Column(_core.Operand.of_results(value._resident.read()), False), len(value)
    column = operand(value)
    if column.shared:
        return column, None
    return column, value._limbs.size() // value._width if isinstance(value, Secret) else len(value)


def _parts(
    value: Any, size: int, resident: bool, exact: bool
) -> Iterator[tuple[Column, int | None]]:
    """The same for each of its chunks."""
    starts = itertools.count(0, size)
    if isinstance(value, Batch):
        for first in starts:
            yield _whole(
                value[first : first + size] if first or len(value) > size else value, resident
            )
    elif is_iterated(value):
        for first, items in zip(starts, pieces(value, size), strict=False):
            yield _column(items, first, exact), len(items)
    else:
        column, length = _whole(value, resident)
        if length is None:
            yield from itertools.repeat((column, None))
            return
        for first in starts:
            count = min(size, length - first)
            yield column._replace(core=column.core.slice_rows(first, count)), count


def _chunk(parts: list[tuple[Column, int | None]], first: int = 0) -> Chunk:
    counts = {length for _, length in parts if length is not None}
    if len(counts) > 1:
        raise Error(f"the operands differ in length: one ends after {first + min(counts)} items")
    return Chunk([column for column, _ in parts], counts.pop() if counts else 1)


def _needs_chunks(value: Any, size: int) -> bool:
    if type(value) is list:
        return len(value) > size
    return not isinstance(value, Batch) and is_iterated(value)


def of_columns(
    values: Sequence[Any], size: int, resident: bool, exact: bool = False
) -> Iterator[Chunk]:
    """Only the first chunk can be empty. Batches are read back unless `resident`.

    `exact` is that of operand().
    """
    iterated = [each for each in values if _needs_chunks(each, size)]
    if not iterated:
        yield _chunk([_whole(each, resident, exact) for each in values])
        return
    iterators = [id(each) for each in iterated if hasattr(each, "__next__")]
    if len(set(iterators)) != len(iterators):
        raise Error("one iterator cannot be two operands; split it with itertools.tee")
    sources = [_parts(each, size, resident, exact) for each in values]
    for first in itertools.count(0, size):
        chunk = _chunk([next(each) for each in sources], first)
        if chunk.size or not first:
            yield chunk
        if chunk.size < size:
            return


def _split(items: tuple[Any, ...], shape: Shape) -> list[tuple[Any, ...]]:
    """A column for each part. Raises ValueError if an item has another shape."""
    if shape is None:
        return [items]
    fit = all(issubclass(kind, tuple | list) for kind in set(map(type, items)))
    if not fit or set(map(len, items)) - {len(shape)}:
        raise ValueError
    entries = (tuple(map(operator.itemgetter(index), items)) for index in range(len(shape)))
    return [x for entry, inner in zip(entries, shape, strict=True) for x in _split(entry, inner)]


def of_rows(rows: Iterable[tuple[Any, ...]], shape: Shape) -> Iterator[Chunk]:
    """The same from the pieces of a sequence of items, which have this shape."""
    first = 0
    for items in rows:
        try:
            columns = _split(items, shape)
        except ValueError:
            shapes = enumerate((flatten(each)[1] for each in items), first)
            index, found = next(each for each in shapes if each[1] != shape)
            raise TypeError(f"item {index} is {describe(found)}, not {describe(shape)}") from None
        if items or not first:
            yield Chunk([_column(each, first) for each in columns], len(items))
        first += len(items)
