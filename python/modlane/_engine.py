"""The keywords that choose how a call is computed."""

import functools
from typing import Any, TypedDict, cast

from . import _core
from ._errors import within


class Options(TypedDict, total=False):
    """Keywords that every computing function takes.

    backend: "auto", or a name from backends(). One that cannot do the job is an error.
    threads: at most this many; 0 is every core, or OMP_NUM_THREADS.
    reduction, multiplier: "auto", or a method by its name on the command line.
    """

    backend: str
    threads: int
    reduction: str
    multiplier: str


_DEFAULT = _core.Engine.make("auto", 0, "auto", "auto")


def engine(options: Options) -> _core.Engine:
    return _engine(**options) if options else _DEFAULT


@functools.lru_cache(32)
def _engine(**options: Any) -> _core.Engine:
    for key, value in options.items():
        if key not in Options.__annotations__:
            raise TypeError(f"unexpected keyword argument {key!r}")
        if key != "threads" and not isinstance(value, str):
            raise TypeError(f"{key} must be a name, not {type(value).__name__}")
    return _core.Engine.make(
        options.get("backend", "auto"),
        within("threads", options.get("threads", 0), 0, _core.max_threads),
        options.get("reduction", "auto"),
        options.get("multiplier", "auto"),
    )


def options_of(lanes: _core.Engine) -> Options:
    """The keywords that give this engine, less those that have their default values."""
    default = _DEFAULT.options()
    return cast(Options, {k: value for k, value in lanes.options().items() if value != default[k]})


def backends() -> list[str]:
    """The names of the back ends that can run on this machine."""
    return [name for name, why_unusable in _core.backends() if not why_unusable]
