from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _core
from ._batch import Batch, resident_operand
from ._engine import Options, engine
from ._errors import Error, checked
from ._operands import Operand, is_limbs, moduli, operand, values
from ._values import Mask, Residue, Scalar, constants, residue

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _is_scalar(parameter: inspect.Parameter) -> bool:
    if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
        raise TypeError(f"a fused function has only positional parameters, not {parameter}")
    note = parameter.annotation
    return note is Scalar or (isinstance(note, str) and note.strip("'").split(".")[-1] == "Scalar")


def _outputs(result: Any) -> list[Mask | Residue]:
    outputs = result if isinstance(result, tuple | list) else [result]
    if result is None or not outputs:
        raise TypeError("a fused function must return a value")
    return [each if isinstance(each, Mask) else Residue(residue(each)) for each in outputs]


class Fused:
    """A recorded function; see fuse."""

    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        parameters = inspect.signature(function).parameters.values()
        self._scalars = [_is_scalar(parameter) for parameter in parameters]
        self._constants: list[int] = []
        outer = constants.set(self._constants)
        try:
            self._formula = _core.Formula.record(self._scalars, self._record)
        finally:
            constants.reset(outer)
        functools.update_wrapper(self, function, updated=())

    def _record(self, steps: list[_core.Residue | _core.Scalar]) -> list[object]:
        result = self._function(
            *(Scalar(step) if isinstance(step, _core.Scalar) else Residue(step) for step in steps)
        )
        self._several = isinstance(result, tuple | list)
        outputs = _outputs(result)
        self._masks = [isinstance(each, Mask) for each in outputs]
        return [each._step for each in outputs]

    def __call__(
        self, *operands: Any, m: Operand | str | None = None, **options: Unpack[Options]
    ) -> Any:
        """Runs it on an operand per parameter. The modulus comes last, or as `m`."""
        if any(isinstance(each, Residue | Scalar) for each in operands):
            return self._inline(operands, m is None and not options)
        if m is None and len(operands) == len(self._scalars) + 1:
            operands, m = operands[:-1], operands[-1]
        if len(operands) != len(self._scalars):
            raise TypeError(f"expected {len(self._scalars)} operands and a modulus")
        if m is None:
            return self._apply(operands, options)
        results = engine(options).run(self._formula, list(map(operand, operands)), moduli(m))
        as_limbs = any(map(is_limbs, [*operands, m]))
        outputs = [
            _truths(results.output(index)) if mask else values(results.output(index), as_limbs)
            for index, mask in enumerate(self._masks)
        ]
        return checked(self._shaped(outputs), results.statuses())

    def _inline(self, operands: tuple[Any, ...], plain: bool) -> Any:
        if not plain:
            raise TypeError("inside a fused function, a call takes no modulus and no options")
        if len(operands) != len(self._scalars):
            raise TypeError(f"expected {len(self._scalars)} operands, and no modulus in here")
        # The function runs again, and must still mean what it did.
        again = Fused(self._function)
        if (again.listing(), again._constants) != (self.listing(), self._constants):
            raise Error("an inner function reads a variable that has changed since it was fused")
        # An integer for a residue must still be taken modulo m, on the way in and out.
        pairs = zip(operands, self._scalars, strict=True)
        result = self._function(*(x if scalar else Residue(residue(x)) for x, scalar in pairs))
        return self._shaped(_outputs(result))

    def _apply(self, operands: tuple[Any, ...], options: Options) -> Any:
        pairs = list(zip(operands, self._scalars, strict=True))
        batch = next((x for x, scalar in pairs if isinstance(x, Batch) and not scalar), None)
        if batch is None:
            raise TypeError("the modulus is missing: give it last, or give a Batch as an operand")
        results = (engine(options) if options else batch._engine).apply(
            self._formula, [operand(x) if scalar else resident_operand(x) for x, scalar in pairs]
        )
        outputs = [
            _truths(results.output(index)) if mask else batch._like(results.batch(index))
            for index, mask in enumerate(self._masks)
        ]
        # A batch keeps its failures, but a list of truths would pass them off as False.
        return checked(self._shaped(outputs), results.statuses() if any(self._masks) else [])

    def _shaped(self, outputs: list[Any]) -> Any:
        return tuple(outputs) if self._several else outputs[0]

    def listing(self) -> str:
        """The recorded steps."""
        return self._formula.listing()

    def __reduce__(self) -> str:
        """Pickled by name, as a function is."""
        return self.__qualname__


def _truths(results: _core.Results) -> list[bool | None]:
    return [None if each is None else bool(each) for each in results.ints()]


def fuse(function: Callable[..., Any]) -> Fused:
    """Records a function of residues, so that it runs as one program on any back end.

    The function is called once, now, on stand-ins: a Residue for each parameter, or a Scalar where
    that is its annotation. It returns a residue, a condition, or a tuple of them. It cannot branch
    on its values; see select. It may call other functions. One that is fused runs again for that,
    and is refused if a variable that it reads has changed meanwhile.

    The result takes an operand per parameter and then the modulus, and gives a list per returned
    value. With a Batch among the operands and no modulus, it gives batches.

    >>> @fuse
    ... def distance(a, b):
    ...     return select(a < b, b - a, a - b)
    >>> distance([1, 9], 4, 101)
    [3, 5]
    """
    return Fused(function)
