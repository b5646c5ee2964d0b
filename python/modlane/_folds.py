"""Operations across items, which must share one modulus.

Operands are those of add. m may be left out if one of them is a Batch, whose modulus then serves.
"""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast, overload

from . import _chunks, _core
from ._arithmetic import Modulus, Out
from ._batch import Batch
from ._engine import Options, engine, options_of
from ._errors import OK, Error, ItemError, checked
from ._fuse import Fused
from ._limbs import is_integer
from ._operands import LIMBS, Column, Form, Operand, exponent, is_iterated, moduli, operand
from ._recording import Function, Parameter, Recording
from ._shapes import Shape, count_leaves, describe, flatten, nest
from ._values import Residue

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Ambiguous operands are tried as items of up to so many parts.
_MOST_TRIED_PARTS = 1024
_RULE = "a list holds items, and a tuple holds columns"


class _Call:
    """The engine and the modulus for some operands."""

    def __init__(self, values: Sequence[Any], m: Modulus | None, options: Options) -> None:
        batches = [each for each in values if isinstance(each, Batch)]
        if m is None and not batches:
            raise TypeError("the modulus is missing: give it last, or give a Batch as an operand")
        self.modulus = moduli(batches[0]._shared_modulus() if m is None else m)
        if not self.modulus.shared:
            raise Error("items can only be combined modulo one modulus that they share")
        self.engine = batches[0]._engine if batches and not options else engine(options)
        # Any other batch is read back, as in every call that names its own modulus.
        self.resident = m is None or all(map(self._suits, batches))
        self.gives_batches = m is None

    def _suits(self, batch: Batch) -> bool:
        m = self.modulus.numbers
        same = is_integer(m) and batch._resident.modulus() == m
        return same and options_of(batch._engine) == options_of(self.engine)

    def total(
        self,
        chunks: Iterator[_chunks.Chunk],
        extend: Callable[[list[_core.Operand], list[_core.Operand]], _core.Results],
        parts: int = 1,
        initial: Sequence[_core.Operand] = (),
    ) -> _core.Results:
        """`extend` combines the parts of all that came before, if any did, with a chunk's items."""
        results, done = None, 0
        for chunk in chunks:
            before = list(initial) if results is None else _outputs(results, parts)
            results = extend(before, [each.core for each in chunk.columns])
            if results.statuses():
                self._fail(results, chunk, done)
            done += chunk.size
        assert results is not None  # There is always a chunk.
        return results

    def _fail(self, total: _core.Results, chunk: _chunks.Chunk, done: int) -> NoReturn:
        """Names the items that have failed, which the engine's total does not."""
        first, *others = sorted(chunk.columns, key=lambda each: each.shared)
        items = self.engine.reduce(first.core, self.modulus.core)
        for each in others:
            items = self.engine.add(_core.Operand.of_results(items), each.core, self.modulus.core)
        if items.statuses():
            raise ItemError(None, [OK] * done + items.statuses())
        error = ItemError(None, total.statuses())
        error.args = (f"the items cannot be combined: {error.reason}",)
        raise error


def _outputs(results: _core.Results, parts: int) -> list[_core.Operand]:
    return [_core.Operand.of_results(results.output(index)) for index in range(parts)]


def _total(
    name: str,
    combine: Callable[..., _core.Results],
    values: tuple[Any, ...],
    m: Modulus | None,
    out: Out,
    options: Options,
) -> Any:
    if out is None:
        lanes = engine(options)
        m = _core.modulus(m) if isinstance(m, str) else m
        if (total := _core.direct[name](lanes, values, m, None)) is not None:
            return total
    call = _Call(values, m, options)
    lanes, modulus = call.engine, call.modulus
    if out is not None:  # Before an iterator is used up.
        width = lanes.reduce(modulus.core, modulus.core).width()
        Form([], modulus).check_out(out, 1, width)

    def extend(before: list[_core.Operand], columns: list[_core.Operand]) -> _core.Results:
        own: _core.Results = getattr(lanes, name)(*columns, modulus.core)
        return combine(lanes, *before, *_outputs(own, 1), modulus.core) if before else own

    results = call.total(_chunks.of_columns(values, _chunks.SIZE, call.resident), extend)
    return results.ints()[0] if out is None else Form([], modulus).values(results, out)


