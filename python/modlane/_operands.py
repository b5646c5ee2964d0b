"""The operands of a call, and the form of its results, which follows theirs."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._errors import Error
from ._limbs import Numbers, integers, is_array, is_integer, is_limbs, limb_rows, numpy, ordered
from ._secret import Secret

Operand: TypeAlias = Numbers | Secret[Any]

# The kinds of array. A call gives the last kind that any of its operands has.
LIMBS = "limbs"
_ARRAYS = ("uint32", "uint64", LIMBS)


class Column(NamedTuple):
    """An operand as the engine takes it."""

    core: _core.Operand
    shared: bool
    array: str | None = None  # One of _ARRAYS.
    numbers: Any = None  # They can be read again, which an iterator cannot.


def _is_words(value: Any) -> bool:
    return is_array(value) and value.ndim == 1 and value.dtype in ("uint32", "uint64")


def operand(value: Any, exact: bool = False) -> Column:
    """With `exact`, the items of a sequence keep their own lengths, however short."""
    if is_iterated(value):
        batch = getattr(value, "_resident", None)
        if isinstance(batch, _core.Batch) and not exact and not batch.statuses():
            return Column(_core.Operand.of_results(batch.read()), False, None, value)
        items = ordered(value, "an integer")
        return Column(_core.Operand.of_ints(items, exact), False, None, items)
    if is_integer(value):
        return Column(_core.Operand.of_int(operator.index(value)), True, None, value)
    if isinstance(value, Secret):
        core = value._limbs.operand(value._width, value._shared)
        return Column(core, value._shared, LIMBS if value._from_limbs else None)
    if is_limbs(value):
        rows = limb_rows(value)
        return Column(_core.Operand.of_limbs(rows, len(rows) == 1), len(rows) == 1, LIMBS, rows)
    rows = limb_rows(value.astype("uint64", copy=False)[:, None])
    return Column(_core.Operand.of_limbs(rows, False), False, value.dtype.name, value)


def is_iterated(value: Any) -> bool:
    """Whether operand() takes its numbers one Python object at a time."""
    if type(value) in (list, int):
        return type(value) is list
    return not (
        is_integer(value) or isinstance(value, Secret) or is_limbs(value) or _is_words(value)
    )


def exponent(value: Any, vartime: bool = False) -> Column:
    if vartime and isinstance(value, Secret):
        raise Error("a Secret cannot be an exponent with vartime=True")
    column = operand(value, exact=True)
    if _is_words(value) and value.max(initial=0) < 2**32:
        # As limbs they would each take the time of 64 bits.
        return column._replace(core=_core.Operand.of_ints(tuple(value.tolist()), exact=True))
    return column


def moduli(m: Operand | str) -> Column:
    if isinstance(m, Secret):
        column = operand(m)
        return column._replace(core=column.core.as_secret_modulus())
    return operand(modulus(m) if isinstance(m, str) else m)


def modulus(text: str) -> int:
    """The value of a name such as "p256", or of an expression such as "2^255-19"."""
    return _core.modulus(text)


def _fits(m: Column, dtype: str) -> bool:
    if m.numbers is None:  # A Secret's are not looked at.
        return False
    numbers = m.numbers.max(initial=0) if _is_words(m.numbers) else m.numbers
    return bool(max(map(abs, integers(numbers)), default=0) <= numpy().iinfo(dtype).max)


def limbs_of(results: _core.Results) -> Any:
    rows = numpy().empty((results.size(), results.width()), "uint64")
    results.copy_limbs(rows)
    return rows


class Form:
    """Whether a call gives one value, a list or an array."""

    def __init__(self, operands: Sequence[Column], m: Column) -> None:
        self._m = m
        per_item = [each for each in (*operands, m) if not each.shared]
        self.single = not per_item
        arrays = [each.array for each in per_item or (*operands, m) if each.array]
        self._array = max(arrays, key=_ARRAYS.index, default=None)
        if self._array and self._array != LIMBS and not _fits(m, self._array):
            self._array = None

    def values(self, results: _core.Results, out: Any = None) -> Any:
        if out is not None:
            return self._fill(out, results)
        if self._array is None:
            return results.ints()[0] if self.single else results.ints()
        rows = limbs_of(results)
        return rows if self._array == LIMBS else rows[:, 0].astype(self._array, copy=False)

    def words(self, results: _core.Results) -> Any:
        if self._array is None:
            return self.values(results)
        return limbs_of(results)[:, 0].astype("uint32")

    def check_out(self, out: Any, size: int, width: int) -> None:
        """Raises unless `out` can take so many results of so many limbs."""
        if not _is_words(out) and not (is_array(out) and out.ndim == 2 and out.dtype == "uint64"):
            raise TypeError("out must be an array of limbs, or of uint32 or uint64 in 1 dimension")
        if not out.flags.writeable:
            raise Error("out is read-only")
        if len(out) != size:
            raise Error(f"out has room for {len(out)} items, but there are {size}")
        if out.ndim == 1 and self._m.numbers is None:
            raise Error("with a secret modulus, out must be an array of limbs")
        if out.ndim == 1 and not _fits(self._m, out.dtype.name):
            raise Error(f"out is of {out.dtype}, which the modulus does not fit")
        if out.ndim == 2 and out.shape[1] < width:
            raise Error(f"out has {out.shape[1]} limbs an item, but needs {width}")

    def _fill(self, out: Any, results: _core.Results) -> Any:
        self.check_out(out, results.size(), results.width())
        rows = out if out.ndim == 2 else out[:, None]
        if rows.dtype == "uint64" and rows.flags.c_contiguous and rows.flags.aligned:
            results.copy_limbs(rows)
        else:
            limbs = limbs_of(results)[:, : rows.shape[1]]
            rows[:, : limbs.shape[1]], rows[:, limbs.shape[1] :] = limbs, 0
        return out
