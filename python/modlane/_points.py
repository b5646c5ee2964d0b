"""Points of an elliptic curve as a group."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

from . import _core
from ._curves import (
    Bytes,
    Curve,
    Form,
    Strings,
    all_shared,
    core_curve,
    form_number,
    strings,
    tag_bytes,
)
from ._engine import Options, engine
from ._errors import OK, checked
from ._limbs import is_integer
from ._operands import Operand, operand
from ._positions import positions
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Points:
    """Points of a curve's group of prime order, which stay in the engine between operations.

    They have +, - and ==, and * by integers, arrays or a Secret. All are right for every point, the
    identity too, and take a time that depends on no point or scalar. A single point is shared by
    all items of the other operand. A bad encoding fails its own item, and encode() reports that.

    >>> g = Points.generator("p256")
    >>> p = [1, 2, 3] * g
    >>> (p + 4 * g).sum() == 18 * g
    True
    >>> (p - p[1]).encode("compressed")[1]
    b'\\x00'
    """

    __module__ = "modlane"
    __slots__ = ("_points", "_single")
    __array_ufunc__ = None  # So that array * points comes here.

    def __init__(self, curve: str | Curve, encoded: Strings, **options: Unpack[Options]) -> None:
        self._points = _core.Points.decode(engine(options), core_curve(curve), strings(encoded))
        self._single = all_shared(encoded)

    @classmethod
    def _of(cls, points: _core.Points, single: bool) -> Points:
        made = object.__new__(cls)
        made._points, made._single = points, single
        return made

    @classmethod
    def generator(cls, curve: str | Curve, **options: Unpack[Options]) -> Points:
        """One point, whose multiples come from shared tables."""
        return cls._of(_core.Points.generator(engine(options), core_curve(curve)), True)

    @classmethod
    def hash_to_curve(
        cls, suite: str, dst: str | Bytes, messages: Strings, **options: Unpack[Options]
    ) -> Points:
        """The points of modlane.hash_to_curve."""
        made = _core.Points.hash_to_curve(engine(options), suite, tag_bytes(dst), strings(messages))
        return cls._of(made, all_shared(messages))

    @classmethod
    def from_uniform_bytes(cls, uniform: Strings, **options: Unpack[Options]) -> Points:
        """RFC 9496's element of ristretto255 for each string of 64 bytes."""
        made = _core.Points.from_uniform_bytes(engine(options), strings(uniform))
        return cls._of(made, all_shared(uniform))

    @property
    def curve(self) -> str | Curve:
        """The curve's name, if it has one."""
        return Curve._describing(self._points.curve())

    def statuses(self) -> list[str]:
        """For each item, "ok" or why it has failed."""
        return self._points.statuses()

    def encode(self, form: Form = "uncompressed") -> Any:
        """A list of byte strings, or one for a single point. In SEC 1 the identity is one zero."""
        return checked(*self._points.encode(form_number(form)), self._single)

    def is_identity(self) -> Any:
        """A verdict for each item, or one for a single point."""
        statuses = self.statuses()
        pairs = zip(self._points.is_identity(), statuses, strict=True)
        verdicts = checked([x if why == OK else None for x, why in pairs], statuses, self._single)
        return verdicts if self._single else Verdicts(verdicts)

    def sum(self) -> Points:
        """A single point, which fails if any item has failed."""
        return self._of(self._points.sum(), True)

    def __add__(self, other: Points) -> Points:
        if not isinstance(other, Points):
            return NotImplemented
        return self._of(self._points.add(other._points), self._single and other._single)

    def __sub__(self, other: Points) -> Points:
        if not isinstance(other, Points):
            return NotImplemented
        return self._of(self._points.sub(other._points), self._single and other._single)

    def __neg__(self) -> Points:
        return self._of(self._points.neg(), self._single)

    def __mul__(self, scalars: Operand) -> Points:
        column = operand(scalars)
        return self._of(self._points.mul(column.core), self._single and column.shared)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> Any:
        """As is_identity. `a != b` is one bool, which tells whether any items differ."""
        return (self - other).is_identity() if isinstance(other, Points) else NotImplemented

    def __len__(self) -> int:
        return self._points.size()

    def __bool__(self) -> NoReturn:
        raise TypeError("points cannot be tested: use is_identity() or len()")

    def __getitem__(self, index: SupportsIndex | slice | Iterable[SupportsIndex]) -> Points:
        return self._of(self._points.gather(positions(index, len(self))), is_integer(index))

    def __repr__(self) -> str:
        return f"<modlane.Points: {len(self)} on {self._points.curve().name() or 'a custom curve'}>"
