"""Discrete logarithms on elliptic curves and modulo a prime. Nothing here is constant time."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias

from . import _core
from ._curves import Bytes
from ._engine import Options, engine
from ._errors import Error, checked, within
from ._limbs import integers, is_integer, ordered
from ._progress import Progress, reporting, warn
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from typing_extensions import Unpack

Point: TypeAlias = tuple[int, int] | None
Target: TypeAlias = Point | tuple[int] | Bytes | SupportsIndex
# A point, whether its negation would do, and the cause if it could not be read.
_Target: TypeAlias = tuple[Point, bool, str]


class Group(NamedTuple):
    """The multiples of `base` on y^2 = x^3 + a x + b modulo a prime p.

    `n` is the order of the base, or any multiple of it, or None if none is known.
    """

    p: int
    a: int
    b: int
    n: int | None = None
    base: Point | EllipsisType = ...


class MontgomeryGroup(NamedTuple):
    """As Group, on B y^2 = x^3 + A x^2 + x. The base and the targets may be (x,) without y."""

    p: int
    A: int
    B: int
    base: Point | tuple[int]
    n: int | None = None


class EdwardsGroup(NamedTuple):
    """As Group, on a x^2 + y^2 = 1 + d x^2 y^2."""

    p: int
    a: int
    d: int
    base: Point
    n: int | None = None


class MultiplicativeGroup(NamedTuple):
    """The powers of g modulo a prime p. `n` is the order of g, or any multiple of it."""

    p: int
    g: int
    n: int | None = None


AnyGroup: TypeAlias = Group | MontgomeryGroup | EdwardsGroup | MultiplicativeGroup | str
_FORMS = (Group, MontgomeryGroup, EdwardsGroup, MultiplicativeGroup)  # As in dlog::Form.


def _pair(value: Any) -> Point:
    if value is None:
        return None
    if isinstance(value, range):  # Listing a real interval would exhaust the memory.
        raise TypeError("expected a pair of integers, not a range")
    numbers = integers(value)
    if len(numbers) != 2:
        raise TypeError(f"expected a pair of integers, not {len(numbers)}")
    return numbers[0], numbers[1]


def _is_x_alone(point: Any) -> bool:
    return isinstance(point, tuple | list) and len(point) == 1


class _Instance:
    """A group and an interval, and the reader of their targets."""

    def __init__(self, group: AnyGroup, interval: tuple[int, int] | None) -> None:
        self.name = group if isinstance(group, str) else None
        self.modular = isinstance(group, MultiplicativeGroup)
        self.either_sign = False
        if isinstance(group, str):
            self.core = _core.DlogInstance.named(group, _pair(interval))
            return
        if not isinstance(group, _FORMS):
            group = Group(*group)
        form = [isinstance(group, each) for each in _FORMS].index(True)
        p, a, b = integers([group.p, 0, 0] if self.modular else group[:3])
        (n,) = integers([0 if group.n is None else group.n])
        base: Any = (group.g, 0) if isinstance(group, MultiplicativeGroup) else group.base
        if base is ...:
            raise TypeError("the group needs a base")
        if _is_x_alone(base):
            curve = _core.DlogInstance.make(form, p, a, b, n, None, None)
            ((base, self.either_sign, failure),) = curve.targets_at(integers(base))
            if failure:
                raise Error(f"the base: {failure}")
        self.core = _core.DlogInstance.make(form, p, a, b, n, _pair(base), _pair(interval))

    def read(self, given: Any) -> tuple[list[_Target], bool]:
        """The targets, and whether a single one was given."""
        if self.modular:
            single = is_integer(given)
            return [((h, 0), False, "") for h in integers([given] if single else given)], single
        if given is None or isinstance(given, Bytes):
            return self._points([given]), True
        items = ordered(given, "a point")
        single = len(items) > 0 and is_integer(items[0])
        return self._points([items] if single else items), single

    def _points(self, items: Iterable[Any]) -> list[_Target]:
        targets: list[_Target] = []
        encoded: dict[int, bytes] = {}
        xs: dict[int, int] = {}
        for at, item in enumerate(items):
            if isinstance(item, Bytes):
                encoded[at], item = bytes(item), None
            elif _is_x_alone(item):
                (xs[at],), item = integers(item), None
            targets.append((_pair(item), self.either_sign, ""))

        def complete(known: dict[int, Any], find: Callable[[list[Any]], list[_Target]]) -> None:
            for at, target in zip(known, find(list(known.values())) if known else [], strict=True):
                targets[at] = target

        if encoded and self.name is None:
            raise TypeError("a point in bytes needs a named curve")
        complete(encoded, lambda each: _core.decode_targets(str(self.name), each))
        complete(xs, self.core.targets_at)
        return targets


def _bytes_of_memory(memory: int | None) -> int | None:
    return None if memory is None else within("memory", memory, 0, 2**63)


def dlog(
    group: AnyGroup,
    targets: Target | Iterable[Target],
    *,
    interval: tuple[int, int] | None = None,
    memory: int | None = None,
    miss_chance: float = 1e-9,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Any:
    """For each target, the least k >= 0 with k * base = target, or None if there is none.

    `group` is a curve's name, or a Group, MontgomeryGroup, EdwardsGroup or MultiplicativeGroup. The
    targets of the last are integers, and k then has g ** k = target. A point is (x, y), None for
    the neutral one, or on a named curve its usual bytes. A target that is not in the group fails
    its item. Targets share their work, and every k is checked. A list of results is true only if
    each target has a logarithm.

    With an `interval`, whose ends are included, k is the least in it; None may then be a miss, with
    a chance of about `miss_chance` at most. `memory` is in bytes, for tables and distinguished
    points. The default is 1 GiB, or with a GPU an eighth of the machine's memory if that is more.

    A `checkpoint` file gets the work as it goes on, and on KeyboardInterrupt. The same call carries
    on from it, and so does `modlane dlog` with the same instances. The file stays at the end, with
    the answers. `progress` is a function that takes each line of progress, True for a status line
    on standard error, or False for none. By default a terminal gets that line.

    >>> dlog(Group(1000003, 2, 3, base=(17175, 289954)), (372583, 960270))
    54321
    >>> dlog(MultiplicativeGroup(1000003, 2), [1024, 1])
    [10, 0]
    """
    instance, lanes = _Instance(group, interval), engine(options)
    points, single = instance.read(targets)
    path = None if checkpoint is None else os.fsdecode(checkpoint)
    with reporting(progress) as report:
        logs, statuses = _core.find_logarithms(
            instance.core, points, lanes, _bytes_of_memory(memory), miss_chance, path, report, warn
        )
    return checked(Verdicts(logs), statuses, single)


class DlogTable:
    """Keeps the base's order and the tables of baby steps from one call to the next.

    The first call builds the tables, at the best size for `targets` in all. They grow if more come.
    The other arguments are those of modlane.dlog. Calls from several threads take turns.

    >>> table = DlogTable(MultiplicativeGroup(2**127 - 1, 3), interval=(0, 10**6))
    >>> table.dlog(3**50), table.dlog([9, 5])
    (50, [2, None])
    """

    def __init__(
        self,
        group: AnyGroup,
        *,
        interval: tuple[int, int] | None = None,
        targets: int = 1000,
        memory: int | None = None,
        miss_chance: float = 1e-9,
        **options: Unpack[Options],
    ) -> None:
        self._instance = _Instance(group, interval)
        self._solver = _core.DlogSolver.make(
            self._instance.core,
            engine(options),
            _bytes_of_memory(memory),
            miss_chance,
            within("targets", targets, 0, 2**63),
        )
        self._lock = threading.Lock()

    def dlog(self, targets: Target | Iterable[Target], *, progress: Progress = None) -> Any:
        """The logarithms, as modlane.dlog gives them."""
        points, single = self._instance.read(targets)
        with self._lock, reporting(progress) as report:
            logs, statuses = self._solver.solve(points, report)
        return checked(Verdicts(logs), statuses, single)