@overload
def sum(a: Operand, m: Modulus | None = None, **options: Unpack[Options]) -> int: ...
@overload
def sum(a: Operand, m: Modulus | None = None, *, out: Out, **options: Unpack[Options]) -> Any: ...
def sum(
    a: Operand, m: Modulus | None = None, *, out: Out = None, **options: Unpack[Options]
) -> Any:
    """The sum of the items modulo m, or 0 for none. An item that fails raises ItemError.

    An iterator is read a chunk at a time. The result is an int, unless `out` is an array of one
    item that takes it.

    >>> sum(range(101), 1000)
    50
    """
    return _total("sum", _core.Engine.add, (a,), m, out, options)


@overload
def prod(a: Operand, m: Modulus | None = None, **options: Unpack[Options]) -> int: ...
@overload
def prod(a: Operand, m: Modulus | None = None, *, out: Out, **options: Unpack[Options]) -> Any: ...
def prod(
    a: Operand, m: Modulus | None = None, *, out: Out = None, **options: Unpack[Options]
) -> Any:
    """The product of the items modulo m, or 1 for none; see sum.

    >>> prod(range(1, 101), 101)
    100
    """
    return _total("prod", _core.Engine.mul, (a,), m, out, options)


@overload
def dot(a: Operand, b: Operand, m: Modulus | None = None, **options: Unpack[Options]) -> int: ...
@overload
def dot(
    a: Operand, b: Operand, m: Modulus | None = None, *, out: Out, **options: Unpack[Options]
) -> Any: ...
def dot(
    a: Operand, b: Operand, m: Modulus | None = None, *, out: Out = None, **options: Unpack[Options]
) -> Any:
    """The sum of a * b over the items modulo m, or 0 for none; see sum.

    >>> dot([1, 2, 3], [4, 5, 6], 1000)
    32
    """
    return _total("dot", _core.Engine.add, (a, b), m, out, options)


def multi_pow(
    bases: Operand,
    exponents: Operand,
    m: Modulus | None = None,
    *,
    vartime: bool = False,
    **options: Unpack[Options],
) -> int:
    """The product of base ** exponent over the items modulo m, or 1 for none; see sum and pow.

    Thousands of items take a fraction of the time of their powers. `vartime` is faster again, and
    is for public exponents.

    >>> multi_pow([2, 3], [10, 2], 1000)
    216
    """
    if isinstance(exponents, Batch):
        raise TypeError("a Batch cannot be an exponent; read it first")
    if not is_iterated(exponents):
        column = exponent(exponents, vartime)
        # As in pow, short words do not take the time of 64 bits.
        if column.array not in (None, LIMBS) and column.numbers.max(initial=0) < 2**32:
            exponents = column.numbers.tolist()
    call = _Call([bases], m, options)
    lanes, modulus = call.engine, call.modulus.core
    method = lanes.multi_pow_vartime if vartime else lanes.multi_pow
    total: _core.Results | None = None
    done = 0
    for chunk in _chunks.of_columns([bases, exponents], _chunks.SIZE, call.resident, exact=True):
        a, e = chunk.columns
        own = method(a.core, e.core, modulus)
        if own.statuses():
            items = lanes.pow(a.core, e.core, modulus).statuses() or own.statuses()
            raise ItemError(None, [OK] * done + items)
        total = lanes.mul(_outputs(total, 1)[0], _outputs(own, 1)[0], modulus) if total else own
        done += chunk.size
    assert total is not None  # There is always a chunk.
    return cast(int, total.ints()[0])


def cumprod(
    a: Operand, m: Modulus | None = None, *, out: Out = None, **options: Unpack[Options]
) -> Any:
    """The running products modulo m, in the form that add gives. A Batch with no m gives a Batch.

    An item that fails also fails all that follow it.

    >>> cumprod(range(1, 7), 1000)
    [1, 2, 6, 24, 120, 720]
    """
    if m is None and isinstance(a, Batch):
        if out is not None or options:
            raise TypeError("the result is a Batch like this one, so it takes no keywords")
        return a.cumprod()
    call = _Call([a], m, options)
    (column,) = next(_chunks.of_columns([a], _chunks.WHOLE, call.resident)).columns
    results = call.engine.cumprod(column.core, call.modulus.core)
    return checked(Form([column], call.modulus).values(results, out), results.statuses())


