from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, SupportsIndex, cast, overload

from . import _core
from ._engine import Options, backends, engine, options_of
from ._errors import OK, Error, ItemError, checked
from ._limbs import Numbers, is_integer
from ._operands import Operand, exponent, limbs_of, moduli, operand
from ._positions import positions

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PICKLE_VERSION = 1


class Batch:
    """Residues that stay packed in the back end's own form between operations.

    It has + - * / and **. The other side is any operand, or a batch of the same length, moduli and
    options. A batch never changes. An item that fails stays failed, and raises when it is read.

    An integer index reads one item. A slice, a sequence of indices or one of bools gives a batch.

    >>> x = Batch([2, 3, 5], 101)
    >>> (x * x + 1).read()
    [5, 10, 26]
    """

    __module__ = "modlane"  # Pickles hold this name.
    __slots__ = ("_engine", "_resident")
    __array_ufunc__ = None  # So that array * batch comes here.

    def __init__(self, a: Operand, m: Numbers | str, **options: Unpack[Options]) -> None:
        self._engine = engine(options)
        self._resident = self._engine.load(operand(a).core, moduli(m).core, [])

    def _like(self, resident: _core.Batch) -> Batch:
        batch = object.__new__(Batch)
        batch._engine, batch._resident = self._engine, resident
        return batch

    @property
    def modulus(self) -> int | list[int]:
        """The modulus, if the items share a good one. Else a list with that of each item."""
        return self._resident.modulus() or self._resident.moduli()

    def read(self) -> list[int]:
        """The residues, in [0, m). Raises ItemError if any has failed."""
        results = self._resident.read()
        numbers: list[int] = checked(results.ints(), results.statuses())
        return numbers

    def limbs(self) -> Any:
        """The same as a NumPy array of limbs."""
        results = self._resident.read()
        return checked(limbs_of(results), results.statuses())

    def statuses(self) -> list[str]:
        """For each item, "ok" or why it has failed."""
        return self._resident.statuses() or [OK] * len(self)

    def inv(self) -> Batch:
        """The inverses. An item that has none fails alone."""
        return self._like(self._resident.inv())

    def pow(self, e: Operand, *, vartime: bool = False) -> Batch:
        """As modlane.pow."""
        return self._like(self._resident.pow(exponent(e, vartime).core, vartime))

    def sum(self) -> int:
        """The sum of the items. Raises ItemError if any has failed."""
        return self._total(_core.Engine.sum)

    def prod(self) -> int:
        """The product of the items. Raises ItemError if any has failed."""
        return self._total(_core.Engine.prod)

    def cumprod(self) -> Batch:
        """The running products. An item that has failed fails all that follow it."""
        return self._like(self._resident.cumprod())

    def _total(self, method: Any) -> int:
        checked(None, self._resident.statuses())
        m = operand(self._shared_modulus()).core
        return cast(int, method(self._engine, resident_operand(self), m).ints()[0])

    def _shared_modulus(self) -> int:
        modulus = self._resident.modulus()
        if modulus is None:
            checked(None, self._resident.statuses())
            raise Error("items can only be combined modulo one modulus that they share")
        return modulus

    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, index: slice | Iterable[SupportsIndex]) -> Batch: ...
    def __getitem__(self, index: Any) -> int | Batch:
        if isinstance(index, tuple):
            raise IndexError("a batch has one dimension: choose several items with a list")
        chosen = self._resident.gather(positions(index, len(self)))
        if not is_integer(index):
            return self._like(chosen)
        (number,) = chosen.read().ints()
        if number is None:
            raise ItemError(None, self.statuses(), operator.index(index) % len(self))
        return number

    def __getstate__(self) -> dict[str, Any]:
        """Plain numbers only, so that any back end can load it."""
        results = self._resident.read()
        width = results.width()
        return {
            "version": _PICKLE_VERSION,
            "modulus": self.modulus,
            "width": width,  # In 64-bit limbs.
            "residues": results.to_bytes(width),  # Little-endian, one after another.
            "failures": {item: cause.name for item, cause in self._resident.failures()},
            "options": options_of(self._engine),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise Error(
                f"this Batch was pickled in format {state['version']}, and modlane "
                f"{_core.version} reads only format {_PICKLE_VERSION}"
            )
        limbs = _core.SecretLimbs.of(memoryview(state["residues"]).cast("Q"))
        numbers, m = limbs.operand(state["width"], False), moduli(state["modulus"]).core
        failures = [_core.Status.ok] * (limbs.size() // state["width"] if state["failures"] else 0)
        for item, cause in state["failures"].items():
            failures[item] = _core.Status[cause]
        # The keywords stay, so that it combines with the batches that it did, if they suit here.
        options = state["options"].copy()
        if "backend" in options and options["backend"] not in backends():
            del options["backend"]
        with suppress(Error):
            self._engine = engine(options)
            self._resident = self._engine.load(numbers, m, failures)
            if len(self._resident.failures()) == len(state["failures"]):
                return
        self._engine = engine({})
        self._resident = self._engine.load(numbers, m, failures)

    def __copy__(self) -> Batch:
        return self

    def __len__(self) -> int:
        return self._resident.size()

    def __iter__(self) -> Iterator[int]:
        return iter(self.read())

    def __reversed__(self) -> Iterator[int]:
        return reversed(self.read())

    def __repr__(self) -> str:
        return f"<modlane.Batch of {len(self)} items>"

    def __eq__(self, other: object) -> bool:
        raise TypeError("batches are not compared; compare what read() gives")

    def __add__(self, other: Operand) -> Batch:
        return self._like(self._resident.add(resident_operand(other)))

    def __sub__(self, other: Operand) -> Batch:
        return self._like(self._resident.sub(resident_operand(other)))

    def __rsub__(self, other: Operand) -> Batch:
        return self._like(self._resident.sub_from(resident_operand(other)))

    def __mul__(self, other: Operand) -> Batch:
        return self._like(self._resident.mul(resident_operand(other)))

    def __truediv__(self, other: Operand) -> Batch:
        if isinstance(other, Batch):
            return self * other.inv()
        m = self._resident.modulus()
        if m is not None and is_integer(other):
            (inverse,) = self._engine.inv(operand(other).core, operand(m).core).ints()
            if inverse is not None:
                return self * inverse
        return self * (self * 0 + other).inv()

    def __rtruediv__(self, other: Operand) -> Batch:
        return self.inv() * other

    def __neg__(self) -> Batch:
        return 0 - self

    def __pow__(self, e: Operand) -> Batch:
        return self.pow(e)

    __radd__ = __add__
    __rmul__ = __mul__


def resident_operand(value: Operand) -> _core.Operand:
    """Unlike operand(), it does not read a batch back."""
    return (
        _core.Operand.of_batch(value._resident) if isinstance(value, Batch) else operand(value).core
    )
