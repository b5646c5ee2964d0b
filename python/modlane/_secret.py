from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from . import _core
from ._errors import Error, within
from ._limbs import Numbers, is_limbs, is_shared, limb_rows, packed

if TYPE_CHECKING:
    import typing_extensions

    T = typing_extensions.TypeVar("T", default=Any)
else:
    T = TypeVar("T")


class Secret(Generic[T]):
    """A number that all items share, or one per item, whose value has no effect on the time taken.

    `bits` declares its length, which is rounded up to 64-bit limbs. By default that is the width of
    an array of limbs, or the fewest limbs that hold the longest integer. The number is kept outside
    Python, and is wiped when the Secret goes. It can be any operand, and a constant in a fused
    function. A variable-time operation on it is refused. As a modulus it must be odd, and its exact
    length in bits is public.

    >>> d = Secret(2**64 + 3, bits=128)
    >>> d, pow([2, 3], d, 1009)
    (<modlane.Secret>, [617, 421])

    As the annotation of a fused function's parameter, Secret[Residue] or Secret[Scalar] refuses
    variable-time operations on all that is made from it. Secret alone means Secret[Scalar].
    """

    __slots__ = ("_from_limbs", "_limbs", "_shared", "_width")
    __array_ufunc__ = None

    def __init__(self, value: Numbers, bits: int | None = None) -> None:
        if bits is not None:
            bits = within("bits", bits, 1, _core.max_operand_bits)
        self._shared, self._from_limbs = is_shared(value), is_limbs(value)
        if self._from_limbs:
            rows = limb_rows(value)
            self._width: int = rows.shape[1]
            if bits is not None and (bits + 63) // 64 != self._width:
                raise Error(f"an array's length is its width, which is {64 * self._width} bits")
            data: Any = rows.reshape(-1)
        else:
            data, self._width = packed(value, bits)
        self._limbs = _core.SecretLimbs.of(data)

    def __repr__(self) -> str:
        return "<modlane.Secret>"

    def __bool__(self) -> NoReturn:
        raise TypeError("a Secret cannot be tested, compared or pickled")

    def __eq__(self, other: object) -> NoReturn:
        self.__bool__()

    def __reduce__(self) -> NoReturn:
        self.__bool__()