def _function(f: Callable[..., Any]) -> Function:
    if isinstance(f, Fused):
        return f._function
    if not callable(f):
        raise TypeError(f"expected a function of two items, not {type(f).__name__}")
    try:
        parameters = list(inspect.signature(f).parameters.values())
    except ValueError:  # A built-in function may have no signature.
        parameters = []
    needed = [x for x in parameters if x.default is x.empty and x.kind <= x.POSITIONAL_OR_KEYWORD]
    return Function(f, [Parameter.of(each) for each in needed] or [Parameter()] * 2)


def _combiner(function: Function, shape: Shape) -> Recording:
    """The recording for items of this shape. Their parts may also be parameters of their own."""
    parts, count = count_leaves(shape), len(function.parameters)
    flat = (None,) * parts
    if parts == 0 or count not in (2, 2 * parts):
        raise TypeError(f"the function must take two items, each of which is {describe(shape)}")
    try:
        found = function.record((shape, shape) if count == 2 else flat + flat)
    except (ValueError, IndexError) as error:
        if isinstance(error, Error) or shape is None:
            raise
        raise TypeError(
            f"the function fails on items of {describe(shape)}: {error}; {_RULE}"
        ) from error
    if not isinstance(found, Recording):
        raise TypeError(
            f"the function unpacks a number, as each item is {describe(shape)}: "
            "give a list of tuples, or a tuple of columns"
        )
    if found.shape != shape and (count == 2 or found.shape != flat):
        raise TypeError(
            f"each item is {describe(shape)}, but the function gives {describe(found.shape)}; "
            f"{_RULE}"
        )
    if {*found.outputs, *found.kinds} != {Residue}:
        raise TypeError("a function that combines items must take and give only residues")
    return found


def _takes(function: Function, shape: Shape) -> bool:
    if count_leaves(shape) > _MOST_TRIED_PARTS:
        return False
    try:
        _combiner(function, shape)
    except TypeError:
        return False
    return True


def _tuples_as_columns(function: Function, a: tuple[Any, ...]) -> tuple[list[Any], Shape] | None:
    """Tuples of integers in a tuple may be either, so only one reading may suit the function."""

    def innermost_as_lists(node: Any) -> Any:
        if not isinstance(node, tuple):
            return node
        return (
            tuple(map(innermost_as_lists, node))
            if node and isinstance(node[0], tuple)
            else list(node)
        )

    columns, shape = flatten(innermost_as_lists(a), (tuple,))
    if not _takes(function, shape):
        return None
    if _takes(function, flatten(a[0])[1]):
        raise TypeError(
            "this tuple of tuples could be items or columns: give list(a) for items, or make each "
            "column a list"
        )
    return columns, shape


class _Items(NamedTuple):
    """The operand of fold or scan."""

    call: _Call
    shape: Shape
    chunks: Iterator[_chunks.Chunk]
    columns: list[Any] | None  # None if it is a sequence of items.
    empty: bool = False  # A sequence with no items, which does not show their shape.


def _as_columns(function: Function, a: Any) -> tuple[list[Any], Shape] | None:
    """None for a sequence of items."""
    if isinstance(a, Batch) or not is_iterated(a):
        return [a], None
    if not isinstance(a, tuple) or set(map(type, a)) <= {int} or all(map(is_integer, a)):
        return None
    columns, shape = flatten(a, (tuple,))
    return _tuples_as_columns(function, a) if all(map(is_integer, columns)) else (columns, shape)


def _read(function: Function, a: Any, m: Modulus | None, size: int, options: Options) -> _Items:
    found = _as_columns(function, a)
    if found is not None:
        columns, shape = found
        call = _Call(columns, m, options)
        return _Items(call, shape, _chunks.of_columns(columns, size, call.resident), columns)
    call = _Call([], m, options)
    rows = _chunks.pieces(a, size)
    head = next(rows)
    leaves, shape = flatten(head[0] if head else 0)
    if any(hasattr(each, "__len__") and not is_integer(each) for each in leaves):
        raise TypeError("an item must be an integer, or a tuple of them; columns go in a tuple")
    if len(head) > 1 and shape == (None,) * len(head) and isinstance(head[0], list):
        raise TypeError(
            f"{len(head)} lists of {len(head)} numbers could be items or columns: make each item "
            "a tuple, or put the columns in a tuple"
        )
    return _Items(
        call, shape, _chunks.of_rows(itertools.chain([head], rows), shape), None, not head
    )


