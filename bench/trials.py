"""What bench/timing.hpp and bench/report.hpp are to C++: trials, medians and the table."""

import ctypes
import os
import statistics
import sys
import traceback
from collections.abc import Callable
from typing import NamedTuple, NoReturn

Timer = Callable[[], float]
"""Does some work, checks its result, and gives the seconds per item."""


class Row(NamedTuple):
    work: str
    ours: Timer
    peer: str
    theirs: Timer
    threshold: float = 0
    lacks: str = ""
    """What this machine is missing to run the row."""


def require(same: bool) -> None:
    if not same:
        raise RuntimeError("the results differ")


def unless(present: bool, what: str) -> str:
    return "" if present else what


def duration(seconds: float) -> str:
    for unit, scale in [("ns", 1e9), ("µs", 1e6), ("ms", 1e3)]:
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.1f} s"


def report(rows: list[Row], rounds: int) -> bool:
    """Prints the table. True if every target that was measured is met."""
    print("| Work | modlane | Peer | Its time | Ratio (quartiles) | Threshold |")
    print("|---|--:|---|--:|--:|--:|")
    met = True
    for row in rows:
        if row.lacks:
            print(f"| {row.work} | skipped: needs {row.lacks} | {row.peer} | | | |")
            continue
        times = [(row.ours(), row.theirs()) for _ in range(rounds)]
        ours, theirs = (duration(statistics.median(side)) for side in zip(*times, strict=True))
        low, ratio, high = statistics.quantiles([b / a for a, b in times], method="inclusive")
        spread = f"{ratio:.2f} ({low:.2f}-{high:.2f})"
        threshold = f"{row.threshold or ''}{' MISSED' if ratio < row.threshold else ''}"
        print(
            f"| {row.work} | {ours} | {row.peer} | {theirs} | {spread} | {threshold} |", flush=True
        )
        met = met and ratio >= row.threshold
    return met


def keep_freed_memory() -> None:
    """glibc may give it back after each call, and page faults then quadruple NumPy's time."""
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def run_on_one_core(benchmark: Callable[[], bool]) -> NoReturn:
    """Exits with 1 if a target was missed, and with 2 if anything failed."""
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    try:
        sys.exit(0 if benchmark() else 1)
    except Exception:
        traceback.print_exc()
        sys.exit(2)