def _shared(value: Any) -> Column:
    column = operand(value)
    if not column.shared:
        raise TypeError("initial must be one item")
    return column


def fold(
    f: Callable[..., Any],
    a: Any,
    m: Modulus | None = None,
    initial: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Combines the items with f modulo m, as functools.reduce does, but many pairs at a time.

    So f must be associative; it need not commute. It is a fused function, or one that fuse could
    take, of an earlier and a later item. An item is a number, or a tuple of them that may be
    nested. `a` is a sequence of items, or a tuple with a column for each part. `initial` is an item
    that goes first; without it there must be at least one. An iterator is read a chunk at a time.

    >>> def compose(f, g):  # Of the maps x -> a * x + b.
    ...     return f[0] * g[0], f[1] * g[0] + g[1]
    >>> fold(compose, [(2, 1), (3, 0), (1, 5)], 101)
    (6, 8)
    >>> fold(compose, ([2, 3, 1], [1, 0, 5]), 101)
    (6, 8)
    """
    function = _function(f)
    call, shape, chunks, columns, empty = _read(function, a, m, _chunks.SIZE, options)
    first, first_shape = ([], shape) if initial is None else flatten(initial)
    if first_shape != shape and not empty:
        raise TypeError(f"each item is {describe(shape)}, but initial is {describe(first_shape)}")
    before = [_shared(each).core for each in first]
    lanes, modulus, parts = call.engine, call.modulus.core, count_leaves(first_shape)

    def reduced(item: list[_core.Operand]) -> list[int]:
        results = [lanes.reduce(each, modulus) for each in item]
        return [checked(each.ints(), each.statuses(), single=True) for each in results]

    chunk = next(chunks)
    if chunk.size == 0:
        if initial is None:
            raise Error("a fold of no items needs an initial one")
        return nest(reduced(before), first_shape)
    recording = _combiner(function, shape)
    for given in filter(None, (columns, first)):
        recording.check_secrets(given * 2)

    def extend(total: list[_core.Operand], items: list[_core.Operand]) -> _core.Results:
        results = lanes.fold(recording.formula, items, modulus, [])
        if total and not results.statuses():
            results = lanes.run(recording.formula, [*total, *_outputs(results, parts)], modulus)
        if total and results.statuses():  # The items may yet combine with the total one by one.
            results = lanes.fold(recording.formula, items, modulus, reduced(total))
        return results

    results = call.total(itertools.chain([chunk], chunks), extend, parts, before)
    return nest([results.output(index).ints()[0] for index in range(parts)], shape)


def scan(
    f: Callable[..., Any], a: Any, m: Modulus | None = None, **options: Unpack[Options]
) -> Any:
    """The running results of fold, as itertools.accumulate gives them.

    A sequence of items gives a list of items, and a tuple of columns gives a tuple of columns.
    Batches with no m give batches. An item that fails also fails all that follow it.

    >>> scan(lambda x, y: select(x < y, y, x), [3, 1, 4, 1, 5], 101)
    [3, 3, 4, 4, 5]
    """
    function = _function(f)
    call, shape, chunks, columns, empty = _read(function, a, m, _chunks.WHOLE, options)
    if empty:
        return []
    recording = _combiner(function, shape)
    if columns is not None:
        recording.check_secrets(columns * 2)
    if call.gives_batches and columns is not None:
        if options or not all(isinstance(each, Batch) for each in columns):
            raise TypeError("without a modulus, scan takes only batches, and no keywords")
        running = _core.scan(recording.formula, [each._resident for each in columns])
        return nest(map(columns[0]._like, running), shape)
    given = next(chunks).columns
    results = call.engine.scan(recording.formula, [each.core for each in given], call.modulus.core)
    form, statuses = Form(given, call.modulus), results.statuses()
    outputs = [results.output(index) for index in range(len(given))]
    if columns is not None or shape is None:
        return checked(nest(map(form.values, outputs), shape), statuses)
    items = list(nest([each.ints() for each in outputs], shape, lambda x: zip(*x, strict=True)))
    for index, status in enumerate(statuses):
        if status != OK:
            items[index] = None
    return checked(items, statuses)
